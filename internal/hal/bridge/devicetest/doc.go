// Package devicetest is the tests that Trot's own devices of the serial protocol must pass: the checks of package
// conformance, with the motors in sight, and those that need the host's driver or a fault in the hardware.
//
// [Run] takes a way to boot a device, so the same tests serve bridge.Device and the C firmware. rig.go joins the host's
// driver to the device and to a plant that does not move, in virtual time. suite.go tests arming and faults, faster.go
// raised rates and short commands, and kinds.go the joints that follow a speed or a torque.
package devicetest
