package model_test

import (
	"slices"
	"sync"
	"testing"

	"gorgonia.org/tensor"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

func TestOptions(t *testing.T) {
	g := onnxtest.New()
	x := g.Input("x", -1, 2)
	g.Output("sample", g.Op("RandomNormalLike", x)).Output("mean", g.Op("Neg", x)).Output("size", g.Op("Size", x))
	m := build(t, g, model.WithOutputs("size", "mean"), model.WithDim("batch", 2))
	s := runOn(m, []float32{1, 2, 3, 4})
	expectOutput(t, s, 0, 4)
	expectOutput(t, s, 1, -1, -2, -3, -4)
	m.Inputs()[0].Shape[0] = 9
	if !slices.Equal(m.Inputs()[0].Shape, []int{2, 2}) {
		t.Errorf("inputs are %v", m.Inputs())
	}
	for phrase, option := range map[string]model.Option{
		`its outputs are "sample", "mean", "size"`: model.WithOutputs("actions"),
		`they have "batch"`:                        model.WithDim("time", 2),
		"at least 1":                               model.WithDim("batch", 0),
	} {
		_, err := loadBytes(g.Bytes(), option)
		expectError(t, err, phrase)
	}
}

func TestSessionsAreIndependent(t *testing.T) {
	m := build(t, onnxtest.Recurrent(5, 8, 3))
	got := make([][]float32, 4)
	var group sync.WaitGroup
	for i := range got {
		group.Go(func() { got[i] = runOn(m, onnxtest.Random(uint64(i), 5, 1)).Output(0) })
	}
	group.Wait()
	s := m.NewSession()
	for i, want := range got {
		copy(s.Input(0), onnxtest.Random(uint64(i), 5, 1))
		s.Run()
		expectOutput(t, s, 0, want...)
	}
}

func TestWhatCostsNothing(t *testing.T) {
	m := build(t, network(func(g *onnxtest.Graph, x string) string {
		x = g.Op("Reshape", g.Op("Tanh", x), g.Op("Shape", g.Op("Transpose", x)))
		g.Node("split", "Split", attrs{"num_outputs": 2}, []string{x}, "a", "b")
		return g.Op("Flatten", g.Op("Dropout", g.With("Concat", attrs{"axis": 0}, "a", "b")))
	}))
	if steps := m.Summary().Steps; steps != 1 {
		t.Errorf("%d steps, want only the Tanh", steps)
	}
}

func TestNormalizer(t *testing.T) {
	for _, c := range []struct {
		centre, scale string
		mean, std     []float32
	}{
		{"Sub", "Div", []float32{1, 2}, []float32{4, 4}},
		{"Add", "Mul", []float32{-1, -2}, []float32{0.25, 0.25}},
		{"Mul", "Div", nil, nil},
		{"Sub", "Pow", nil, nil},
	} {
		mean, std, ok := build(t, network(func(g *onnxtest.Graph, x string) string {
			return g.Op(c.scale, g.Op(c.centre, x, g.Floats([]float32{1, 2}, 2)), g.Scalar(4))
		})).Normalizer(0)
		if ok != (c.mean != nil) || !slices.Equal(mean, c.mean) || !slices.Equal(std, c.std) {
			t.Errorf("%s then %s gives %v, %v, %v", c.centre, c.scale, mean, std, ok)
		}
	}
}

func TestRunTensors(t *testing.T) {
	g := onnxtest.New()
	y := g.Op("Add", g.Input("x", 2, 2), g.Input("shift"))
	s := build(t, g.Output("y", y).Output("top", g.With("ReduceMax", attrs{"keepdims": 0}, y))).NewSession()
	x := tensor.New(tensor.WithShape(2, 2), tensor.WithBacking([]int{1, 2, 3, 4}))
	shift := tensor.New(tensor.FromScalar(0.5))
	if err := x.T(); err != nil {
		t.Fatal(err)
	}
	out, err := s.RunTensors(x, shift)
	want := []float32{1.5, 3.5, 2.5, 4.5}
	if err != nil || !slices.Equal(out[0].Data().([]float32), want) || out[1].ScalarValue() != float32(4.5) {
		t.Fatal(out, err)
	}
	for phrase, inputs := range map[string][]tensor.Tensor{
		"takes 2 inputs and got 1":     {x},
		"is nil":                       {x, nil},
		`input "shift": the tensor is`: {x, x},
		"holds string":                 {x, tensor.New(tensor.FromScalar("a"))},
	} {
		_, err := s.RunTensors(inputs...)
		expectError(t, err, phrase)
	}
}
