package parity

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// frameOf lists the columns of an observation's newest frame, term by term.
func frameOf(layout []policy.Slot, observation int) (columns []int) {
	for _, s := range newest(layout, observation) {
		for i := range s.Len {
			columns = append(columns, s.Start+i)
		}
	}
	return columns
}

// newest is each term's youngest slot, in the order of the terms.
func newest(layout []policy.Slot, observation int) (slots []policy.Slot) {
	for _, s := range layout {
		if s.Observation != observation {
			continue
		}
		if i := slices.IndexFunc(slots, func(o policy.Slot) bool { return o.Term == s.Term }); i < 0 {
			slots = append(slots, s)
		} else if s.Age < slots[i].Age {
			slots[i] = s
		}
	}
	slices.SortFunc(slots, func(a, b policy.Slot) int { return a.Term - b.Term })
	return slots
}

func (t table) slot(s policy.Slot) table { return t[s.Start:][:s.Len] }

func (c *checker) checkObservations() {
	layout := c.policy.Layout()
	for _, s := range layout {
		if c.term(s).Kind == policy.Sawtooth {
			c.forgiveWraps(s)
		}
		if c.theirs.has(c.term(s)) {
			c.measure(c.ours.obs.slot(s), c.theirs.obs.slot(s))
		}
	}
	for o := range c.spec.Observations {
		// A wrong layout scrambles every term, so the terms are read from the one that training used.
		actual, lost := c.checkHistory(o)
		var frame table
		for _, column := range frameOf(actual, o) {
			frame = append(frame, c.theirs.obs[column])
		}
		at := 0
		for _, s := range newest(layout, o) {
			if !slices.Contains(lost, s.Term) {
				c.checkTerm(s, frame, at)
			}
			at += s.Len
		}
	}
}

// forgiveWraps lets a cycle that ends on a tick be just short of its end there, as a sum of steps can be.
func (c *checker) forgiveWraps(s policy.Slot) {
	for i, ours := range c.ours.obs.slot(s) {
		cycle := pick(c.term(s).Scale, i, 1)
		for tick, theirs := range c.theirs.obs.slot(s)[i] {
			if c.agree(ours[tick]+cycle, theirs) && c.agree(ours[tick], pick(c.term(s).Offset, i, 0)*cycle) {
				ours[tick] += cycle
			}
		}
	}
}

// checkTerm compares our slot with the trace's frame from column at.
func (c *checker) checkTerm(s policy.Slot, frame table, at int) {
	t := c.term(s)
	if t.Kind == policy.HeightScan {
		c.checkScan(&c.spec.Observations[s.Observation], t, frame[at:][:s.Len])
	}
	if !c.theirs.has(t) {
		if t.Kind != policy.HeightScan {
			c.note("%s is not checked: the trace lacks the columns that it is made from", t.Kind)
		}
		return
	}
	b := &block{
		name: string(t.Kind), elements: c.spec.Elements(t),
		ours: c.ours.obs.slot(s), theirs: frame[at:][:s.Len], scale: t.Scale,
	}
	if terms.Find(t.Kind).Reads == terms.Position {
		b.role = rolePose
	}
	first := c.compare(b)
	if first == nil {
		return
	}
	findings := c.elsewhere(b, frame, at)
	if findings == nil {
		findings = c.reoriented(b, s)
	}
	if findings == nil {
		findings = c.explain(b)
	}
	if findings == nil {
		const text = "no one convention explains it; is observation noise off, and is this the same term?"
		findings = []finding{{kindUnknown, text}}
	}
	c.report(b, first, findings...)
}

// elsewhere looks for the whole term at another place in the frame.
func (c *checker) elsewhere(b *block, frame table, at int) []finding {
	zero := make([]float32, c.Ticks)
	if !slices.ContainsFunc(b.ours, func(column []float32) bool { return !c.equal(column, zero) }) {
		return nil // zeros are everywhere
	}
	for start := range len(frame) - len(b.ours) + 1 {
		if slices.EqualFunc(b.ours, frame[start:][:len(b.ours)], c.equal) {
			const text = "training has this term at index %d of a frame, policy.yaml at %d; reorder `terms`"
			return []finding{{kindOrder, fmt.Sprintf(text, start, at)}}
		}
	}
	return nil
}

// reoriented tries the ways in which a quaternion is misread, or left unused.
func (c *checker) reoriented(b *block, s policy.Slot) []finding {
	if c.theirs.quat == nil {
		return nil
	}
	type misreading struct {
		text  string
		apply func(r *policy.Readings, w, x, y, z float32)
	}
	var tries []misreading
	switch terms.Find(c.term(s).Kind).Reads {
	case terms.Orientation:
		const fix = "; check the trace's quat columns, and a quaternion term's `order`"
		tries = []misreading{
			{"training read the quaternion as x, y, z, w where Trot reads w, x, y, z" + fix,
				func(r *policy.Readings, w, x, y, z float32) { r.Quaternion = [4]float32{z, w, x, y} }},
			{"training had the quaternion's w last where Trot has it first" + fix,
				func(r *policy.Readings, w, x, y, z float32) { r.Quaternion = [4]float32{x, y, z, w} }},
			{"training used the inverse rotation, world to body; the trace's quat columns must be body to world",
				func(r *policy.Readings, w, x, y, z float32) { r.Quaternion = [4]float32{w, -x, -y, -z} }},
		}
	case terms.Gyro, terms.LinearVelocity, terms.Acceleration:
		tries = []misreading{
			{"training observed it in the world frame, and Trot does in the body frame",
				func(r *policy.Readings, w, x, y, z float32) { rotate(r, w, x, y, z) }},
			{"the trace's columns for it are in the world frame; record them in the body frame",
				func(r *policy.Readings, w, x, y, z float32) { rotate(r, w, -x, -y, -z) }},
		}
	}
	for _, try := range tries {
		pipe, r := c.policy.NewPipeline(), c.policy.NewReadings()
		got := newTable(s.Len, c.Ticks)
		for tick := range c.Ticks {
			c.theirs.read(tick, r)
			try.apply(r, r.Quaternion[0], r.Quaternion[1], r.Quaternion[2], r.Quaternion[3])
			pipe.Observe(r)
			got.set(tick, pipe.Observation()[s.Start:][:s.Len])
			pipe.Commit(1)
		}
		if slices.EqualFunc(got, b.theirs, c.equal) {
			return []finding{{kindQuaternion, try.text}}
		}
	}
	return nil
}

func rotate(r *policy.Readings, w, x, y, z float32) {
	turn := geom.Quat{W: float64(w), X: float64(x), Y: float64(y), Z: float64(z)}.Mat()
	for _, v := range []*[3]float32{&r.Gyro, &r.LinearVelocity, &r.Acceleration} {
		turned := turn.Apply(geom.Vec{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])})
		*v = turned.Narrow()
	}
}
