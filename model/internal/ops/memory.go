package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/prim"
)

// memory is what tells whether an export has lost the state of a recurrent network.
type memory struct {
	states []*prim.Buffer // that any recurrent node starts from
	afresh []freshStart
}

// freshStart is a recurrent node that takes one time step from a fixed state.
type freshStart struct {
	node   string
	hidden *prim.Buffer // its result
}

// noteMemory is told of each pass of a recurrent node over its sequence.
func (c *call) noteMemory(steps int, initial []value, hidden value) {
	for _, state := range initial {
		c.memory.states = append(c.memory.states, state.Buf)
	}
	if steps == 1 && slices.ContainsFunc(initial, value.Known) {
		c.memory.afresh = append(c.memory.afresh, freshStart{c.subject(), hidden.Buf})
	}
}

// warnOfLostMemory spares a node whose result goes on into the state of another: a loop over a
// window of frames is exported as such a chain.
func (l *lowering) warnOfLostMemory(p prim.Program) {
	if len(l.memory.afresh) == 0 {
		return
	}
	computed, remembered := map[*prim.Buffer]bool{}, map[*prim.Buffer]bool{}
	for _, state := range l.memory.states {
		remembered[state] = true
	}
	for _, s := range slices.Backward(p.Steps) {
		computed[s.Out] = true
		for _, in := range s.In {
			remembered[in.Buf] = remembered[in.Buf] || remembered[s.Out]
		}
	}
	var last string // a node may have two passes
	for _, start := range l.memory.afresh {
		if computed[start.hidden] && !remembered[start.hidden] && start.node != last {
			last = start.node
			l.warn(start.node + " takes one time step from a constant state, so it forgets everything on each tick; " +
				"export it with its state as inputs and outputs, as examples/export/export.py does")
		}
	}
}
