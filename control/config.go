package control

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control/internal/estimate"
	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/safetext"
)

// maxPolicies bounds the memory that a controller takes, and is more than an operator would switch among.
const maxPolicies = 16

// Config is what a Controller is made from.
type Config struct {
	// Robot's Signals decide where the base velocity comes from: the state if
	// they include it, and an estimate from the legs and the IMU if not.
	Robot    hal.Description
	Limits   Limits
	Policies []*policy.Policy // all at one rate
}

// New checks that every policy fits the robot, and allocates all that Step will need.
func New(cfg Config) (*Controller, error) {
	if err := errors.Join(cfg.Robot.Validate(), cfg.Limits.Validate()); err != nil {
		return nil, err
	}
	if n := len(cfg.Policies); n < 1 || n > maxPolicies {
		return nil, fmt.Errorf("there are %d policies, expected 1 to %d", n, maxPolicies)
	}
	if i := slices.Index(cfg.Policies, nil); i >= 0 {
		return nil, fmt.Errorf("policy %d is nil", i)
	}

	period := cfg.Policies[0].Period()
	joints := slices.Clone(cfg.Robot.Joints)
	// This is long enough that one hold which is ridden out never counts as "too often".
	badWindow := max(time.Second, 10*cfg.Limits.HoldTime)
	c := &Controller{
		joints:       joints,
		signals:      cfg.Robot.Signals,
		limits:       cfg.Limits,
		period:       period,
		clearance:    estimate.NewClearance(&cfg.Robot),
		estimator:    estimate.New(&cfg.Robot),
		sensors:      guard.NewSensors(joints, cfg.Limits.MaxJointSpeed),
		encoders:     guard.NewEncoders(cfg.Robot.Joints),
		badStates:    badTicks{recent: guard.NewWindow(badWindow, period)},
		badWrites:    badTicks{recent: guard.NewWindow(badWindow, period)},
		badActions:   badTicks{recent: guard.NewWindow(time.Second, period)},
		late:         guard.NewWindow(cfg.Limits.LateWindow, period),
		lateNetworks: guard.NewWindow(time.Second, period),
		travel:       guard.NewTravel(&cfg.Robot),
		overspeed:    guard.NewWindow(time.Second, period),
	}
	for _, p := range cfg.Policies {
		b, err := c.bind(p, &cfg.Robot)
		if err != nil {
			return nil, safetext.Errorf("policy %s on robot %s: %w", p.Spec().Name, cfg.Robot.Name, err)
		}
		c.policies = append(c.policies, b)
	}
	return c, nil
}

// Period is the time between ticks.
func (c *Controller) Period() time.Duration { return c.period }

// Extras names the policies' commands other than the velocity, in the order of Input.Extra.
func (c *Controller) Extras() []string { return slices.Clone(c.extras) }

// Externals lists the policies' external terms, in the order of Input.External.
func (c *Controller) Externals() []policy.External { return slices.Clone(c.externals) }

// VelocityRange is what a policy's vx, vy and yaw rate are each clamped to.
func (c *Controller) VelocityRange(policyIndex int) (ranges [3]policy.Range) {
	for i, r := range c.policies[policyIndex].ranges {
		if i < 2 { // vx and vy
			r = policy.Range{max(r[0], -c.limits.MaxSpeed), min(r[1], c.limits.MaxSpeed)}
		}
		ranges[i] = policy.Range{min(r[0], 0), max(r[1], 0)}
	}
	return ranges
}

// NewInput returns an Input with room for the extra commands and the external terms, all unset.
func (c *Controller) NewInput() *Input {
	in := &Input{Extra: slices.Repeat([]float32{float32(math.NaN())}, len(c.extras))}
	for _, e := range c.externals {
		in.External = append(in.External, External{Values: make([]float32, e.Size), Age: -1})
	}
	return in
}
