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
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/safetext"
)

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
	// Long enough that one hold which is ridden out never counts as "too often".
	badWindow := max(time.Second, 10*cfg.Limits.HoldTime)
	c := &Controller{
		joints: slices.Clone(cfg.Robot.Joints), signals: cfg.Robot.Signals, limits: cfg.Limits, period: period,
		estimator:  estimate.New(&cfg.Robot),
		late:       guard.NewWindow(cfg.Limits.LateWindow, period),
		badActions: guard.NewWindow(time.Second, period),
		badStates:  guard.NewWindow(badWindow, period),
		badWrites:  guard.NewWindow(badWindow, period),
		overspeed:  guard.NewWindow(time.Second, period),
		clearance:  estimate.NewClearance(&cfg.Robot),
		encoders:   guard.NewEncoders(cfg.Robot.Joints),
		travel:     guard.NewTravel(&cfg.Robot),
	}
	c.lateNetworks = guard.NewWindow(time.Second, period)
	c.sensors = guard.NewSensors(c.joints, cfg.Limits.MaxJointSpeed)
	for _, p := range cfg.Policies {
		b, err := c.bind(p, &cfg.Robot)
		if err != nil {
			return nil, safetext.Errorf("policy %s on robot %s: %w", p.Spec().Name, cfg.Robot.Name, err)
		}
		c.policies = append(c.policies, b)
	}
	return c, nil
}

// binding is a policy fitted to the robot.
type binding struct {
	spec     policy.Spec
	pipeline *policy.Pipeline
	readings *policy.Readings
	actions  []string // the action's joints

	joints, feet, externals []int // the robot's or the Input's index of each of the policy's
	commands                []int // 0 to 2 for the velocity, and 3 on for Input.Extra
	externalAges            []time.Duration
	ranges                  [3]policy.Range
	needs                   hal.Signals
	observesEstimate        bool                   // it observes the base's velocity, and the robot does not measure that
	pose, kp, kd            [hal.MaxJoints]float32 // in the hardware's order

	control [hal.MaxJoints]policy.Control // in the hardware's order
	driven  []int                         // the policy's index of each of its joints, but for wheels that it only observes
}

func (c *Controller) bind(p *policy.Policy, robot *hal.Description) (*binding, error) {
	if p.Period() != c.period {
		return nil, fmt.Errorf("it ticks every %v and the first policy every %v; policies that run together need one rate", p.Period(), c.period)
	}
	spec := p.Spec()
	b := &binding{spec: spec, pipeline: p.NewPipeline(), readings: p.NewReadings(), actions: spec.ActionJoints()}
	if err := errors.Join(b.bindJoints(robot), c.bindSignals(b, p, robot), c.bindExternals(b, p)); err != nil {
		return nil, err
	}
	for _, command := range spec.Commands {
		i := slices.IndexFunc(policy.VelocityCommands(), func(v policy.Command) bool { return v.Name == command.Name })
		if i >= 0 {
			b.ranges[i] = command.Range
		} else {
			if !slices.Contains(c.extras, command.Name) {
				c.extras = append(c.extras, command.Name)
			}
			i = len(b.ranges) + slices.Index(c.extras, command.Name)
		}
		b.commands = append(b.commands, i)
	}
	return b, nil
}

func (b *binding) bindJoints(robot *hal.Description) error {
	// A joint that the policy does not know stands still.
	for i, j := range robot.Joints {
		b.pose[i], b.kp[i], b.kd[i] = j.Stand, j.StandKp, j.StandKd
		b.control[i] = standing(&j)
	}
	names, controls := robot.JointNames(), b.spec.Controls()
	for k, name := range b.spec.Joints {
		i := slices.Index(names, name)
		if i < 0 {
			return fmt.Errorf("the robot has no joint %q; did you mean %q?", name, safetext.Nearest(name, names))
		}
		b.joints = append(b.joints, i)
		if robot.Joints[i].Unbounded && controls[k].Angular() {
			if slices.Contains(b.actions, name) {
				return safetext.Errorf("%s turns without end, so its action cannot be an angle\n"+
					"  give it `speed` or `torque` in `action.control`", name)
			}
			continue
		}
		// Exporters round the pose, and some policies rest a joint on its stop.
		const rounding = 0.01
		j, q := &robot.Joints[i], b.spec.DefaultPose[k]
		if q < j.Min-rounding || q > j.Max+rounding {
			return safetext.Errorf("the default pose puts %s at %g rad, outside its limits of %g to %g\n"+
				"  is `default_pose` in the order of `joints`, and for this robot?", name, q, j.Min, j.Max)
		}
		b.pose[i], b.kp[i], b.kd[i], b.control[i] = q, b.spec.Kp[k], b.spec.Kd[k], controls[k]
		b.driven = append(b.driven, k)
	}
	return nil
}

func (c *Controller) bindSignals(b *binding, p *policy.Policy, robot *hal.Description) error {
	const estimateFix = "give robot.yaml a URDF with the legs, their masses and the feet, so that it can be estimated"
	for _, need := range []struct {
		input     terms.Inputs
		signal    hal.Signals
		estimated bool
		fix       string
	}{
		{terms.Acceleration, hal.HasAcceleration, false, "list it under `sensors` in robot.yaml if the IMU does give it"},
		{terms.LinearVelocity, hal.HasLinearVelocity, c.estimator != nil, estimateFix},
		{terms.FootForce, hal.HasFootForce, c.estimator != nil, estimateFix},
	} {
		kind, used := terms.Reader(need.input, p.Uses)
		switch {
		case !used:
		case robot.Signals&need.signal != 0:
			b.needs |= need.signal
		case !need.estimated:
			return fmt.Errorf("the policy observes %s, which the robot cannot give, and zeros in its place would topple it\n  %s", kind, need.fix)
		case need.input == terms.LinearVelocity:
			b.observesEstimate = true
		}
	}
	var feet []string
	for _, f := range robot.Feet {
		feet = append(feet, f.Name)
	}
	for _, name := range p.Feet() {
		if !slices.Contains(feet, name) {
			return fmt.Errorf("the robot has no foot %q; its feet are %q", name, feet)
		}
		b.feet = append(b.feet, slices.Index(feet, name))
	}
	return nil
}

func (c *Controller) bindExternals(b *binding, p *policy.Policy) error {
	for _, e := range p.Externals() {
		i := slices.IndexFunc(c.externals, func(o policy.External) bool { return o.Name == e.Name })
		if i < 0 {
			i, c.externals = len(c.externals), append(c.externals, e)
		} else if c.externals[i].Size != e.Size {
			return fmt.Errorf("external term %q has %d values here and %d in an earlier policy", e.Name, e.Size, c.externals[i].Size)
		}
		b.externals, b.externalAges = append(b.externals, i), append(b.externalAges, e.MaxAge)
	}
	return nil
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
		if i < 2 {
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
