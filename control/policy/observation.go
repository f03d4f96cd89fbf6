package policy

import (
	"fmt"
	"slices"
	"strings"
)

// group is an Observation, laid out. Its frames live in a ring, and moves copy them into place.
type group struct {
	*Observation
	terms      []term
	frame      int // values in one frame
	depth      int // frames in the ring
	moves      []move
	start, len int // in Pipeline.Observation
}

// move copies part of the frame that is age ticks old to its place in Pipeline.Observation.
type move struct{ age, from, to, len int }

func (p *Policy) compileObservations() error {
	var names []string
	for i := range p.spec.Observations {
		o := &p.spec.Observations[i]
		if strings.ContainsAny(o.Name, ".[") {
			return errorAt("observations."+o.Name, "an observation's name cannot hold a dot or a bracket")
		}
		names = append(names, o.Name)
		if err := p.compileGroup("observations."+o.Name, o); err != nil {
			return err
		}
	}
	if len(names) == 0 {
		return errorAt("observations", "there are none")
	}
	return distinct("observations", names)
}

func (p *Policy) compileGroup(field string, o *Observation) error {
	if len(o.Terms) == 0 {
		return errorAt(field, "there are no terms")
	}
	g := group{Observation: o, start: p.width}
	var slots []Slot
	for i := range o.Terms {
		termField := fmt.Sprintf("%s.terms[%d]", field, i)
		t, err := p.compileTerm(termField, &o.Terms[i])
		if err != nil {
			return err
		}
		ages, err := o.History.ages(termField, t.Frames)
		if err != nil {
			return err
		}
		t.at = g.frame
		g.frame += t.len
		g.depth = max(g.depth, slices.Max(ages)+1)
		if int64(p.width)+int64(g.frame)*int64(max(g.depth, len(ages))) > maxValues {
			return errorAt(field, "the observations and their history hold over %d values, which is the limit",
				maxValues)
		}
		g.terms = append(g.terms, t)
		for _, age := range ages {
			slots = append(slots, Slot{Observation: len(p.groups), Term: i, Age: age, Len: t.len})
		}
	}
	if !o.History.ByTerm {
		slices.SortStableFunc(slots, func(a, b Slot) int { return o.History.rank(a.Age) - o.History.rank(b.Age) })
	}
	for _, s := range slots {
		s.Start = p.width
		p.width += s.Len
		p.slots = append(p.slots, s)
		g.addMove(move{s.Age, g.terms[s.Term].at, s.Start, s.Len})
	}
	g.len = p.width - g.start
	p.groups = append(p.groups, g)
	return o.Clip.validate(field + ".clip")
}

// addMove joins a move to the last one where it can.
func (g *group) addMove(m move) {
	if n := len(g.moves); n > 0 {
		if last := &g.moves[n-1]; last.age == m.age && last.from+last.len == m.from {
			last.len += m.len
			return
		}
	}
	g.moves = append(g.moves, m)
}

// ages lists a term's frames in the order of the observation.
func (h *History) ages(field string, termFrames int) ([]int, error) {
	if len(h.Ages) > 0 {
		sorted := slices.Compact(slices.Sorted(slices.Values(h.Ages)))
		inRange := sorted[0] >= 0 && sorted[len(sorted)-1] < maxFrames
		if termFrames != 0 || h.Frames != 0 || len(sorted) != len(h.Ages) || !inRange {
			return nil, errorAt(field, "history ages must differ, lie from 0 to %d, and come without `frames`",
				maxFrames-1)
		}
		return h.Ages, nil
	}
	frames := h.Frames
	if termFrames != 0 {
		frames = termFrames
	}
	if frames < 0 || frames > maxFrames {
		return nil, errorAt(field, "the history has %d frames, expected 1 to %d", frames, maxFrames)
	}
	ages := make([]int, max(frames, 1))
	for i := range ages {
		ages[i] = i
	}
	if !h.NewestFirst {
		slices.Reverse(ages)
	}
	return ages, nil
}

// rank orders frames.
func (h *History) rank(age int) int {
	switch {
	case len(h.Ages) > 0:
		return slices.Index(h.Ages, age)
	case h.NewestFirst:
		return age
	}
	return -age
}

// Observe builds the observations from r and the past.
func (p *Pipeline) Observe(r *Readings) {
	// A copy, since a pointer that is passed to a row's function would move the caller's Readings to the heap.
	p.now = *r
	for i := range p.policy.groups {
		g, ring := &p.policy.groups[i], p.rings[i]
		// The new frame replaces one that has aged out, so a tick that is never committed leaves no trace.
		head := p.head(g)
		frame := ring[head*g.frame:][:g.frame]
		for j := range g.terms {
			t := &g.terms[j]
			values := frame[t.at:][:t.len]
			t.row.read(p, t, values)
			t.shape(values, g.Clip)
		}
		if p.commits == 0 {
			g.fillPast(ring)
		}
		for _, m := range g.moves {
			row := head - m.age
			if row < 0 {
				row += g.depth
			}
			copy(p.observation[m.to:][:m.len], ring[row*g.frame+m.from:])
		}
	}
}

// head is the row of a group's ring that this tick's frame goes in.
func (p *Pipeline) head(g *group) int { return int(p.commits % int64(g.depth)) }

// fillPast makes up the frames before the first. That one is at the start of the ring, and the rest holds zeros.
func (g *group) fillPast(ring []float32) {
	for at := g.frame; at < len(ring); at += g.frame {
		if g.History.FillFirst {
			copy(ring[at:], ring[:g.frame])
		}
		for i := range g.terms {
			copy(ring[at+g.terms[i].at:], g.terms[i].fill)
		}
	}
}
