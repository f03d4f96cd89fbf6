// Package golden runs the cases of an npz file through a model, and compares
// the outputs with those that the file holds. The file has an array for each
// input and output, named as in the graph, with a leading axis of cases.
package golden

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/model"
)

// Infer runs every case of the file at path. It returns an array for each output
// name, laid out in the same way. It reads only the arrays of the model's inputs.
func Infer(m *model.Model, path string) (outputs []npz.Array, err error) {
	f, err := npz.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return infer(m, f, path)
}

func infer(m *model.Model, f *npz.File, path string) ([]npz.Array, error) {
	inputs, cases, err := readInputs(m, f, path)
	if err != nil {
		return nil, err
	}
	s := m.NewSession()
	var outputs []npz.Array
	var sources [][]float32
	var total int64
	for i, port := range m.Outputs() {
		if slices.ContainsFunc(outputs, func(a npz.Array) bool { return a.Name == port.Name }) {
			continue
		}
		total += int64(cases) * int64(len(s.Output(i)))
		if total > npz.MaxValues {
			return nil, fmt.Errorf("%s: %d cases give over %d output values; split the file",
				path, cases, npz.MaxValues)
		}
		shape := append([]int{cases}, port.Shape...)
		data := make([]float32, cases*len(s.Output(i)))
		outputs = append(outputs, npz.Array{Name: port.Name, Shape: shape, Data: data})
		sources = append(sources, s.Output(i))
	}
	for c := range cases {
		for i, a := range inputs {
			copy(s.Input(i), caseOf(a, c))
		}
		s.Run()
		for i, a := range outputs {
			copy(caseOf(a, c), sources[i])
		}
	}
	return outputs, nil
}

func readInputs(m *model.Model, f *npz.File, path string) (inputs []npz.Array, cases int, err error) {
	cases = 1 // of a model with no inputs
	var problems []error
	for _, port := range m.Inputs() {
		a, err := readPort(f, path, port)
		switch {
		case err != nil:
			problems = append(problems, fmt.Errorf("input %q: %w", port.Name, err))
		case len(inputs) > 0 && a.Shape[0] != cases:
			return nil, 0, fmt.Errorf("%s: array %q has %d cases, but %q has %d",
				path, a.Name, a.Shape[0], inputs[0].Name, cases)
		default:
			inputs = append(inputs, a)
			cases = a.Shape[0]
		}
	}
	return inputs, cases, errors.Join(problems...)
}

// readPort reads a port's cases. Axes of length 1 may be left out or added, since that moves no value.
func readPort(f *npz.File, path string, port model.Port) (npz.Array, error) {
	a, err := f.Read(port.Name)
	switch {
	case err != nil:
		return a, err
	case len(a.Shape) == 0 || !slices.Equal(squeeze(a.Shape[1:]), squeeze(port.Shape)):
		return a, fmt.Errorf("%s: array %q has shape %v; expected an axis of cases and then the model's %v",
			path, a.Name, a.Shape, port.Shape)
	case a.Shape[0] == 0:
		return a, fmt.Errorf("%s: array %q has no cases", path, a.Name)
	}
	return a, nil
}

func squeeze(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}

func caseOf(a npz.Array, c int) []float32 {
	size := len(a.Data) / a.Shape[0]
	return a.Data[c*size:][:size]
}
