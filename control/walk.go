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

// The action fades in, not the gains: fading those doubles the torque.
const fadeTime = 500 * time.Millisecond

func (c *Controller) startPolicy() {
	c.policies[c.active].pipeline.Reset()
	c.badActions.Reset()
	c.lateNetworks.Reset()
	c.travel.Reset()
	c.collapsed = 0
	c.braced = true // until the first good action, the targets are those of standing
	c.badAction, c.fade, c.velocity = 0, 0, [3]float32{}
	c.enter(phaseWalk, &c.target)
}

// walk sets the targets from the policy.
func (c *Controller) walk(t *tick) Fault {
	if fault := c.checkExternals(t.in); fault.isSet() {
		return fault
	}
	b, out := c.policies[c.active], t.out
	c.steer(t)
	c.observe(t, b)
	late := b.pipeline.InferWithout(t.in.LateNetworks)
	if t.in.SpoilAction {
		b.pipeline.Action()[0] = float32(math.NaN())
	}
	out.Inferred = true
	out.Commands, out.Observation, out.Action = b.readings.Commands, b.pipeline.Observation(), b.pipeline.Action()

	if fault := c.countLateNetwork(t, late); fault.isSet() {
		return fault
	}
	bad := c.judge(b)
	c.badActions.Add(bad.isSet(), 1)
	streak := c.badAction.Tick(bad.isSet(), c.period)
	if bad.isSet() {
		out.Rules |= RuleBadAction
		b.pipeline.Skip(1)
		c.brace()
		fatal := streak >= c.limits.BadActionTime || c.badActions.Count() >= c.limits.BadActionsPerSec
		// Finding the node runs the model again, so the ticks in between go without.
		if bad.Code == FaultNonFiniteAction && (fatal || streak == c.period) {
			bad.Detail, bad.Subject = b.pipeline.FirstNonFinite()
			if bad.Subject == "" {
				bad.Subject = "the action itself"
			}
		}
		if fatal {
			return bad
		}
		// Why the robot sits down is said only once, and matters more.
		sitting := c.since(crossChecks) && out.Rules&RuleSitDown != 0
		if streak == c.period && !sitting {
			out.Warning = bad
		}
		return Fault{}
	}
	c.fade = min(c.fade+c.period, fadeTime)
	b.pipeline.Commit(c.fadedIn())
	for _, k := range b.driven {
		c.target[b.joints[k]] = b.pipeline.Targets()[k]
	}
	c.braced = false
	return Fault{}
}

// fadedIn is the policy's share of the command, from 0 to 1.
func (c *Controller) fadedIn() float32 { return float32(c.fade) / float32(fadeTime) }

// judge looks at the action before any clip could hide what is wrong with it.
func (c *Controller) judge(b *binding) Fault {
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

// steer limits the velocity command.
func (c *Controller) steer(t *tick) {
	asked, ranges, l := t.in.Velocity, &c.policies[c.active].ranges, &c.limits
	if c.phase == phaseSlow {
		asked = [3]float32{}
	}
	var want [3]float32
	for i, v := range asked {
		want[i] = guard.Velocity(v, ranges[i][0], ranges[i][1])
	}
	planar := vec.V{X: want[0], Y: want[1]}
	if speed := fmath.Sqrt(planar.Dot(planar)); speed > l.MaxSpeed {
		want[0], want[1] = want[0]*(l.MaxSpeed/speed), want[1]*(l.MaxSpeed/speed)
	}
	for i, rate := range [3]float32{l.MaxAcceleration, l.MaxAcceleration, l.MaxYawRateChange} {
		c.velocity[i] = guard.Slew(c.velocity[i], want[i], float32(rate*guard.Seconds(c.period)))
	}
	if want != asked {
		t.out.Rules |= RuleVelocityClamp
	}
	if c.velocity != want {
		t.out.Rules |= RuleVelocitySlew
	}
}

func (c *Controller) observe(t *tick, b *binding) {
	st, r := &t.in.State, b.readings
	for k, i := range b.joints {
		r.Position[k], r.Velocity[k] = st.Position[i], st.Velocity[i]
	}
	r.Quaternion, r.Gyro, r.Acceleration, r.LinearVelocity = t.quaternion, st.Gyro, st.Acceleration, t.out.Estimate
	for k, i := range b.feet {
		r.FootForce[k] = st.FootForce[i]
		if b.needs&hal.HasFootForce == 0 {
			r.FootForce[k] = c.estimator.Force[i]
		}
	}
	for k, i := range b.commands {
		switch command, extra := &b.spec.Commands[k], i-len(c.velocity); {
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
