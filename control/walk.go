package control

import (
	"math"
	"time"

	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
)

// A policy takes over from standing within this time. Its action fades in, since fading its gains doubles the torque.
const fadeTime = 500 * time.Millisecond

// startPolicy begins a walk from standing. The velocity command is zero already, since every way out of a walk
// brings it there.
func (c *Controller) startPolicy() {
	c.policies[c.active].pipeline.Reset()
	c.badActions.reset()
	c.lateNetworks.Reset()
	c.travel.Reset()
	c.collapsed = 0
	c.braced = true // until the first good action, the targets are those of standing
	c.fade = 0
	c.enter(phaseWalk, &c.target)
}

// walk sets the targets from the policy.
func (c *Controller) walk(t *tick) Fault {
	if fault := c.checkExternals(t.in); fault.isSet() {
		return fault
	}

	b := c.policies[c.active]
	c.limitVelocity(t)
	c.observe(t, b)
	lateNetwork := b.pipeline.InferWithout(t.in.LateNetworks)
	if t.in.SpoilAction {
		b.pipeline.Action()[0] = float32(math.NaN())
	}
	t.out.Inferred = true
	t.out.Commands = b.readings.Commands
	t.out.Observation = b.pipeline.Observation()
	t.out.Action = b.pipeline.Action()

	if fault := c.countLateNetwork(t, lateNetwork); fault.isSet() {
		return fault
	}
	bad := c.checkAction(b)
	c.badActions.recent.Add(bad.isSet(), 1)
	streak := c.badActions.streak.Tick(bad.isSet(), c.period)
	if bad.isSet() {
		return c.dropAction(t, bad, streak)
	}

	c.fade = min(c.fade+c.period, fadeTime)
	b.pipeline.Commit(c.fadedIn())
	for _, k := range b.driven {
		c.target[b.joints[k]] = b.pipeline.Targets()[k]
	}
	c.braced = false
	return Fault{}
}

// dropAction keeps a bad action from the joints and from the policy's past. Actions have now been bad for streak.
// The first of them is a warning, and too many are a fault.
func (c *Controller) dropAction(t *tick, bad Fault, streak time.Duration) Fault {
	pipeline := c.policies[c.active].pipeline
	t.out.Rules |= RuleBadAction
	pipeline.Skip(1)
	c.brace()

	first := streak == c.period
	fatal := streak >= c.limits.BadActionTime || c.badActions.recent.Count() >= c.limits.BadActionsPerSec
	// Finding the node runs the model again, so the ticks in between go without.
	if bad.Code == FaultNonFiniteAction && (fatal || first) {
		bad.Detail, bad.Subject = pipeline.FirstNonFinite()
		if bad.Subject == "" {
			bad.Subject = "the action itself"
		}
	}
	if fatal {
		return bad
	}

	// A tick has one warning. Why the robot sits down is said only once, and matters more.
	sitting := c.hasEdition(crossCheckEdition) && t.out.Rules&RuleSitDown != 0
	if first && !sitting {
		t.out.Warning = bad
	}
	return Fault{}
}

// fadedIn is the policy's share of the command, from 0 to 1.
func (c *Controller) fadedIn() float32 { return float32(c.fade) / float32(fadeTime) }

// checkAction looks at the action before any clip could hide what is wrong with it.
func (c *Controller) checkAction(b *binding) Fault {
	if !b.pipeline.Finite() {
		return Fault{Code: FaultNonFiniteAction}
	}
	for i, a := range b.pipeline.Action() {
		if !guard.Within(a, c.limits.MaxAction) {
			return Fault{Code: FaultAbsurdAction, Subject: b.actions[i], Value: a, Limit: c.limits.MaxAction}
		}
	}
	return Fault{}
}

// limitVelocity holds the velocity command to the policy's ranges, the speed cap and the accelerations.
func (c *Controller) limitVelocity(t *tick) {
	ranges, limits := &c.policies[c.active].ranges, &c.limits
	asked := t.in.Velocity
	if c.phase == phaseSlow {
		asked = [3]float32{}
	}

	var clamped [3]float32
	for i, v := range asked {
		clamped[i] = guard.Velocity(v, ranges[i][0], ranges[i][1])
	}
	planar := vec.V{X: clamped[0], Y: clamped[1]}
	if speed := planar.Length(); speed > limits.MaxSpeed {
		clamped[0] *= limits.MaxSpeed / speed
		clamped[1] *= limits.MaxSpeed / speed
	}
	if clamped != asked {
		t.out.Rules |= RuleVelocityClamp
	}

	for i, rate := range [3]float32{limits.MaxAcceleration, limits.MaxAcceleration, limits.MaxYawRateChange} {
		c.velocity[i] = guard.Slew(c.velocity[i], clamped[i], float32(rate*guard.Seconds(c.period)))
	}
	if c.velocity != clamped {
		t.out.Rules |= RuleVelocitySlew
	}
}

// observe gives the policy this tick's readings, in its own order.
func (c *Controller) observe(t *tick, b *binding) {
	st, r := &t.in.State, b.readings
	for k, i := range b.joints {
		r.Position[k], r.Velocity[k] = st.Position[i], st.Velocity[i]
	}
	r.Quaternion = t.quaternion
	r.Gyro = st.Gyro
	r.Acceleration = st.Acceleration
	r.LinearVelocity = t.out.Estimate
	for k, i := range b.feet {
		r.FootForce[k] = st.FootForce[i]
		if b.needs&hal.HasFootForce == 0 {
			r.FootForce[k] = c.estimator.Force[i]
		}
	}
	for k, i := range b.commands {
		command := &b.spec.Commands[k]
		extra := i - len(c.velocity)
		switch {
		case extra < 0:
			r.Commands[k] = c.velocity[i]
		case extra < len(t.in.Extra):
			r.Commands[k] = guard.Clamp(t.in.Extra[extra], command.Range[0], command.Range[1], command.Default)
		default:
			r.Commands[k] = command.Default
		}
	}
	for k, i := range b.externals {
		if i < len(t.in.External) {
			copy(r.External[k], t.in.External[i].Values)
		}
	}
	b.pipeline.Observe(r)
}

// checkExternals names an external term of the policy in use that is absent, old or not finite.
func (c *Controller) checkExternals(in *Input) Fault {
	b := c.policies[c.active]
	for k, i := range b.externals {
		if i >= len(in.External) || !in.External[i].usable(c.externals[i].Size, b.externalAges[k]) {
			return Fault{Code: FaultExternalStale, Subject: c.externals[i].Name, Limit: milliseconds(b.externalAges[k])}
		}
	}
	return Fault{}
}

func (e *External) usable(size int, maxAge time.Duration) bool {
	for _, v := range e.Values {
		if !fmath.Finite(v) {
			return false
		}
	}
	return len(e.Values) == size && e.Age >= 0 && e.Age <= maxAge
}

// checkObservation scores the standing robot against the policy's normaliser, before the policy can move it.
func (c *Controller) checkObservation(t *tick) Fault {
	b := c.policies[c.active]
	b.pipeline.Reset()
	c.observe(t, b)
	if name, score := b.pipeline.Outlier(); score > policy.FarOut {
		return Fault{Code: FaultOutlier, Subject: name, Value: score, Limit: policy.FarOut}
	}
	return Fault{}
}
