package model

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model/internal/decode"
	"github.com/trotrt/trot/model/internal/plan"
	"github.com/trotrt/trot/model/internal/prim"
)

// Plain loads a model without the optimiser.
func Plain() Option { return func(o *options) { o.plain = true } }

// Cost is the work of one run, in multiply-adds.
func (m *Model) Cost() int64 { return m.plain.Cost() }

// CheckBounds runs the session, and reports an output that lies outside what range analysis gives
// for inputs within margin of the session's.
func (s *Session) CheckBounds(margin float32) error {
	s.Run()
	inputs := make([][]prim.Interval, len(s.inputs))
	for i, values := range s.inputs {
		for _, x := range values {
			inputs[i] = append(inputs[i], prim.Interval{Lo: x - margin, Hi: x + margin/3})
		}
	}
	for _, p := range []*plan.Plan{s.model.plain, s.model.fast} {
		bounds, _ := plan.Prove(p, inputs)
		for i, values := range s.outputs {
			for k, x := range values {
				if b := bounds[i][k]; !b.MayBeNaN() && !b.Has(x) {
					return fmt.Errorf("value %d of output %d is %v, outside its bound %v", k, i, x, b)
				}
			}
		}
	}
	finite := prim.NonFinite(slices.Concat(s.outputs...)) < 0
	if node := s.FirstNonFinite(); finite != (node == "") {
		return fmt.Errorf("outputs finite: %v, but the blame is on %q", finite, node)
	}
	return nil
}

// ReadTensor decodes a TensorProto, which unlike a weight may hold NaN.
func ReadTensor(encoded []byte) (shape []int, values []float32, err error) {
	g := onnxtest.New()
	g.Output("t", g.Initializer("t", slices.Clone(encoded)))
	graph, err := decode.File(g.FS("t.onnx"), "t.onnx", nil)
	if err != nil {
		return nil, nil, err
	}
	t := graph.Constants[graph.Outputs[0].ID]
	return t.Shape, t.Data, nil
}

// PackedBytes is the memory of the weights that a run reads.
func (m *Model) PackedBytes() (n int64) {
	for _, w := range m.weights {
		n += 4 * int64(len(w))
	}
	return n
}

// WipeFirstLayer zeroes that layer's packed weights and biases.
func (m *Model) WipeFirstLayer() { clear(m.weights[0]) }
