package parity

import (
	"fmt"
	"math"
	"strings"

	"github.com/trotrt/trot/control/policy"
)

// A trace does not hold the ground, so a height scan cannot be computed afresh. It is tested by what must be true of
// any scan: the ground stays where it is as the base moves over it.

const (
	// Another order is taken to be training's only if it halves the scatter.
	betterBy = 2
	// Below this scatter there is no relief to judge by.
	minScatter = 0.002 // m
	// A base that bobs by less than this cannot show the scan's sign.
	minBob = 0.002 // m
	// slopeSlack allows for the interpolation of rough ground.
	slopeSlack = 0.15
	// offsetSlack is well under any offset that a config would set.
	offsetSlack = 0.01 // m
)

// checkScan tests the trace's values of a height scan against the base's path.
func (c *checker) checkScan(o *policy.Observation, t *policy.Term, theirs table) {
	e, _ := t.Supplied()
	if c.theirs.place == nil || c.theirs.quat == nil {
		c.note("the order, sign and offset of %s are not checked: the trace needs pos and quat columns for that",
			e.Name)
		return
	}
	r, s, findings := c.scanOrder(e.Name, &t.Grid, depths(o, t, theirs))
	if r == nil {
		c.note("the order, sign and offset of %s are not checked: no two rows of the trace see the same ground", e.Name)
		return
	}
	stretched := c.scanScale(e.Name, t, s)
	findings = append(findings, stretched...)
	if stretched == nil {
		findings = append(findings, c.scanOffset(e.Name, &t.Grid, r)...)
	}
	b := &block{name: string(t.Kind)}
	c.markChecked(b.name)
	c.report(b, nil, findings...)
}

// depths undoes a scan's shaping.
func depths(o *policy.Observation, t *policy.Term, values table) table {
	out := newTable(len(values), len(values[0]))
	for i, column := range values {
		scale := pick(t.Scale, i, 1)
		for tick, v := range column {
			beforeClip := v
			if t.ClipFirst {
				beforeClip = v / scale
			}
			out[i][tick] = v/scale - pick(t.Offset, i, 0) + t.Grid.Height
			if scale == 0 || atClip(beforeClip, t.Clip) || atClip(v, o.Clip) {
				out[i][tick] = float32(math.NaN())
			}
		}
	}
	return out
}

func atClip(v float32, clip *policy.Range) bool {
	return clip != nil && min(math.Abs(float64(v-clip[0])), math.Abs(float64(v-clip[1]))) < Tolerance
}

// scanOrder returns the scan as read in the order that fits best, or nil if it cannot be surveyed.
func (c *checker) scanOrder(name string, grid *policy.Grid, depths table) (*relief, survey, []finding) {
	poses := c.theirs.poses()
	best := newRelief(grid, gridOrder{}, depths, poses)
	configured := best.survey()
	if math.IsNaN(configured.scatter) {
		return nil, configured, nil
	}
	chosen, least, confirmed := gridOrder{}, configured, false
	// The simplest differences come first, and a later one must be clearly better: stairs look the same mirrored.
	for _, flips := range flipsOfThree {
		order := gridOrder{swapped: flips&1 != 0, backward: flips&2 != 0, mirrored: flips&4 != 0}
		r := newRelief(grid, order, depths, poses)
		s := r.survey()
		if order == (gridOrder{swapped: true}) {
			confirmed = s.scatter > max(minScatter, betterBy*configured.scatter)
		}
		if least.scatter > max(minScatter, betterBy*s.scatter) {
			best, chosen, least = r, order, s
		}
	}
	if chosen != (gridOrder{}) {
		text := "the ground keeps its place only if the points are in another order; " + chosen.fix(grid)
		return best, least, []finding{{kindOrder, text}}
	}
	if !confirmed {
		c.note("the order of %s is not confirmed: record a walk over uneven ground, with no noise", name)
	}
	return best, configured, nil
}

func (o gridOrder) fix(grid *policy.Grid) string {
	var steps []string
	if o.swapped {
		fastest := "y"
		if grid.YFastest {
			fastest = "x"
		}
		steps = append(steps, "set `fastest: "+fastest+"`")
	}
	if o.backward {
		steps = append(steps, "reverse `x_m`")
	}
	if o.mirrored {
		steps = append(steps, "reverse `y_m`")
	}
	return strings.Join(steps, ", and ")
}

// scanScale finds how much the scan changes as the base rises.
func (c *checker) scanScale(name string, t *policy.Term, s survey) []finding {
	slope := fit(s.risen, s.scanned, 0, scaled).slope
	var bob, missed float64
	for i, risen := range s.risen {
		bob += math.Abs(float64(risen)) / float64(len(s.risen))
		missed += math.Abs(float64(s.scanned[i])-slope*float64(risen)) / float64(len(s.risen))
	}
	scale := float64(pick(t.Scale, 0, 1))
	switch {
	case bob < minBob || missed > slopeSlack*math.Abs(slope)*bob:
		c.note("the sign and scale of %s are not confirmed: it does not clearly follow pos_z", name)
	case math.Abs(slope+1) < slopeSlack:
		return []finding{{kindSign, "training's values fall as the base rises, and Trot's grow; " +
			"negate the term's `scale`"}}
	case math.Abs(slope-1) > slopeSlack:
		const text = "training used about scale %.2g, policy.yaml has %.4g"
		return []finding{{kindScale, fmt.Sprintf(text, slope*scale, scale)}}
	}
	return nil
}

// scanOffset compares the scan under the base with pos_z, which starts from that ground.
func (c *checker) scanOffset(name string, grid *policy.Grid, r *relief) []finding {
	depth, unevenness := r.depthAt(0, 0, 0)
	if !(unevenness < offsetSlack) {
		c.note("the offset of %s is not checked: its first row shows no level ground under the base", name)
		return nil
	}
	height := r.poses[0].Z
	if math.Abs(height-depth) < offsetSlack {
		return nil
	}
	const text = "in the first row it puts the base %.3g m above the ground, and pos_z is %.3g; " +
		"set `height_m: %.2f`, or record pos_z from that ground"
	return []finding{{kindOffset, fmt.Sprintf(text, depth, height, float64(grid.Height)+height-depth)}}
}
