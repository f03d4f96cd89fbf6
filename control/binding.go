package control

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/safetext"
)

// binding is a policy fitted to the robot.
type binding struct {
	spec     policy.Spec
	pipeline *policy.Pipeline
	readings *policy.Readings
	actions  []string // the action's joints
	driven   []int    // the policy's index of each of its joints, but for wheels that it only observes

	// These are in the policy's order.
	joints, feet []int // the robot's index of each
	commands     []int // 0 to 2 for the velocity, and 3 on for Input.Extra
	externals    []int // into Input.External
	externalAges []time.Duration

	// These are in the hardware's order.
	pose, kp, kd [hal.MaxJoints]float32
	control      [hal.MaxJoints]policy.Control

	ranges           [3]policy.Range // of the velocity command
	needs            hal.Signals     // what each state must hold
	observesEstimate bool            // it observes the base's velocity, and the robot does not measure that
}

// bind fits a policy to the robot, or says why it does not fit.
func (c *Controller) bind(p *policy.Policy, robot *hal.Description) (*binding, error) {
	if p.Period() != c.period {
		return nil, fmt.Errorf("it ticks every %v and the first policy every %v; "+
			"policies that run together need one rate", p.Period(), c.period)
	}
	spec := p.Spec()
	b := &binding{spec: spec, pipeline: p.NewPipeline(), readings: p.NewReadings(), actions: spec.ActionJoints()}
	c.bindCommands(b)
	err := errors.Join(
		b.bindJoints(robot),
		c.bindSignals(b, p, robot),
		c.bindExternals(b, p),
	)
	if err != nil {
		return nil, err
	}
	return b, nil
}

// bindCommands finds each command in the velocity or in Input.Extra, which gains those that it lacks.
func (c *Controller) bindCommands(b *binding) {
	for _, command := range b.spec.Commands {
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
}

// bindJoints puts the policy's pose, gains and kinds of control in the hardware's order.
func (b *binding) bindJoints(robot *hal.Description) error {
	// A joint that the policy does not know stands still.
	for i, j := range robot.Joints {
		b.pose[i], b.kp[i], b.kd[i] = j.Stand, j.StandKp, j.StandKd
		b.control[i] = standingControl(&j)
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

		// A pose may be this far past a limit, since exporters round it and some policies rest a joint on its stop.
		const rounding = 0.01 // rad
		j, angle := &robot.Joints[i], b.spec.DefaultPose[k]
		if angle < j.Min-rounding || angle > j.Max+rounding {
			return safetext.Errorf("the default pose puts %s at %g rad, outside its limits of %g to %g\n"+
				"  is `default_pose` in the order of `joints`, and for this robot?", name, angle, j.Min, j.Max)
		}
		b.pose[i] = angle
		b.kp[i], b.kd[i] = b.spec.Kp[k], b.spec.Kd[k]
		b.control[i] = controls[k]
		b.driven = append(b.driven, k)
	}
	return nil
}

// bindSignals checks that the robot measures, or can estimate, all that the policy observes.
func (c *Controller) bindSignals(b *binding, p *policy.Policy, robot *hal.Description) error {
	const (
		sensorFix   = "list it under `sensors` in robot.yaml if the IMU does give it"
		estimateFix = "give robot.yaml a URDF with the legs, their masses and the feet, so that it can be estimated"
	)
	for _, need := range []struct {
		input     terms.Inputs
		signal    hal.Signals
		estimated bool
		fix       string
	}{
		{terms.Acceleration, hal.HasAcceleration, false, sensorFix},
		{terms.LinearVelocity, hal.HasLinearVelocity, c.estimator != nil, estimateFix},
		{terms.FootForce, hal.HasFootForce, c.estimator != nil, estimateFix},
	} {
		kind, used := terms.Reader(need.input, p.Uses)
		switch {
		case !used:
		case robot.Signals&need.signal != 0:
			b.needs |= need.signal
		case !need.estimated:
			return fmt.Errorf("the policy observes %s, which the robot cannot give, "+
				"and zeros in its place would topple it\n  %s", kind, need.fix)
		case need.input == terms.LinearVelocity:
			b.observesEstimate = true
		}
	}
	return b.bindFeet(p, robot)
}

func (b *binding) bindFeet(p *policy.Policy, robot *hal.Description) error {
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

// bindExternals finds each external term in Input.External. Policies share those that have the same name.
func (c *Controller) bindExternals(b *binding, p *policy.Policy) error {
	for _, e := range p.Externals() {
		i := slices.IndexFunc(c.externals, func(o policy.External) bool { return o.Name == e.Name })
		if i < 0 {
			i = len(c.externals)
			c.externals = append(c.externals, e)
		} else if c.externals[i].Size != e.Size {
			return fmt.Errorf("external term %q has %d values here and %d in an earlier policy",
				e.Name, e.Size, c.externals[i].Size)
		}
		b.externals = append(b.externals, i)
		b.externalAges = append(b.externalAges, e.MaxAge)
	}
	return nil
}
