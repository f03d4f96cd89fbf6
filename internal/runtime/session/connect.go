package session

import (
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/perception"
)

// Connector reaches the robot of a plan that has been checked. After an error it leaves nothing open.
type Connector func(*Plan) (Link, error)

// Link is a robot that has been reached.
type Link struct {
	// Device is open, and the session closes it.
	Device hal.Robot
	Clock  clock.Clock
	// World is set if this process simulates the robot.
	World Simulator
	// Scanner follows a World that is not a bare *sim.World, if the connector sees to that.
	Scanner *perception.Scanner
	// Wiring is nil for ideal motors, and for a program's own driver.
	Wiring *Wiring
	// Factory is the driver of a factory robot, or nil.
	Factory *factory.Robot
}

// Wiring is what the drivers that robot.yaml names have found.
type Wiring struct {
	// Signals are what the devices measure, whatever the file says.
	Signals hal.Signals
	// Reading is how long one takes in real time, or zero.
	Reading time.Duration
	// Waiter is the driver, if it can lend out its wait for the state.
	Waiter port.Waiter
}

// Simulator is what a session asks of a simulated robot; *sim.World is one.
type Simulator interface {
	Measure(walking bool)
	Err() error
	Summary() sim.Summary
}

// Virtual reports whether the run is off the clock.
func (l *Link) Virtual() bool {
	_, virtual := l.Clock.(*clock.Virtual)
	return virtual
}

// Given is a robot that the caller has opened.
func Given(link Link) Connector {
	return func(*Plan) (Link, error) { return link, nil }
}

// OnPorts is the robot's hardware. The port and the baud rate may be left to robot.yaml.
func OnPorts(port string, baud int) Connector {
	return OnHardware(hardware.Options{Port: port, Baud: baud})
}

// OnHardware is the robot's hardware in real time. o says where it is, and the plan gives the rest.
func OnHardware(o hardware.Options) Connector {
	return func(p *Plan) (Link, error) {
		if err := CheckWired(p.Robot); err != nil {
			return Link{}, err
		}
		o.Period, o.Clock = p.Period(), clock.Real{}
		o.Warn, o.Announce, o.Note = p.Warn, p.Announce, p.Warn
		return OpenHardware(p.Robot, o)
	}
}

// CheckWired refuses a robot that can only be simulated.
func CheckWired(robot *config.Robot) error {
	if robot.OrderKnown {
		return nil
	}
	return fmt.Errorf("%s is a bare URDF, whose joint order means nothing, so it can only be simulated\n"+
		"  for a port, write a robot.yaml that names the URDF and lists `joints` in the hardware's order",
		robot.Source)
}

// OpenHardware opens the drivers that the robot's file names. It only reads.
func OpenHardware(robot *config.Robot, o hardware.Options) (Link, error) {
	device, err := hardware.Open(robot, o)
	if err != nil {
		return Link{}, err
	}
	link := Link{Device: device, Clock: o.Clock, Wiring: &Wiring{Signals: hardware.Signals(device)}}
	link.Wiring.Waiter, _ = device.(port.Waiter)
	link.Factory, _ = device.(*factory.Robot)
	if !link.Virtual() {
		link.Wiring.Reading = quickestReading(device, o.Clock)
	}
	return link, nil
}

// quickestReading is the least of a few, which a stall of the machine does not lengthen. It is 0 if most fail.
func quickestReading(device hal.Robot, clk clock.Clock) time.Duration {
	var state hal.State
	var took []time.Duration
	for range 3 {
		start := clk.Now()
		if device.Read(&state) == nil {
			took = append(took, clk.Now()-start)
		}
	}
	if len(took) < 2 {
		return 0
	}
	return slices.Min(took)
}
