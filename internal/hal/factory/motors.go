package factory

import (
	"time"

	"github.com/trotrt/trot/hal"
)

// Motors is the plant as an emulated robot drives it. Like the emulator, it belongs to one goroutine.
type Motors struct {
	Description *hal.Description

	plant  hal.Robot
	silent [hal.MaxJoints]bool
	state  hal.State
	drive  hal.Drive

	trips        int
	trippedAfter time.Duration
}

// NewMotors stands on plant, whose Read and Write must not sleep.
func NewMotors(plant hal.Robot, d *hal.Description) *Motors {
	return &Motors{Description: d, plant: plant}
}

// Sense is the plant's state, or nil if it gives none. Its emergency stop stands for the remote's.
func (m *Motors) Sense() *hal.State {
	if m.plant.Read(&m.state) != nil {
		return nil
	}
	for i, silent := range m.silent {
		if silent {
			m.state.Motor[i] = hal.MotorSilent
		}
	}
	return &m.state
}

// Follow obeys a command until the next. No protocol carries Drive, so the gains decide it, and it is set in c.
func (m *Motors) Follow(c *hal.Command) {
	c.Drive = hal.Limp
	for i, j := range m.Description.Joints {
		if c.Kp[i] == 0 {
			c.Position[i] = j.Rest // an idle slot may hold any angle
		}
		if c.Kp[i] == 0 && c.Kd[i] == 0 {
			c.Velocity[i] = 0
		}
		if c.Kp[i] != 0 || c.Torque[i] != 0 || c.Velocity[i] != 0 {
			c.Drive = hal.Active
		} else if c.Kd[i] != 0 {
			c.Drive = max(c.Drive, hal.Damp)
		}
	}
	m.drive = c.Drive
	_ = m.plant.Write(c) // a plant that fails says so when it is read
}

// Trip counts that the robot has damped by itself, after this much silence.
func (m *Motors) Trip(silence time.Duration) {
	m.trips++
	m.trippedAfter = silence
}

// Silence makes a joint's motor report that its link is lost, or that it is back.
func (m *Motors) Silence(joint int, silent bool) { m.silent[joint] = silent }

// Safe reports whether the motors damp.
func (m *Motors) Safe() bool { return m.drive == hal.Damp }

// Drive is the most that any motor is doing.
func (m *Motors) Drive() hal.Drive { return m.drive }

// Trips is what Trip has counted, and the latest silence.
func (m *Motors) Trips() (int, time.Duration) { return m.trips, m.trippedAfter }
