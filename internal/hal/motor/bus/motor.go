package bus

import (
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
)

// Motor ties a motor to its joint: joint = ±(shaft ÷ Gear − Zero).
type Motor struct {
	Joint    int // index into the Description's joints
	ID       int
	Reversed bool
	// Gear is turns of the shaft that the motor measures, per turn of the joint.
	Gear float32
	// Zero is what the motor reads when the joint is at 0, divided by Gear.
	Zero float32
	// Reduction is for a motor that reports the angle after its own gears: turns of its encoder per turn of that
	// angle. Zero means that it is not known.
	Reduction float32
}

func (m *Motor) ratio() float32 {
	if m.Reversed {
		return -m.Gear
	}
	return m.Gear
}

func (m *Motor) toShaft(angle float32) float32 { return angle*m.ratio() + m.Zero*m.Gear }

func (m *Motor) toJoint(shaft float32) float32 { return (shaft - m.Zero*m.Gear) / m.ratio() }

// tracked is a motor as the host knows it.
type tracked struct {
	Motor
	reading      Reading
	asked, heard time.Duration // when the latest request went out, and the one that the reading answers
	misses       int           // polls since a reading
	answered     bool          // ever, with anything
	known        bool          // there is a reading
	anchor       float32       // the reading at which it was last seen to move

	turnCount
}

func (m *tracked) report(s *hal.State) {
	j, r := m.Joint, &m.reading
	s.Position[j] = m.toJoint(r.Position - m.turns)
	s.Velocity[j] = r.Velocity / m.ratio()
	s.Torque[j] = r.Torque * m.ratio()
	s.Temperature[j], s.Motor[j] = r.Temperature, r.Status
	s.Voltage = max(s.Voltage, r.Voltage) // the highest is the nearest to the battery's
}

// target is the motor's share of a command, at its shaft.
func (m *tracked) target(c *hal.Command) Target {
	j, ratio := m.Joint, m.ratio()
	switch c.Drive {
	case hal.Active:
		return Target{
			Position: m.toShaft(c.Position[j]) + m.turns,
			Velocity: c.Velocity[j] * ratio,
			Kp:       c.Kp[j] / (ratio * ratio),
			Kd:       c.Kd[j] / (ratio * ratio),
			Torque:   c.Torque[j] / ratio,
		}
	case hal.Damp:
		return Target{Kd: c.Kd[j] / (ratio * ratio)}
	}
	return Target{}
}

// Find is the place of the motor with this id, or -1.
func Find(motors []Motor, id int) int {
	return slices.IndexFunc(motors, func(m Motor) bool { return m.ID == id })
}
