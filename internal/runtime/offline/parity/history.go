package parity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
)

// stacking is a history setting, and how the trace bears it out.
type stacking struct {
	history policy.History
	layout  []policy.Slot
	first   *Mismatch
	terms   []int // those whose old frames do not repeat their own newer ones
}

// checkHistory tests an observation's old frames against the trace's own earlier rows, which needs
// no state columns. It returns the layout in which to find the newest frame, and the terms
// for which there is no telling where that is.
func (c *checker) checkHistory(o int) (layout []policy.Slot, lost []int) {
	configured := c.stack(o, c.spec.Observations[o].History, c.policy.Layout(), true)
	if configured.first == nil {
		return configured.layout, nil
	}
	cause := Cause{Kind: kindHistory, First: configured.first}
	defer func() { c.Causes = append(c.Causes, cause) }()
	for _, h := range alternatives(configured.history) {
		layout := c.layoutWith(o, h)
		if layout != nil && c.stack(o, h, layout, false).first == nil {
			cause.Message = fmt.Sprintf("history: training used `%s`, policy.yaml has `%s`",
				describe(h), describe(configured.history))
			return layout, nil
		}
	}
	if fills := c.givenPast(o, &configured); fills != nil {
		cause.Message = "history: training began with a past of its own; " + strings.Join(fills, ", and ")
		return configured.layout, nil
	}
	terms := c.spec.Observations[o].Terms
	if len(configured.terms) == 1 && len(terms) > 1 {
		name := string(terms[configured.terms[0]].Kind)
		cause.Term = &name
		cause.Message = name + ": its old frames are stacked differently from those of the other terms"
		return configured.layout, configured.terms
	}
	cause.Message = "history: the old frames do not repeat the trace's earlier rows in any stock layout; " +
		"are the terms in training's order, and has the trace one row for every tick?"
	return configured.layout, configured.terms
}

// givenPast tries the first row's old frames as the `fill` of the terms that differ, and words those if they fit.
func (c *checker) givenPast(o int, configured *stacking) (fills []string) {
	trial := *c
	trial.spec.Observations = slices.Clone(c.spec.Observations)
	terms := slices.Clone(c.spec.Observations[o].Terms)
	trial.spec.Observations[o].Terms = terms
	for _, k := range configured.terms {
		i := slices.IndexFunc(configured.layout, func(s policy.Slot) bool {
			return s.Observation == o && s.Term == k && s.Age > 0
		})
		terms[k].Fill = make([]float32, configured.layout[i].Len)
		c.theirs.obs.slot(configured.layout[i]).get(0, terms[k].Fill)
		all := make([]int, len(terms[k].Fill))
		fill := values(all, func(i, _ int) float64 { return float64(terms[k].Fill[i]) })
		fills = append(fills, fmt.Sprintf("give %s `fill: %s`", terms[k].Kind, fill))
	}
	// In a trace no longer than the history, any past would fit.
	deepest := slices.MaxFunc(configured.layout, func(a, b policy.Slot) int { return a.Age - b.Age })
	if c.Ticks <= deepest.Age || trial.stack(o, configured.history, configured.layout, false).first != nil {
		return nil
	}
	return fills
}

// flipsOfThree has a bit for each of three settings. It lists every way to change them, the fewest changes first.
var flipsOfThree = []int{0b001, 0b010, 0b100, 0b011, 0b101, 0b110, 0b111}

// alternatives are the other stock settings, the nearest first.
func alternatives(h policy.History) (out []policy.History) {
	for _, flips := range flipsOfThree {
		other := h
		other.FillFirst = h.FillFirst != (flips&1 != 0)
		other.ByTerm = h.ByTerm != (flips&4 != 0)
		if flips&2 != 0 {
			other.NewestFirst = !h.NewestFirst
			other.Ages = slices.Clone(h.Ages)
			slices.Reverse(other.Ages)
		}
		out = append(out, other)
	}
	return out
}

func describe(h policy.History) string {
	word := func(second bool, words ...string) string {
		if second {
			return words[1]
		}
		return words[0]
	}
	order := word(h.NewestFirst, "order: oldest_first", "order: newest_first")
	if h.Ages != nil {
		order = fmt.Sprint("ages: ", h.Ages)
	}
	return fmt.Sprintf("layout: %s, %s, fill: %s",
		word(h.ByTerm, "by_frame", "by_term"), order, word(h.FillFirst, "zeros", "first"))
}

func (c *checker) layoutWith(o int, h policy.History) []policy.Slot {
	spec := c.spec
	spec.Observations = slices.Clone(spec.Observations)
	spec.Observations[o].History = h
	files, _ := c.policy.Files()
	p, err := policy.New(spec, files)
	if err != nil {
		return nil
	}
	return p.Layout()
}

// stack judges one setting; only the configured one counts toward the result.
func (c *checker) stack(o int, h policy.History, layout []policy.Slot, counts bool) stacking {
	s := stacking{history: h, layout: layout}
	youngest := newest(layout, o)
	for _, slot := range layout {
		if slot.Observation != o || slot == youngest[slot.Term] {
			continue
		}
		source := c.theirs.obs.slot(youngest[slot.Term])
		lag := slot.Age - youngest[slot.Term].Age
		t := c.term(slot)
		want := newTable(slot.Len, c.Ticks)
		for i, column := range want {
			filled := min(lag, c.Ticks)
			var fill float32
			if h.FillFirst {
				fill = source[i][0]
			}
			copy(column, slices.Repeat([]float32{pick(t.Fill, i, fill)}, filled))
			copy(column[filled:], source[i])
		}
		b := &block{name: string(t.Kind), elements: c.spec.Elements(t), ours: want, theirs: c.theirs.obs.slot(slot)}
		if counts {
			c.measure(b.ours, b.theirs)
			c.markChecked(kindHistory)
		}
		first := c.first(b)
		if first != nil && (s.first == nil || first.Tick < s.first.Tick) {
			s.first = first
		}
		if first != nil && !slices.Contains(s.terms, slot.Term) {
			s.terms = append(s.terms, slot.Term)
		}
	}
	return s
}
