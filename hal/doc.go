// Package hal is the vocabulary that the controller and the hardware share:
// what a robot reports, what it is told, and how it is built. It does no I/O.
//
// Units are SI. The body frame is x forward, y left, z up. Per-joint arrays
// are in the order of [Description.Joints]; entries past the last joint are unused.
package hal
