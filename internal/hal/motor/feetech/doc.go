// Package feetech drives and emulates Feetech STS servos.
//
// A new servo limits its own acceleration, at addresses 85 and 86. Arming writes 0 there and reads it back, and warns
// of a servo that does not confirm it.
//
// The emulator keeps that factory limit until arming lifts it. It has no watchdog, and a goal switches its torque on.
package feetech
