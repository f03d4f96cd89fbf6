package session

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/runtime/realtime"
)

// Plan describes a run.
type Plan struct {
	Robot    *config.Robot
	Policies []*policy.Policy
	// NoPolicy says that the only one is a stand-in, which gives the rate and the stand pose and never walks.
	NoPolicy bool
	// Connect reaches the robot, once every check that needs no device has passed.
	Connect Connector
	// TrueVelocity takes the base velocity from the device, which is then likely a simulator,
	// and not from the estimator.
	TrueVelocity bool
	// FlatFloor takes the height scans from the legs, in a simulator too.
	FlatFloor bool
	// Inputs are the policies' external terms. Open fills them in.
	Inputs []perception.Input

	Auto     bool
	Duration time.Duration
	Command  [3]float32
	// Realtime is ignored in virtual time.
	Realtime realtime.Options
	// NoRehearsal leaves the caches as the sleep between ticks does.
	NoRehearsal bool
	// Warn, which may be nil, hears of what does not stop the run. It is never called on the tick.
	Warn func(string)
	// Announce is like Warn, for what the operator should read when nothing is wrong. If it is nil, Warn hears that.
	Announce func(string)

	// What OpenWorld has made, if anything, and from what.
	world        *sim.World
	worldOptions sim.Options
}

// Period is the time between the run's ticks.
func (p *Plan) Period() time.Duration { return p.Policies[0].Period() }

// Open makes a session that has not started. The caller's robot is left as it is.
func Open(p Plan) (*Session, error) {
	if p.Warn == nil {
		p.Warn = func(string) {}
	}
	if p.Announce == nil {
		p.Announce = p.Warn
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	p.Robot = standingFor(p.Robot, p.Policies[0])
	cfg := p.controlConfig()
	controller, err := control.New(cfg)
	if err != nil {
		return nil, err
	}
	floor, err := p.findInputs()
	if err != nil {
		return nil, err
	}
	link, err := p.Connect(&p)
	if err != nil {
		return nil, err
	}
	if link.Virtual() {
		p.Realtime = realtime.Options{}
	}
	arming := p.arming(&link)
	if err := arming.Check().Enforce(p.Warn); err != nil {
		return nil, errors.Join(err, link.Device.Close())
	}
	s := newSession(p, link, cfg, controller)
	if scans := p.scanSource(floor, &link); scans != nil {
		// Before the desk, so that a program which has once supplied a scan has taken it over for good.
		s.Loop.Operators = slices.Insert(s.Loop.Operators, 0, scans)
	}
	if err := s.rehearse(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.NotInForce = arming.NotInForce()
	if len(s.NotInForce) > 0 && !link.Virtual() {
		p.Announce("These rules are not in force: " + preflight.Listed(s.NotInForce) + ".")
	}
	return s, nil
}

// check finds what is wrong before any port is opened.
func (p *Plan) check() error {
	if p.Duration < 0 {
		return fmt.Errorf("the duration %v is negative", p.Duration)
	}
	return preflight.StartAll(p.controlConfig(), p.Warn)
}

// arming is the run as the robot has turned out to be.
func (p *Plan) arming(link *Link) preflight.Arming {
	a := preflight.Arming{Robot: p.Robot, Policies: p.Policies, Signals: p.Robot.Signals}
	if p.NoPolicy {
		a.Policies = nil
	}
	if w := link.Wiring; w != nil {
		a.Wired, a.Signals, a.Reading = true, w.Signals, w.Reading
	}
	if !link.Virtual() {
		a.Clock = link.Clock
	}
	return a
}

func (p *Plan) controlConfig() control.Config {
	cfg := control.Config{Robot: p.Robot.Description, Limits: p.Robot.Limits, Policies: p.Policies}
	if p.TrueVelocity {
		cfg.Robot.Signals |= hal.HasLinearVelocity
	}
	return cfg
}

// standingFor returns a copy of the robot whose stand pose is the policy's default pose.
func standingFor(robot *config.Robot, p *policy.Policy) *config.Robot {
	spec := p.Spec()
	pose := make([]float32, len(robot.Joints))
	for i, j := range robot.Joints {
		pose[i] = j.Stand
		if k := slices.Index(spec.Joints, j.Name); k >= 0 {
			pose[i] = spec.DefaultPose[k]
		}
	}
	standing := *robot
	standing.Joints = slices.Clone(robot.Joints)
	standing.StandAt(pose)
	return &standing
}
