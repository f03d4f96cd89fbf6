package session

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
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
	return func(p *Plan) (Link, error) {
		if !p.Robot.OrderKnown {
			return Link{}, fmt.Errorf("%s is a bare URDF, whose joint order means nothing, so it can only be simulated\n"+
				"  for a port, write a robot.yaml that names the URDF and lists `joints` in the hardware's order",
				p.Robot.Source)
		}
		options := hardware.Options{Port: port, Baud: baud, Period: p.Period(), Warn: p.Warn, Announce: p.Announce}
		device, err := hardware.Open(p.Robot, options)
		return Link{Device: device, Clock: clock.Real{}}, err
	}
}

// Simulated is a simulator with ideal motors, in virtual time: MuJoCo on a scene, or ours if that is "".
func Simulated(scene string) Connector {
	return func(p *Plan) (Link, error) {
		world, err := p.openWorld(scene)
		if err != nil {
			return Link{}, err
		}
		clk := new(clock.Virtual)
		clk.Every(p.Period(), world.AdvanceTo)
		return Link{Device: world.Robot(), Clock: clk, World: world}, nil
	}
}

// Emulated is a simulator behind the robot's own drivers and emulated devices, in virtual time.
// Those devices are wired as in truth, or as in the plan's robot if that is nil.
func Emulated(scene string, truth *config.Robot) Connector {
	return func(p *Plan) (Link, error) {
		world, err := p.openWorld(scene)
		if err != nil {
			return Link{}, err
		}
		rig, err := emulate.New(cmp.Or(truth, p.Robot), world)
		if err != nil {
			return Link{}, errors.Join(err, world.Close())
		}
		clk := new(clock.Virtual)
		clk.Every(EmulatedStep, world.AdvanceTo)
		options := hardware.Options{Period: p.Period(), Clock: clk, Dial: rig.Connect(clk).Dial, Warn: p.Warn}
		device, err := hardware.Open(p.Robot, options)
		if err != nil {
			return Link{}, errors.Join(err, world.Close())
		}
		return Link{Device: closing{device, world.Close}, Clock: clk, World: world}, nil
	}
}

// EmulatedStep is how often a world moves on behind emulated devices, which ask for its state within a tick.
const EmulatedStep = 2 * time.Millisecond

func (p *Plan) openWorld(scene string) (*sim.World, error) {
	cfg := p.controlConfig()
	return sim.Open(&cfg.Robot, scene)
}

// closing is a device that takes its simulator with it.
type closing struct {
	hal.Robot
	after func() error
}

func (c closing) Close() error { return errors.Join(c.Robot.Close(), c.after()) }
