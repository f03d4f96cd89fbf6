// Package flaw lists the ways in which a simulated robot can differ from its description, and reads and writes them
// as YAML. Package sim acts on them. They never enter a hal.Description, so no controller or log knows of them.
package flaw

import (
	"maps"
	"slices"
	"time"
)

// MaxDelay is several times what any policy survives. It bounds the memory that a delay takes.
const MaxDelay = 500 * time.Millisecond

// Set is one robot's flaws. The zero value has none, and so has each field's.
type Set struct {
	// CommandDelay is how much later the motors follow a command, and IMUDelay how old the IMU's readings are.
	// A state's age does not show the latter.
	CommandDelay, IMUDelay time.Duration

	// Gain multiplies a command's kp, and KdGain its kd.
	Gain, KdGain PerJoint
	// WeakMotor is the torque, in N·m, at which a motor saturates, if that is under its limit.
	WeakMotor PerJoint
	// A motor's torque falls in a straight line, from all of it at FullTorqueSpeed to none at NoLoadSpeed, in rad/s.
	FullTorqueSpeed, NoLoadSpeed PerJoint
	// JointFriction, in N·m, adds to the description's or the scene's.
	JointFriction PerJoint
	// Backlash is all of the play, in rad, between a joint and its motor, which has the encoder.
	Backlash PerJoint

	// JointSign is -1 for a joint that reads and moves mirrored about its rest angle.
	JointSign PerJoint
	// JointOffset is the reading minus the truth, in rad.
	JointOffset PerJoint
	// JointsSwapped are pairs that have each other's commands and readings. No joint is in two.
	JointsSwapped [][2]string

	// IMUMounting is the roll, pitch and yaw of the IMU's axes in the body's, in degrees.
	IMUMounting [3]float64
	// GyroScale is the reading over the truth.
	GyroScale float64
	// Noise is a multiple of the usual noise in every sensor.
	Noise float64

	// Payload is a point mass, in kg, at PayloadOffset metres from the base's centre of mass.
	Payload       float64
	PayloadOffset [3]float64
	// FloorFriction is the coefficient between the robot and all that it touches.
	FloorFriction float64
}

// PerJoint holds values by joint name. The joints that it leaves out have no such flaw.
type PerJoint map[string]float64

// Or is a joint's value, or sound if it has none.
func (p PerJoint) Or(joint string, sound float64) float64 {
	if v, ok := p[joint]; ok {
		return v
	}
	return sound
}

// Clone is a copy that shares nothing.
func (s *Set) Clone() Set {
	c := *s
	for _, key := range c.jointKeys() {
		*key.values = maps.Clone(*key.values)
	}
	c.JointsSwapped = slices.Clone(s.JointsSwapped)
	return c
}

// Any reports whether there is a flaw.
func (s *Set) Any() bool { return len(s.Lines(nil)) > 0 }
