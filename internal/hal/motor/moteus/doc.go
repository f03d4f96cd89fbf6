// Package moteus drives and emulates mjbots' moteus controllers, on CAN FD.
//
// A command can only scale the gains that a controller has stored. Each also carries the timeout and the joint's torque
// limit, and lifts the limits on speed and acceleration. A controller keeps a fault until it is told to stop, which the
// driver does when the fault is cleared or a run starts. A controller's own UART is not supported.
//
// The emulator likewise keeps a fault after its cause has gone, and after its timeout it damps and ignores commands
// until it is stopped.
package moteus
