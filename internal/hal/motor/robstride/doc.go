// Package robstride drives and emulates RobStride's motors and Xiaomi's CyberGear, in their own CAN protocol.
//
// Each time before it enables a motor, the driver writes the timeout and reads it back (arming.go). A motor that does
// not confirm it is not enabled, and one that stops running while it is driven is a fault. Opening checks the run mode,
// the timeout, the torque limit and the firmware's version (inspect.go): old firmware applies 1.42 times the gains on
// an RS01 or RS02, and ends an RS00's angles at 12.5 rad.
//
// An emulated motor wakes disabled and reads from 0 to one turn, so a joint just below its zero reads nearly 2π. It
// keeps a fault after its cause has gone, and its timeout disables it with no fault.
package robstride
