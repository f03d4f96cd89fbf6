// Package backend holds all that differs from one kind of hardware to the next.
//
// tables.go lists the back ends, the motor protocols and the IMUs. A row reads its part of
// robot.yaml into a Backend, a Protocol or an IMU, which then opens the device, emulates it and
// says how to check it. No other package asks which kind a robot has.
//
// The files are named by what they hold:
//
//   - backend.go, hardware.go, open.go and emulator.go: the interfaces, and what callers use.
//   - bridge*.go, direct*.go and factory*.go: the three back ends.
//   - protocol_*.go and imu_*.go: a file for each motor protocol and IMU of the direct back end.
//   - line*.go and can*.go: the serial ports and CAN interfaces that lead to them.
//
// The package knows nothing of config, which imports it to read the `hardware` section.
// Packages hardware and emulate join the two for a whole robot.
package backend
