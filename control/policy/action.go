package policy

import (
	"math"
	"slices"

	"github.com/trotrt/trot/control/internal/vec"
)

// action is an Action with every list filled in.
type action struct {
	from             span
	joints           []int // into Spec.Joints
	clip, targetClip []Range
	scale, offset    []float32
	neutral          []float32 // the action that gives the default pose
}

func (p *Policy) compileAction() (err error) {
	spec, a, names := &p.spec.Action, &p.action, p.spec.ActionJoints()
	if err := distinct("action.joints", names); err != nil {
		return err
	}
	if a.joints, err = indexes("action.joints", "joint", names, p.spec.Joints); err != nil {
		return err
	}
	if a.clip, err = ranges("action.clip", spec.Clip, len(names)); err != nil {
		return err
	}
	if a.targetClip, err = ranges("action.target_clip", spec.TargetClip, len(names)); err != nil {
		return err
	}
	if a.scale, err = spread("action.scale", spec.Scale, len(names), 1); err != nil {
		return err
	}
	if a.offset, err = spread("action.offset", spec.Offset, len(names), 0); err != nil {
		return err
	}
	if len(spec.Offset) == 0 {
		gather(a.offset, p.spec.DefaultPose, a.joints)
	}
	if !(spec.Smoothing >= 0 && spec.Smoothing < 1) {
		return errorAt("action.smoothing", "found %g, expected at least 0 and less than 1", spec.Smoothing)
	}
	a.neutral = make([]float32, len(names))
	for i, j := range a.joints {
		if a.scale[i] != 0 {
			a.neutral[i] = (p.spec.DefaultPose[j] - a.offset[i]) / a.scale[i]
		}
	}
	return nil
}

func ranges(field string, given []Range, n int) ([]Range, error) {
	if len(given) == 0 {
		return slices.Repeat([]Range{{-math.MaxFloat32, math.MaxFloat32}}, n), nil
	}
	if len(given) != n {
		return nil, errorAt(field, "found %d ranges, expected %d", len(given), n)
	}
	for _, r := range given {
		if err := r.validate(field); err != nil {
			return nil, err
		}
	}
	return given, nil
}

func (p *Policy) bindAction() (err error) {
	a, from := &p.action, p.spec.Action.From
	if a.from, err = p.resolve("action.from", from); err != nil || a.from.len == len(a.joints) {
		return err
	}
	hint := "list the joints that it drives in `action.joints`"
	if a.from.len > len(a.joints) {
		hint = "if the mean comes first and sigma second, take a slice, as in NETWORK.OUTPUT[0:12]"
	}
	return errorAt("action.from", "%s has %d values, but the action drives %d joints\n  %s", from, a.from.len, len(a.joints), hint)
}

// Commit turns Action into Targets, and makes this tick part of the past. A fade
// below 1 blends the action with standing still, and the policy is fed back the blend.
func (p *Pipeline) Commit(fade float32) {
	a, smoothing := &p.policy.action, p.policy.spec.Action.Smoothing
	copy(p.past[len(p.raw):], p.past)
	for i, j := range a.joints {
		p.past[i] = vec.Lerp(a.neutral[i], a.clip[i].clamp(p.raw[i]), fade)
		p.smooth[i] = vec.Lerp(p.smooth[i], a.offset[i]+float32(a.scale[i]*p.past[i]), 1-smoothing)
		p.targets[j] = a.targetClip[i].clamp(p.smooth[i])
	}
	for i, n := range p.policy.networks {
		for _, c := range n.carries {
			copy(p.sessions[i].Input(c.input), p.sessions[i].Output(c.output))
		}
	}
	copy(p.clocks, p.nextClocks)
	p.commits++
	p.ticks++
}
