package model

import (
	"fmt"
	"reflect"
	"slices"

	"gorgonia.org/tensor"

	"github.com/trotrt/trot/model/internal/ir"
)

// RunTensors is [Session.Run] on gorgonia tensors, one for each input and of just its shape.
// They may hold floats, integers or booleans. The results are new tensors of float32.
func (s *Session) RunTensors(inputs ...tensor.Tensor) ([]tensor.Tensor, error) {
	if len(inputs) != len(s.inputs) {
		return nil, fmt.Errorf("the model takes %d inputs and got %d", len(s.inputs), len(inputs))
	}
	for i, port := range s.model.inputs {
		if err := fromTensor(s.inputs[i], port.Shape, inputs[i]); err != nil {
			return nil, fmt.Errorf("input %s: %w", ir.Quote(port.Name), err)
		}
	}
	s.Run()
	outputs := make([]tensor.Tensor, len(s.outputs))
	for i, port := range s.model.outputs {
		values := s.outputs[i]
		switch {
		case len(port.Shape) == 0:
			outputs[i] = tensor.New(tensor.FromScalar(values[0]))
		case len(values) == 0:
			return nil, fmt.Errorf("output %s is empty, which a gorgonia tensor cannot be", ir.Quote(port.Name))
		default:
			outputs[i] = tensor.New(tensor.WithShape(port.Shape...), tensor.WithBacking(slices.Clone(values)))
		}
	}
	return outputs, nil
}

// fromTensor reads by position, which is right for a view or a transposed tensor too.
func fromTensor(dst []float32, shape ir.Shape, t tensor.Tensor) (err error) {
	if t == nil {
		return fmt.Errorf("the tensor is nil; expected one of shape %v", shape)
	}
	if !slices.Equal(ir.Shape(t.Shape()), shape) {
		return fmt.Errorf("the tensor is %v; expected %v", ir.Shape(t.Shape()), shape)
	}
	for i := range dst {
		var element any
		if len(shape) == 0 {
			element = t.ScalarValue()
		} else if element, err = t.At(shape.Position(i)...); err != nil {
			return err
		}
		v := reflect.ValueOf(element)
		switch {
		case v.CanFloat():
			dst[i] = float32(v.Float())
		case v.CanInt():
			dst[i] = float32(v.Int())
		case v.CanUint():
			dst[i] = float32(v.Uint())
		case element == true:
			dst[i] = 1
		case element == false:
			dst[i] = 0
		default:
			return fmt.Errorf("the tensor holds %v; expected floats, integers or booleans", t.Dtype())
		}
	}
	return nil
}
