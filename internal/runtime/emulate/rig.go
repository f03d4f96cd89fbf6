// Package emulate puts the devices that a robot.yaml describes in front of a
// simulated robot, on cables in virtual time or on ptys in real time.
package emulate

import (
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
)

// Stats is what the devices have done by themselves.
type Stats struct {
	WatchdogTrips int
	// DampedAfter is how long after the last command the latest trip came.
	DampedAfter time.Duration
}

// Rig is all of a robot's emulated devices. It belongs to the goroutine that calls them.
type Rig struct{ backend.Emulator }

// New emulates what the host talks to. The plant's Read and Write must not sleep,
// the caller moves its time on, and the rig never closes it.
func New(robot *config.Robot, plant hal.Robot) (*Rig, error) {
	return &Rig{robot.Hardware.Emulate(&robot.Description, plant)}, nil
}

// NewBehindBridge is New for what a bridge's firmware talks to, so that the firmware
// itself can run in between. The lines are bus0 and up, and then imu.
func NewBehindBridge(robot *config.Robot, plant hal.Robot) (*Rig, error) {
	behind, ok := robot.Hardware.BehindBridge()
	if !ok {
		return nil, fmt.Errorf("robot %s has no bridge to leave out: %s drives its buses",
			robot.Source, robot.Hardware.Driver)
	}
	return &Rig{behind.Emulate(&robot.Description, plant)}, nil
}

// Stats counts from the start.
func (r *Rig) Stats() Stats {
	trips, after := r.Trips()
	return Stats{WatchdogTrips: trips, DampedAfter: after}
}

// Cables are a rig's lines in virtual time, by name.
type Cables map[string]Cable

// Cable is a port.Cable or a port.Ethernet.
type Cable interface {
	Dial() (port.Conn, error)
	Unplug()
	Plug()
}

// Connect puts each line on a cable. The devices tick from now on.
func (r *Rig) Connect(clk *clock.Virtual) Cables {
	if r.Station != nil {
		return Cables{backend.NetworkLine: port.NewEthernet(clk, r.Station)}
	}
	cables := Cables{}
	for _, l := range r.Lines {
		cables[l.Name] = port.NewCable(clk, l.Device, l.Baud)
	}
	return cables
}

// Dial suits hardware.Options.
func (c Cables) Dial(name string) port.Dialer {
	if cable := c[name]; cable != nil {
		return cable.Dial
	}
	return func() (port.Conn, error) { return nil, fmt.Errorf("the emulated robot has no line %q", name) }
}
