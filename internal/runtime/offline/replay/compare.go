package replay

import (
	"fmt"
	"math"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/safetext"
)

// finding is a field that differs, in words.
type finding struct{ kind, term, field, logged, replayed string }

// comparer compares outputs. Only the very first difference is put into words.
type comparer struct {
	config    control.Config
	joints    []string
	tolerance float64 // 0 demands the same bits

	differs bool // in the last comparison
	largest float64
	first   *finding
}

var (
	axes         = []string{"x", "y", "z"}
	velocityAxes = []string{"vx", "vy", "yaw_rate"}
	faultNumbers = []string{"value", "limit"}
)

// compare goes from the controller's first stage to its last, so that the first difference is the nearest to its cause.
func (c *comparer) compare(logged, replayed *control.Output) {
	c.differs = false
	a, b, n := logged, replayed, len(c.joints)
	c.named("estimate", "", a.Estimate[:], b.Estimate[:], axes)
	equal(c, "policy", a.Policy, b.Policy)
	if a.Inferred && b.Inferred && a.Policy == b.Policy {
		c.pipeline(c.config.Policies[a.Policy], a, b)
	}
	equal(c, "mode", a.Mode, b.Mode)
	equal(c, "inferred", a.Inferred, b.Inferred)
	c.fault("fault", &a.Fault, &b.Fault)
	c.fault("warning", &a.Warning, &b.Warning)
	c.named("velocity", "", a.Velocity[:], b.Velocity[:], velocityAxes)
	equal(c, "speed_targets", a.SpeedTargets, b.SpeedTargets)
	equal(c, "torque_targets", a.TorqueTargets, b.TorqueTargets)
	c.named("target", "target", a.Target[:n], b.Target[:n], c.joints)
	equal(c, "command.drive", a.Command.Drive, b.Command.Drive)
	c.named("command.position", "", a.Command.Position[:n], b.Command.Position[:n], c.joints)
	c.named("command.velocity", "", a.Command.Velocity[:n], b.Command.Velocity[:n], c.joints)
	c.named("command.kp", "", a.Command.Kp[:n], b.Command.Kp[:n], c.joints)
	c.named("command.kd", "", a.Command.Kd[:n], b.Command.Kd[:n], c.joints)
	c.named("command.torque", "", a.Command.Torque[:n], b.Command.Torque[:n], c.joints)
	// A rounding error can move a number across a clamp's edge, and the clamped numbers have been compared.
	rules := ^(control.RuleRange | control.RuleTorque | control.RuleVelocityClamp | control.RuleVelocitySlew)
	if c.tolerance == 0 {
		rules = ^control.Rules(0)
		equal(c, "range_clamped", a.RangeClamped, b.RangeClamped)
		equal(c, "torque_clamped", a.TorqueClamped, b.TorqueClamped)
	}
	if (a.Rules^b.Rules)&rules != 0 && c.found() {
		c.describe("rules", "", a.Rules.Names(), b.Rules.Names())
	}
}

func (c *comparer) pipeline(p *policy.Policy, a, b *control.Output) {
	if !equal(c, "the number of commands", len(a.Commands), len(b.Commands)) ||
		!equal(c, "the observation's length", len(a.Observation), len(b.Observation)) ||
		!equal(c, "the action's length", len(a.Action), len(b.Action)) {
		return
	}
	spec := p.Spec()
	if i := c.floats(a.Commands, b.Commands); i >= 0 {
		field := safetext.Sprintf("commands[%d] (%s)", i, spec.Commands[i].Name)
		c.describe(field, string(policy.CommandTerm), a.Commands[i], b.Commands[i])
	}
	if i := c.floats(a.Observation, b.Observation); i >= 0 {
		for _, s := range p.Layout() {
			if s.Start <= i && i < s.Start+s.Len {
				term := spec.Observations[s.Observation].Terms[s.Term]
				field := fmt.Sprintf("observation[%d] (%s %s)", i, term.Kind, spec.Elements(&term)[i-s.Start])
				c.describe(field, string(term.Kind), a.Observation[i], b.Observation[i])
			}
		}
	}
	if i := c.floats(a.Action, b.Action); i >= 0 {
		c.describe(fmt.Sprintf("action[%d] (%s)", i, spec.ActionJoints()[i]), "action", a.Action[i], b.Action[i])
		c.first.kind = "network" // the observation was the same
	}
}

func (c *comparer) fault(field string, a, b *control.Fault) {
	if (a.Code != b.Code || a.Subject != b.Subject || a.Detail != b.Detail) && c.found() {
		c.describe(field, "", fmt.Sprintf("%q", a.Message()), fmt.Sprintf("%q", b.Message()))
	}
	c.named(field, "", []float32{a.Value, a.Limit}, []float32{b.Value, b.Limit}, faultNumbers)
}

func (c *comparer) named(field, term string, a, b []float32, names []string) {
	if i := c.floats(a, b); i >= 0 {
		c.describe(field+"."+names[i], term, a[i], b[i])
	}
}

// floats returns the index of the very first difference, if it is here, and -1 otherwise.
func (c *comparer) floats(a, b []float32) int {
	first := -1
	for i, v := range a {
		if fmath.Same(v, b[i]) {
			continue
		}
		d := distance(v, b[i])
		c.largest = max(c.largest, d)
		// The tolerance is relative for large numbers, whose last bit alone may exceed it.
		within := c.tolerance > 0 && d < math.MaxFloat32 && d <= c.tolerance*max(1, math.Abs(float64(v)))
		if !within && c.found() && first < 0 {
			first = i
		}
	}
	return first
}

// distance is finite, so that JSON can hold it.
func distance(a, b float32) float64 {
	if d := math.Abs(float64(a) - float64(b)); d < math.MaxFloat32 {
		return d
	}
	return math.MaxFloat32
}

func equal[T comparable](c *comparer, field string, a, b T) bool {
	if a != b && c.found() {
		c.describe(field, "", a, b)
	}
	return a == b
}

// found notes a difference, and reports whether it is the very first.
func (c *comparer) found() bool {
	c.differs = true
	return c.first == nil
}

func (c *comparer) describe(field, term string, logged, replayed any) {
	c.first = &finding{"unknown", term, field, fmt.Sprint(logged), fmt.Sprint(replayed)}
}
