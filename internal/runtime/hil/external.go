package hil

import (
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/yamlfile"
)

// supply is a program that gives an external term the same values again and again.
type supply struct {
	input             int // among the policy's
	values            []float32
	at, length, every time.Duration
}

func (s *Scenario) inputs() []perception.Input {
	spec := s.policy.Spec()
	return perception.InputsOf(&spec)
}

// readInput finds the external term that n names. It is -1 if there is none.
func (s *Scenario) readInput(n *yamlfile.Node) int {
	var names []string
	for _, in := range s.inputs() {
		names = append(names, in.Name)
	}
	if names == nil {
		n.Fail("the policy has no external term")
		return -1
	}
	return n.Choice(names...)
}

func (s *Scenario) readSupply(n *yamlfile.Node, at time.Duration) {
	n.Keys("at_s", "external", "value", "every_s", "for_s")
	u := supply{
		input: s.readInput(n.Get("external")), at: at,
		length: n.Get("for_s").Seconds(time.Millisecond, maxDuration, forever),
		every:  n.Get("every_s").Seconds(time.Millisecond, maxDuration, 0),
	}
	if u.input < 0 {
		return
	}
	size := s.inputs()[u.input].Size
	value := n.Get("value").Required()
	if value.IsList() {
		for _, v := range value.Floats(size) {
			u.values = append(u.values, float32(v))
		}
	} else {
		u.values = slices.Repeat([]float32{float32(value.Float())}, size)
	}
	s.supplies = append(s.supplies, u)
}

// makesUpAScan reports whether the policy would see ground that is not there.
func (s *Scenario) makesUpAScan() bool {
	return slices.ContainsFunc(s.supplies, func(u supply) bool { return s.inputs()[u.input].IsScan() })
}

// supplier is the loop.Operator that plays a scenario's supplies. It is polled before the desk.
type supplier struct {
	*director
	due []time.Duration // on the clock, for each of the supplies
}

// Poll follows, for each term, the entry that began last. Those of time 0 also serve while the robot gets up.
func (s *supplier) Poll(in *control.Input) {
	var at time.Duration
	switch s.phase {
	case playing:
		at = s.timeOf(in.Time)
	case leaving:
		at = s.last.at
	}
	for input := range in.External {
		current := s.currentSupply(input, max(at, 0))
		if current < 0 {
			continue
		}
		if u := &s.supplies[current]; at < u.at+u.length && in.Time >= s.due[current] {
			// From the last one that was due, so that 30 Hz stays 30 Hz between ticks of 50.
			s.due[current] = max(s.due[current], in.Time-s.period) + u.every
			// Its name and size have been checked.
			_ = s.session.Desk.SetExternal(s.session.Inputs[input].Name, u.values)
		}
	}
}

// currentSupply is the index of the input's supply that began last by a time, or -1.
func (s *Scenario) currentSupply(input int, at time.Duration) int {
	current := -1
	for i, u := range s.supplies {
		if u.input == input && u.at <= at && (current < 0 || u.at >= s.supplies[current].at) {
			current = i
		}
	}
	return current
}

// lastExternal is what a tick last got of a term, and when that was made.
type lastExternal struct {
	values []float32
	at     time.Duration
	known  bool
}

// withhold keeps new values from the tick while a stale_external fault is on, whatever their source.
func (d *director) withhold(in *control.Input) {
	for i := range in.External {
		e, last := &in.External[i], &d.externals[i]
		stale := d.has(d.timeOf(in.Time), func(f *fault) bool {
			return f.kind == staleExternal && (f.input < 0 || f.input == i)
		})
		switch {
		case !stale:
			*last = lastExternal{values: append(last.values[:0], e.Values...), at: in.Time - e.Age, known: e.Age >= 0}
		case last.known:
			copy(e.Values, last.values)
			e.Age = in.Time - last.at
		default:
			e.Age = -1
		}
	}
}
