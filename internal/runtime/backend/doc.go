// Package backend holds all that differs from one kind of hardware to the next.
//
// tables.go lists the back ends, the motor protocols and the IMUs. A row reads its part of
// robot.yaml into a Backend, a Protocol or an IMU, which then opens the device, emulates it and
// says how to check it. No other package asks which kind a robot has.
//
// The package knows nothing of config, which imports it to read the `hardware` section.
// Packages hardware and emulate join the two for a whole robot.
package backend
