package backend

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
)

// bridgedMotors stands between a bridge.Device and its plant, where the firmware's motors would.
type bridgedMotors struct {
	hal.Robot
	device *bridge.Device
	silent [hal.MaxJoints]bool
	drive  hal.Drive
}

func (b *Bridge) emulate(_ *Hardware, d *hal.Description, plant hal.Robot) Emulator {
	motors := &bridgedMotors{Robot: plant}
	motors.device = bridge.NewDevice(motors, d)
	line := EmulatedLine{Name: BridgeLine, Baud: b.Baud, Device: motors.device}
	return Emulator{Lines: []EmulatedLine{line}, EmulatedMotors: motors, listen: listenOnPtys}
}

func (m *bridgedMotors) Read(s *hal.State) error {
	err := m.Robot.Read(s)
	for i, silent := range m.silent {
		if silent {
			s.Motor[i] = hal.MotorSilent
		}
	}
	return err
}

func (m *bridgedMotors) Write(c *hal.Command) error {
	m.drive = c.Drive
	return m.Robot.Write(c)
}

func (m *bridgedMotors) Silence(joint int, silent bool) { m.silent[joint] = silent }

func (m *bridgedMotors) Safe() bool { return m.drive == hal.Damp }

func (m *bridgedMotors) Drive() hal.Drive { return m.drive }

func (m *bridgedMotors) Trips() (int, time.Duration) {
	s := m.device.Stats()
	return s.WatchdogTrips, s.DampedAfter
}
