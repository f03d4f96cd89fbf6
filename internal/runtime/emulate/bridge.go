package emulate

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/runtime/config"
)

// bridged stands between a bridge.Device and its plant, where the firmware's motors would.
type bridged struct {
	hal.Robot
	device *bridge.Device
	silent [hal.MaxJoints]bool
	drive  hal.Drive
}

func newBridge(robot *config.Robot, plant hal.Robot) *Rig {
	b := &bridged{Robot: plant}
	b.device = bridge.NewDevice(b, &robot.Description)
	return &Rig{Lines: []Line{{config.BridgeLine, robot.Hardware.Bridge.Baud, b.device}}, motors: b}
}

func (b *bridged) Read(s *hal.State) error {
	err := b.Robot.Read(s)
	for i, silent := range b.silent {
		if silent {
			s.Motor[i] = hal.MotorSilent
		}
	}
	return err
}

func (b *bridged) Write(c *hal.Command) error {
	b.drive = c.Drive
	return b.Robot.Write(c)
}

func (b *bridged) Silence(joint int, silent bool) { b.silent[joint] = silent }

func (b *bridged) Safe() bool { return b.drive == hal.Damp }

func (b *bridged) Drive() hal.Drive { return b.drive }

func (b *bridged) Trips() (int, time.Duration) {
	s := b.device.Stats()
	return s.WatchdogTrips, s.DampedAfter
}
