package model

import (
	"github.com/trotrt/trot/model/internal/prim"
)

// Normalizer finds the statistics that training baked into the model: an input from which a
// constant is first subtracted, and that is then divided or multiplied by another. Each slice has
// one value for each of the input's.
func (m *Model) Normalizer(input int) (mean, std []float32, ok bool) {
	centred, mean := m.findConstantStep(m.plain.Inputs[input].Span, asMean)
	if mean == nil {
		return nil, nil, false
	}
	_, std = m.findConstantStep(centred, asDeviation)
	if std == nil {
		return nil, nil, false
	}
	return mean, std, true
}

// A statistic says what a constant c stands for in op, if op is of the right kind. The constant is the second operand
// if xFirst, and otherwise the first.
type statistic func(op prim.Op, c float32, xFirst bool) (value float32, ok bool)

func asMean(op prim.Op, c float32, xFirst bool) (float32, bool) {
	if op == prim.Op(prim.Add) {
		return -c, true
	}
	return c, xFirst && op == prim.Op(prim.Sub)
}

func asDeviation(op prim.Op, c float32, xFirst bool) (float32, bool) {
	if op == prim.Op(prim.Mul) {
		return 1 / c, true
	}
	return c, xFirst && op == prim.Op(prim.Div)
}

// findConstantStep finds a step that combines x with a constant in a way that read accepts.
// It returns the step's result, and what read makes of each of the constant's values.
func (m *Model) findConstantStep(x prim.Span, read statistic) (prim.Span, []float32) {
	for _, s := range m.plain.Steps {
		if _, binary := s.Op.(*prim.Binary); !binary || s.Out.Len != x.Len {
			continue
		}
		for i, other := range []prim.Span{s.In[1], s.In[0]} {
			if _, ok := read(s.Op, 1, i == 0); !ok || s.In[i] != x || !other.Known() {
				continue
			}
			values := make([]float32, x.Len)
			for k := range values {
				values[k], _ = read(s.Op, other.Data()[k%other.Len], i == 0)
			}
			return s.Out.Whole(), values
		}
	}
	return prim.Span{}, nil
}
