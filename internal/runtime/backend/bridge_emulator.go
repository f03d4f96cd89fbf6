package backend

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
)

// bridged stands between a bridge.Device and its plant, where the firmware's motors would.
type bridged struct {
	hal.Robot
	device *bridge.Device
	silent [hal.MaxJoints]bool
	drive  hal.Drive
}

func (b *Bridge) emulate(_ *Hardware, d *hal.Description, plant hal.Robot) Emulator {
	motors := &bridged{Robot: plant}
	motors.device = bridge.NewDevice(motors, d)
	return Emulator{[]EmulatedLine{{BridgeLine, b.Baud, motors.device}}, motors, nil, listenOnPtys}
}

func (m *bridged) Read(s *hal.State) error {
	err := m.Robot.Read(s)
	for i, silent := range m.silent {
		if silent {
			s.Motor[i] = hal.MotorSilent
		}
	}
	return err
}

func (m *bridged) Write(c *hal.Command) error {
	m.drive = c.Drive
	return m.Robot.Write(c)
}

func (m *bridged) Silence(joint int, silent bool) { m.silent[joint] = silent }

func (m *bridged) Safe() bool { return m.drive == hal.Damp }

func (m *bridged) Drive() hal.Drive { return m.drive }

func (m *bridged) Trips() (int, time.Duration) {
	s := m.device.Stats()
	return s.WatchdogTrips, s.DampedAfter
}
