package policy

import (
	"math"
	"slices"

	"github.com/trotrt/trot/control/internal/vec"
)

// unclipped is the range that limits nothing.
var unclipped = Range{-math.MaxFloat32, math.MaxFloat32}

// action is an Action with every list filled in.
type action struct {
	from                     span
	joints                   []int // into Spec.Joints
	control                  []Control
	clip, limits, targetClip []Range
	scale, offset            []float32
	// rest is what asks for standing still: the default pose for a position, and 0 for a step, a speed or a torque.
	rest    []float32
	neutral []float32 // the action that gives rest
}

func (p *Policy) compileAction() (err error) {
	spec, a := &p.spec.Action, &p.action
	names := p.spec.ActionJoints()
	if err := distinct("action.joints", names); err != nil {
		return err
	}
	if a.joints, err = indexes("action.joints", "joint", names, p.spec.Joints); err != nil {
		return err
	}
	if a.clip, err = ranges("action.clip", spec.Clip, len(names)); err != nil {
		return err
	}
	if a.limits, err = ranges("action.to_limits", spec.ToLimits, len(names)); err != nil {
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
	if !(spec.Smoothing >= 0 && spec.Smoothing < 1) {
		return errorAt("action.smoothing", "found %g, expected at least 0 and less than 1", spec.Smoothing)
	}
	if !(spec.Blend >= 0 && spec.Blend <= 1) {
		return errorAt("action.blend", "found %g, expected 0 to 1", spec.Blend)
	}
	if spec.Blend != 0 {
		p.delays = max(p.delays, 2) // this tick's action, and the one before
	}
	return p.findRest()
}

// findRest works out, for each of the action's joints, what standing still is and which action asks for it.
func (p *Policy) findRest() error {
	a, controls := &p.action, p.spec.Controls()
	for i, j := range a.joints {
		var rest, neutral float32
		if controls[j] == PositionControl {
			rest = p.spec.DefaultPose[j]
		}
		scaled := rest
		if limits := a.limits[i]; limits != unclipped {
			middle, half := limits.halves()
			if !(half > 0 && half <= maxHalfRange) {
				return errorAt("action.to_limits", "%s has %g, expected a range that is neither empty nor open",
					p.spec.Joints[j], limits)
			}
			scaled = (rest - middle) / half
		} else if len(p.spec.Action.Offset) == 0 {
			a.offset[i] = rest
		}
		if a.scale[i] != 0 {
			neutral = (scaled - a.offset[i]) / a.scale[i]
		}
		a.control = append(a.control, controls[j])
		a.rest = append(a.rest, rest)
		a.neutral = append(a.neutral, neutral)
	}
	return nil
}

func (r Range) halves() (middle, half float32) {
	return float32((r[0] + r[1]) / 2), float32((r[1] - r[0]) / 2)
}

// ranges checks that there is one range for each of n joints. With none given, no joint is clipped.
func ranges(field string, given []Range, n int) ([]Range, error) {
	if len(given) == 0 {
		return slices.Repeat([]Range{unclipped}, n), nil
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

// bindAction finds the action among the networks' outputs.
func (p *Policy) bindAction() (err error) {
	a, from := &p.action, p.spec.Action.From
	a.from, err = p.resolve("action.from", from)
	if err != nil || a.from.len == len(a.joints) {
		return err
	}
	hint := "list the joints that it drives in `action.joints`"
	if a.from.len > len(a.joints) {
		hint = "if the mean comes first and sigma second, take a slice, as in NETWORK.OUTPUT[0:12]"
	}
	return errorAt("action.from", "%s has %d values, but the action drives %d joints\n  %s",
		from, a.from.len, len(a.joints), hint)
}

// Commit turns Action into Targets, and makes this tick part of the past. A fade
// below 1 blends the action with standing still, and the policy is fed back the blend.
func (p *Pipeline) Commit(fade float32) {
	a, spec := &p.policy.action, &p.policy.spec
	copy(p.past[len(p.raw):], p.past)
	for i, j := range a.joints {
		p.past[i] = vec.Lerp(a.neutral[i], a.clip[i].clamp(p.raw[i]), fade)
		scaled := a.offset[i] + float32(a.scale[i]*p.blended(i, fade))
		if a.limits[i] != unclipped {
			middle, half := a.limits[i].halves()
			scaled = middle + float32(half*Range{-1, 1}.clamp(scaled))
		}
		p.smooth[i] = vec.Lerp(p.smooth[i], scaled, 1-spec.Action.Smoothing)
		p.targets[j] = a.targetClip[i].clamp(p.smooth[i])
		if a.control[i] == RelativeControl {
			// A faded step from the measured angle would bear no weight, so the origin fades in too.
			p.targets[j] += vec.Lerp(spec.DefaultPose[j], p.now.Position[j], fade)
		}
	}
	p.commitNetworks()
	copy(p.clocks, p.nextClocks)
	p.commits++
	p.ticks++
}

// blended mixes this tick's action for a joint with the one before.
func (p *Pipeline) blended(i int, fade float32) float32 {
	share := p.policy.spec.Action.Blend
	if share == 0 {
		return p.past[i]
	}
	before := p.past[len(p.raw)+i]
	if p.commits == 0 {
		// Training starts from zeros, which need not mean standing still.
		before = vec.Lerp(p.policy.action.neutral[i], 0, fade)
	}
	return vec.Lerp(p.past[i], before, share)
}

// resetTargets asks every joint to stand still.
func (p *Pipeline) resetTargets() {
	a := &p.policy.action
	copy(p.smooth, a.rest)
	copy(p.targets, p.policy.spec.DefaultPose)
	for i, j := range a.joints {
		if !a.control[i].Angular() {
			p.targets[j] = 0
		}
	}
}
