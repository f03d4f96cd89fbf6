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
	"github.com/trotrt/trot/internal/safetext"
)

// AsDescribed is Emulated for a robot whose file has a `hardware` section, and Simulated for any other.
// Motors decide whether a policy walks, so ideal ones would pass a robot that cannot stand.
func AsDescribed(o sim.Options) Connector {
	return func(p *Plan) (Link, error) {
		if !p.Robot.Hardware.Stated {
			return Simulated(o)(p)
		}
		link, err := Emulated(o, nil)(p)
		if err != nil {
			return link, fmt.Errorf("simulating the hardware of %s: %w", safetext.Line(p.Robot.Source), err)
		}
		return link, nil
	}
}

// Simulated is a simulator with ideal motors, in virtual time.
func Simulated(o sim.Options) Connector {
	return func(p *Plan) (Link, error) {
		world, err := p.OpenWorld(o)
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
func Emulated(o sim.Options, truth *config.Robot) Connector {
	return func(p *Plan) (Link, error) {
		world, err := p.OpenWorld(o)
		if err != nil {
			return Link{}, err
		}
		rig, err := emulate.New(cmp.Or(truth, p.Robot), world)
		if err != nil {
			return Link{}, errors.Join(err, world.Close())
		}
		clk := new(clock.Virtual)
		clk.Every(EmulatedStep, world.AdvanceTo)
		options := hardware.Options{Period: p.Period(), Clock: clk, Dial: rig.Connect(clk).Dial}
		options.Warn, options.Note = p.Warn, p.Warn
		link, err := OpenHardware(p.Robot, options)
		if err != nil {
			return Link{}, errors.Join(err, world.Close())
		}
		if p.TrueVelocity {
			link.Device = &withTrueVelocity{Robot: link.Device, world: world}
		}
		link.Device, link.World = closing{link.Device, world.Close}, world
		return link, nil
	}
}

// EmulatedStep is how often a world moves on behind emulated devices, which ask for its state within a tick.
const EmulatedStep = 2 * time.Millisecond

// OpenWorld simulates the plan's robot, with its flaws, and the armature that its first policy was trained with.
func (p *Plan) OpenWorld(o sim.Options) (*sim.World, error) {
	cfg := p.controlConfig()
	spec := p.Policies[0].Spec()
	o.Flaws = p.Robot.Flaws
	o.Armature = map[string]float32{}
	for i, armature := range spec.Armature {
		if armature > 0 {
			o.Armature[spec.Joints[i]] = armature
		}
	}
	world, err := o.Open(&cfg.Robot)
	p.world, p.worldOptions = world, o
	return world, err
}

// withTrueVelocity adds what no motor bus carries.
type withTrueVelocity struct {
	hal.Robot
	world *sim.World
	truth hal.State
}

func (d *withTrueVelocity) Read(s *hal.State) error {
	if err := cmp.Or(d.Robot.Read(s), d.world.Read(&d.truth)); err != nil {
		return err
	}
	s.Has |= hal.HasLinearVelocity
	s.LinearVelocity = d.truth.LinearVelocity
	return nil
}

// closing is a device that takes its simulator with it.
type closing struct {
	hal.Robot
	after func() error
}

func (c closing) Close() error { return errors.Join(c.Robot.Close(), c.after()) }

// SimulatedMotors says what stands in for the motors, or is "" for a robot that this process does not simulate.
func (s *Session) SimulatedMotors() string {
	switch {
	case s.World == nil:
		return ""
	case s.Wiring == nil:
		return "ideal motors"
	}
	return "emulated " + s.Robot.Hardware.Abilities(&s.Robot.Description).Motors
}
