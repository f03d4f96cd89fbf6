package parity

import (
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/control/policy"
)

// This file finds that training turned the action into another kind of target than policy.yaml says.

// targetBlock has the targets as both sides computed them, and centres each on what an action of 0 gives.
func (c *checker) targetBlock() *block {
	a := &c.spec.Action
	b := &block{
		name: "target", role: roleTarget, elements: c.spec.ActionJoints(),
		ours: c.ours.target, theirs: c.theirs.target, scale: a.Scale,
	}
	for i := range b.elements {
		centre := pick(a.Offset, i, 0)
		if c.toLimits(i) {
			low, high := a.ToLimits[i][0], a.ToLimits[i][1]
			centre = (low+high)/2 + centre*(high-low)/2
		} else if c.control(i) == policy.PositionControl {
			centre = pick(a.Offset, i, c.spec.DefaultPose[c.jointOf(i)])
		}
		b.centre = append(b.centre, centre)
	}
	return b
}

// jointOf, control and toLimits describe element i of the action.
func (c *checker) jointOf(i int) int { return slices.Index(c.spec.Joints, c.spec.ActionJoints()[i]) }

func (c *checker) control(i int) policy.Control { return c.spec.Controls()[c.jointOf(i)] }

func (c *checker) toLimits(i int) bool {
	limits := c.spec.Action.ToLimits
	return limits != nil && limits[i][1] != math.MaxFloat32
}

// asSteps takes the angles from the relative targets, so that what is left is scaled like any other target.
func (c *checker) asSteps(b *block) *block {
	steps := *b
	steps.ours, steps.theirs = slices.Clone(b.ours), slices.Clone(b.theirs)
	for i := range b.elements {
		if c.control(i) == policy.RelativeControl {
			angle := c.theirs.position[c.jointOf(i)]
			steps.ours[i] = sum(b.ours[i], -1, angle)
			steps.theirs[i] = sum(b.theirs[i], -1, angle)
		}
	}
	return &steps
}

// sum is a + times·b.
func sum(a []float32, times float32, b []float32) []float32 {
	out := slices.Clone(a)
	for i := range out {
		out[i] += times * b[i]
	}
	return out
}

func (c *checker) explainTargets(b *block) []finding {
	wrong := c.wrongColumns(b)
	if findings := c.explain(b); findings != nil {
		return c.doubtAngles(b, wrong, findings)
	}
	if len(wrong) == 0 || c.Ticks < minFitTicks {
		return nil
	}
	for _, try := range []func(*block, []int) []finding{c.otherOrigin, c.blended, c.spreadOverLimits} {
		if findings := try(b, wrong); findings != nil {
			return findings
		}
	}
	return nil
}

// doubtAngles adds a hint where an offset takes the whole default pose away, since speeds and torques have no pose.
func (c *checker) doubtAngles(b *block, wrong []int, findings []finding) []finding {
	poseless := func(i int) bool {
		return fit(b.centred(i), b.theirs[i], 0, scaled).worst <= float64(c.tolerance)
	}
	for k, f := range findings {
		if f.kind == kindOffset && !slices.ContainsFunc(wrong, func(i int) bool { return !poseless(i) }) {
			findings[k].text += "; they then hold no pose, " +
				"so if they are speeds or torques, set `action.control` instead"
		}
	}
	return findings
}

// centred is one of our columns, less its centre.
func (b *block) centred(i int) []float32 {
	return sum(b.ours[i], -1, slices.Repeat(b.centre[i:i+1], len(b.ours[i])))
}

// otherOrigin finds steps from the measured angle where policy.yaml has the default pose, and the reverse.
func (c *checker) otherOrigin(b *block, wrong []int) []finding {
	if c.theirs.position == nil {
		return nil
	}
	have := c.control(wrong[0])
	var lines []line
	for _, i := range wrong {
		ours, angle := b.centred(i), c.theirs.position[c.jointOf(i)]
		l := fit(ours, sum(b.theirs[i], -1, angle), 0, scaled)
		if have == policy.RelativeControl {
			l = fit(ours, sum(b.theirs[i], 1, angle), 0, scaled|shifted)
		}
		if c.control(i) != have || !(l.worst <= float64(c.tolerance)) {
			return nil
		}
		lines = append(lines, l)
	}
	text := "training added the scaled action to the measured angle, not to the default pose%s; " +
		"set `action.control` to `relative`"
	if have == policy.RelativeControl {
		text = "training added the scaled action to a fixed pose, not to the measured angle%s; " +
			"set `action.control` to `position`"
	}
	findings := []finding{{kindOffset, fmt.Sprintf(text, b.where(wrong))}}
	if slices.ContainsFunc(lines, func(l line) bool { return math.Abs(l.slope-1) > sameShare }) {
		findings = append(findings, b.scaleFinding(wrong, lines))
	}
	return findings
}

// actions are those that our targets were made from, after their clip.
func (c *checker) actions(i int) []float32 {
	from := c.theirs.action
	if from == nil {
		from = c.ours.action
	}
	if clip := c.spec.Action.Clip; clip != nil {
		return clampAll(from[i], clip[i])
	}
	return from[i]
}

func clampAll(values []float32, r policy.Range) []float32 {
	out := slices.Clone(values)
	for i, v := range out {
		out[i] = min(max(v, r[0]), r[1])
	}
	return out
}

// blended finds another share of the previous action in each target.
func (c *checker) blended(b *block, _ []int) []finding {
	var back, miss []float32 // the scaled way to the previous action, and to training's target
	for i := range b.elements {
		a := c.actions(i)
		for tick := 1; tick < c.Ticks; tick++ {
			back = append(back, pick(b.scale, i, 1)*(a[tick-1]-a[tick]))
			miss = append(miss, b.theirs[i][tick]-b.ours[i][tick])
		}
	}
	l := fit(back, miss, 0, scaled)
	share := math.Round((l.slope+float64(c.spec.Action.Blend))*1e3) / 1e3
	if !(l.worst <= float64(c.tolerance)) || share < 0 || share > 1 {
		return nil
	}
	const text = "training's target has a share of %g of the previous action; set `action.blend` to that"
	return []finding{{kindLag, fmt.Sprintf(text, math.Abs(share))}} // never -0
}

// spreadOverLimits finds an action that was clipped to ±1, with policy.yaml's scale or with none, and then stretched.
func (c *checker) spreadOverLimits(b *block, wrong []int) []finding {
	for _, keepsScale := range []bool{false, true} {
		var lines []line
		for _, i := range wrong {
			a := c.actions(i)
			if keepsScale {
				a = sum(make([]float32, c.Ticks), pick(b.scale, i, 1), a)
			}
			l := fit(clampAll(a, policy.Range{-1, 1}), b.theirs[i], 0, scaled|shifted)
			if l.worst <= float64(c.tolerance) && l.slope > 0 && c.varies(b.theirs[i]) {
				lines = append(lines, l)
			}
		}
		if len(lines) != len(wrong) {
			continue
		}
		text := fmt.Sprintf("training clipped the action to ±1 and spread that from %s to %s%s; "+
			"set `action.to_limits`",
			values(wrong, func(k, _ int) float64 { return lines[k].shift - lines[k].slope }),
			values(wrong, func(k, _ int) float64 { return lines[k].shift + lines[k].slope }), b.where(wrong))
		if !keepsScale {
			text += ", with an `action.scale` of 1"
		}
		return []finding{{kindScale, text}}
	}
	return nil
}
