package parity

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// block is one term, the action or the targets, as both sides computed it.
type block struct {
	name         string
	role         role
	elements     []string
	ours, theirs table
	scale        []float32 // policy.yaml's
	centre       []float32 // what scaling leaves in place; none means 0
}

// role decides which key of policy.yaml a finding names.
type role uint8

const (
	roleTerm role = iota
	rolePose
	roleAction
	roleTarget
)

type finding struct{ kind, text string }

const (
	// maxLag, in ticks, is 0.2 s at the usual rate: more delay than a policy walks with.
	maxLag = 10
	// sameShare is the relative difference within which two fitted numbers count as one.
	sameShare = 1e-3
	// maxListed is more than any robot's joints, and fewer than a scan's points.
	maxListed = 64
)

// wrongColumns lists the columns in which the two sides differ.
func (c *checker) wrongColumns(b *block) (wrong []int) {
	for i := range b.ours {
		if !c.equal(b.ours[i], b.theirs[i]) {
			wrong = append(wrong, i)
		}
	}
	return wrong
}

// explain tries the conventions that can differ, those with the fewest free numbers first.
func (c *checker) explain(b *block) []finding {
	wrong := c.wrongColumns(b)
	conventions := []func(*block, []int) []finding{c.negated, c.permuted, c.lagged, c.stretched, c.crossed, c.clipped}
	for _, try := range conventions {
		if findings := try(b, wrong); findings != nil {
			return findings
		}
	}
	return nil
}

func (b *block) names(columns []int) string {
	if len(columns) == len(b.elements) {
		return "all of it"
	}
	var names []string
	for _, i := range columns {
		names = append(names, b.elements[i])
	}
	if len(names) > maxListed {
		return fmt.Sprintf("%d values from %s on", len(names), names[0])
	}
	return strings.Join(names, ", ")
}

func (b *block) key(name string) string {
	if b.role == roleAction || b.role == roleTarget {
		return "`action." + name + "`"
	}
	return "the term's `" + name + "`"
}

func (b *block) signFinding(columns []int) finding {
	const text = "training has the opposite sign for %s; negate %s there, or the axis in the robot's files"
	return finding{kindSign, fmt.Sprintf(text, b.names(columns), b.key("scale"))}
}

func (c *checker) negated(b *block, wrong []int) []finding {
	for _, i := range wrong {
		twice := 2 * pick(b.centre, i, 0)
		if !slices.EqualFunc(b.ours[i], b.theirs[i], func(x, y float32) bool { return c.agree(twice-x, y) }) {
			return nil
		}
	}
	return []finding{b.signFinding(wrong)}
}

// reorder pairs each wrong column of theirs with another of ours.
func (b *block) reorder(wrong []int, same func(ours, theirs int) bool) []finding {
	if len(wrong) > maxListed {
		return nil // the search is quadratic, and nobody could read its answer
	}
	order, free := slices.Clone(b.elements), slices.Clone(wrong)
	for _, i := range wrong {
		k := slices.IndexFunc(free, func(j int) bool { return j != i && same(j, i) })
		if k < 0 {
			return nil
		}
		order[i] = b.elements[free[k]]
		free = slices.Delete(free, k, k+1)
	}
	text := "training's order is [%s], policy.yaml has [%s]"
	if b.role == roleTarget {
		// Their target i follows our action order[i], so the action's own order is the inverse.
		inverse := slices.Clone(order)
		for i, name := range order {
			inverse[slices.Index(b.elements, name)] = b.elements[i]
		}
		order = inverse
		text = "training's action drives [%s], policy.yaml has [%s]; set `action.joints`"
	}
	return []finding{{kindOrder, fmt.Sprintf(text, strings.Join(order, ", "), strings.Join(b.elements, ", "))}}
}

// permuted finds the same values in another order, as they are or before each one's own offset and scale.
func (c *checker) permuted(b *block, wrong []int) []finding {
	return b.reorder(wrong, func(j, i int) bool {
		moved := func(ratio float32) bool {
			return slices.EqualFunc(b.ours[j], b.theirs[i], func(x, y float32) bool {
				return c.agree((x-pick(b.centre, j, 0))*ratio+pick(b.centre, i, 0), y)
			})
		}
		return c.equal(b.ours[j], b.theirs[i]) || moved(1) || moved(pick(b.scale, i, 1)/pick(b.scale, j, 1))
	})
}

// crossed finds another order that is mixed up with scales and offsets, such as a default pose left in the old order.
func (c *checker) crossed(b *block, wrong []int) []finding {
	return b.reorder(wrong, func(j, i int) bool {
		return c.varies(b.theirs[i]) && fit(b.ours[j], b.theirs[i], 0, scaled|shifted).worst <= float64(c.tolerance)
	})
}

// lagged finds the same values some ticks earlier or later.
func (c *checker) lagged(b *block, wrong []int) []finding {
	// A difference only in the rows that a shift leaves out is no lag, so a third of the rows must remain to show it.
	for lag := 1; lag <= maxLag && 3*lag < c.Ticks; lag++ {
		for _, late := range []bool{true, false} {
			fits, shows := true, false
			for _, i := range wrong {
				earlier, later := b.ours[i], b.theirs[i]
				if !late {
					earlier, later = later, earlier
				}
				fits = fits && c.equal(earlier[:c.Ticks-lag], later[lag:])
				shows = shows || !c.equal(earlier[lag:c.Ticks-lag], later[lag:c.Ticks-lag])
			}
			if fits && shows {
				return []finding{{kindLag, b.lagText(lag, late)}}
			}
		}
	}
	return nil
}

func (b *block) lagText(lag int, late bool) string {
	age := "newer"
	if late {
		age = "older"
	}
	text := fmt.Sprintf("training's value is %d tick(s) %s than Trot's", lag, age)
	switch {
	case b.name == "last_action" && late:
		return text + fmt.Sprintf("; add %d to the term's `delay`", lag)
	case (b.name == "phase" || b.name == "sawtooth") && !late:
		return text + fmt.Sprintf("; add %d to the term's `start_tick`", lag)
	case late:
		return text + "; training simulated a delay, which the robot supplies by itself, " +
			"or the trace's columns are from different ticks"
	}
	return text + "; record each row's columns on the same tick"
}

// stretched fits a scale, an offset, or both, to each column.
func (c *checker) stretched(b *block, wrong []int) []finding {
	fitAll := func(f form) (lines []line, worst float64) {
		for _, i := range wrong {
			l := fit(b.ours[i], b.theirs[i], pick(b.centre, i, 0), f)
			lines = append(lines, l)
			worst = max(worst, l.worst)
		}
		return lines, worst
	}
	byScale, scaleError := fitAll(scaled)
	byShift, shiftError := fitAll(shifted)
	// A column that never moves fits both. Then a scale is the commoner mistake, unless one offset fits several.
	oneShift := len(wrong) > 1 &&
		alike(byShift, func(l line) float64 { return l.shift }) &&
		!alike(byScale, func(l line) float64 { return l.slope })
	const rounding = 2e-6 // a few of float32's last bits, which must not decide between the two
	tol := float64(c.tolerance)
	switch {
	case scaleError <= tol && scaleError <= shiftError+rounding && (!oneShift || shiftError > tol):
		return []finding{b.scaleFinding(wrong, byScale)}
	case shiftError <= tol:
		return []finding{b.offsetFinding(wrong, byShift)}
	}

	both, worst := fitAll(scaled | shifted)
	flattened := func(i int) bool { return c.varies(b.ours[i]) && !c.varies(b.theirs[i]) }
	if !(worst <= tol) || slices.ContainsFunc(wrong, flattened) || c.Ticks < minFitTicks {
		return nil
	}
	if !slices.ContainsFunc(both, func(l line) bool { return math.Abs(l.slope+1) > sameShare }) {
		return []finding{b.signFinding(wrong)} // a reversed axis, which moves the default pose too
	}
	return []finding{b.scaleFinding(wrong, both), b.offsetFinding(wrong, both)}
}

func alike(lines []line, value func(line) float64) bool {
	first := value(lines[0])
	return !slices.ContainsFunc(lines, func(l line) bool {
		return math.Abs(value(l)-first) > sameShare*math.Abs(value(l))
	})
}

// values lists one number per column, or just one if they are all alike.
func values(columns []int, value func(k, column int) float64) string {
	var texts []string
	for k, i := range columns {
		texts = append(texts, fmt.Sprintf("%.4g", value(k, i)))
	}
	if len(slices.Compact(slices.Clone(texts))) == 1 {
		return texts[0]
	}
	if len(texts) > maxListed {
		texts = append(texts[:3], "...")
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func (b *block) where(columns []int) string {
	if len(columns) == len(b.elements) {
		return ""
	}
	return ", for " + b.names(columns)
}

func (b *block) scaleFinding(wrong []int, lines []line) finding {
	have := func(_, i int) float64 { return float64(pick(b.scale, i, 1)) }
	used := values(wrong, func(k, i int) float64 { return lines[k].slope * have(k, i) })
	if b.role == roleAction {
		const text = "the trace holds %s times the network's output%s; record the raw output"
		return finding{kindScale, fmt.Sprintf(text, used, b.where(wrong))}
	}
	const text = "training used scale %s, policy.yaml has %s%s"
	return finding{kindScale, fmt.Sprintf(text, used, values(wrong, have), b.where(wrong))}
}

func (b *block) offsetFinding(wrong []int, lines []line) finding {
	offsets := values(wrong, func(k, i int) float64 {
		if s := float64(pick(b.scale, i, 1)) * lines[k].slope; b.role != roleTarget && s != 0 {
			return lines[k].shift / s // a term's offset is added before its scale
		}
		return lines[k].shift
	})
	key := b.key("offset")
	switch b.role {
	case roleAction:
		const text = "the trace holds the network's output plus %s%s; record the raw output"
		return finding{kindOffset, fmt.Sprintf(text, offsets, b.where(wrong))}
	case rolePose:
		key += ", or take it from `default_pose`"
	case roleTarget:
		key += ", which is `default_pose` unless it is given"
	}
	const text = "training's values are offset by %s%s; add that to %s"
	return finding{kindOffset, fmt.Sprintf(text, offsets, b.where(wrong), key)}
}

// clipped finds that training cut off what we pass on.
func (c *checker) clipped(b *block, wrong []int) []finding {
	lo, hi := float32(math.Inf(1)), float32(math.Inf(-1))
	for _, column := range b.theirs {
		lo, hi = min(lo, slices.Min(column)), max(hi, slices.Max(column))
	}
	for _, i := range wrong {
		low, high := lo, hi
		if c.varies(b.theirs[i]) { // it may have a clip of its own
			low, high = slices.Min(b.theirs[i]), slices.Max(b.theirs[i])
		}
		agreesClipped := func(x, y float32) bool { return c.agree(min(max(x, low), high), y) }
		if !slices.EqualFunc(b.ours[i], b.theirs[i], agreesClipped) {
			return nil
		}
	}
	key := b.key("clip")
	if b.role == roleTarget {
		key += " or `action.target_clip`"
	}
	const text = "training clipped %s, and the trace stays within [%.4g, %.4g]; set %s"
	return []finding{{kindUnknown, fmt.Sprintf(text, b.names(wrong), lo, hi, key)}}
}

// smoothed finds a low-pass filter on the targets.
func (c *checker) smoothed(b *block) []finding {
	var before, after []float32 // how far the previous and the current target are from the unfiltered one
	for i, column := range b.theirs {
		for tick := 1; tick < c.Ticks; tick++ {
			before = append(before, column[tick-1]-b.ours[i][tick])
			after = append(after, column[tick]-b.ours[i][tick])
		}
	}
	l := fit(before, after, 0, scaled)
	if c.varies(after) && l.worst <= float64(c.tolerance) && l.slope > 0 && l.slope < 1 {
		const text = "training low-pass filtered the targets; set `action.smoothing` to %.4g"
		return []finding{{kindLag, fmt.Sprintf(text, l.slope)}}
	}
	return nil
}
