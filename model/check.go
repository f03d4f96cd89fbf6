package model

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/plan"
	"github.com/trotrt/trot/model/internal/prim"
)

// Range bounds an input. Min and Max each have one value for all its elements, or one for each.
type Range struct{ Min, Max []float32 }

// Ranges bounds inputs by name. One that is left out lies within ±100, as far as its type allows.
type Ranges map[string]Range

// defaultRange is far beyond what a scaled observation or a recurrent state reaches.
const defaultRange = 100

// Prove carries the ranges through the graph. It returns "" if that proves every output finite
// for all inputs within them, and otherwise names the first node that might not be. The proof
// allows for rounding. It is cautious, so a node in doubt may never fail: see [Model.FindFailure].
func (m *Model) Prove(ranges Ranges) (doubt string, err error) {
	inputs, err := m.intervals(ranges)
	if err != nil {
		return "", err
	}
	_, found := plan.Prove(m.plain, inputs)
	return found.Node, nil
}

// Failure is an input on which an output is NaN or Inf.
type Failure struct {
	Node   string      // as [Session.FirstNonFinite] names it
	Kind   string      // what sort of input it is, such as "an input of zeros"
	Inputs [][]float32 // in the order of [Model.Inputs]
}

// FindFailure tries inputs within the ranges, the most ordinary first, and returns nil if none
// fails. It takes up to a second or so, and gives the same answer each time.
func (m *Model) FindFailure(ranges Ranges) (*Failure, error) {
	inputs, err := m.intervals(ranges)
	if err != nil {
		return nil, err
	}
	_, doubt := plan.Prove(m.plain, inputs)
	if doubt.Node == "" {
		return nil, nil
	}
	return (*Failure)(plan.Search(m.plain, inputs, doubt)), nil
}

// intervals gives each value of each input its range.
func (m *Model) intervals(ranges Ranges) ([][]prim.Interval, error) {
	var names []string
	all := make([][]prim.Interval, len(m.inputs))
	for i, port := range m.inputs {
		names = append(names, port.Name)
		r, given := ranges[port.Name]
		if !given {
			r = usualRange(m.plain.Inputs[i].Type)
		}
		n := port.Len()
		if len(r.Min) != 1 && len(r.Min) != n || len(r.Max) != 1 && len(r.Max) != n {
			return nil, fmt.Errorf("the range of input %s has %d and %d values; expected 1 or %d",
				ir.Quote(port.Name), len(r.Min), len(r.Max), n)
		}
		all[i] = make([]prim.Interval, n)
		for k := range n {
			v := prim.Interval{Lo: r.Min[k%len(r.Min)], Hi: r.Max[k%len(r.Max)]}
			if !(v.Lo <= v.Hi) {
				return nil, fmt.Errorf("value %d of input %s has the empty range %v to %v",
					k, ir.Quote(port.Name), v.Lo, v.Hi)
			}
			all[i][k] = v.Clamp(prim.Interval{Lo: -math.MaxFloat32, Hi: math.MaxFloat32})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("the model has no input %s; its inputs are %s", ir.Quote(name), ir.QuoteAll(names))
		}
	}
	return all, nil
}

func usualRange(t ir.Type) Range {
	switch {
	case t == ir.Bool:
		return Range{[]float32{0}, []float32{1}}
	case t.IsFloat() || t.IsSigned():
		return Range{[]float32{-defaultRange}, []float32{defaultRange}}
	}
	return Range{[]float32{0}, []float32{defaultRange}}
}
