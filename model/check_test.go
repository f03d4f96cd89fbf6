package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

func TestFirstNonFiniteSeesThroughFusion(t *testing.T) {
	m := build(t, network(func(g *onnxtest.Graph, x string) string {
		x = g.Named("centre", "Sub", x, g.Floats([]float32{0, -3e38}, 2))
		x = g.Named("scale", "Div", x, g.Floats([]float32{0.5, 3e38}, 2))
		x = g.Named("product", "MatMul", x, g.Floats([]float32{4, 0}, 2, 1))
		return g.Named("activation", "Exp", g.Named("bias", "Add", x, g.Scalar(1)))
	}))
	if steps := m.Summary().Steps; steps != 2 {
		t.Errorf("%d steps, want the normaliser and the layer", steps)
	}
	for want, x := range map[string][]float32{
		"": {1, 0}, `input "x"`: {nan, 0}, `node "centre" (Sub)`: {0, 3e38}, `node "scale" (Div)`: {3e38, 0},
		`node "product" (MatMul)`: {1e38, 0}, `node "activation" (Exp)`: {50, 0},
	} {
		s := runOn(m, x)
		s.Output(0)[0] = 7
		if got := s.FirstNonFinite(); got != want || !slices.EqualFunc(s.Input(0), x, fmath.Same) {
			t.Errorf("on %v the blame is on %q, want %q", x, got, want)
		}
		expectOutput(t, s, 0, 7)
	}
}

func TestAMaskIsNoFault(t *testing.T) {
	m := build(t, network(func(g *onnxtest.Graph, x string) string {
		weights := g.Op("Softmax", g.Op("Add", x, g.Floats([]float32{0, -inf}, 2)))
		return g.Named("root", "Sqrt", g.Op("Add", weights, x))
	}))
	if got := runOn(m, []float32{-5, 0}).FirstNonFinite(); got != `node "root" (Sqrt)` {
		t.Errorf("the blame is on %s", got)
	}
	if doubt, err := m.Prove(model.Ranges{"x": {Min: []float32{0}, Max: []float32{9}}}); doubt != "" || err != nil {
		t.Errorf("doubt %q, error %v", doubt, err)
	}
}

func TestProofAndSearch(t *testing.T) {
	const proved, doubted, fails = "proved", "doubted", "fails"
	wide := func(g *onnxtest.Graph, scale float32) string {
		return g.Op("MatMul", g.Input("z", 1, 60), g.Random(scale, 60, 1))
	}
	for i, c := range []refusal{
		{proved, func(g *onnxtest.Graph, x string) string {
			return g.Op("Exp", g.Op("Clip", x, g.Scalar(-5), g.Scalar(2)))
		}},
		{proved, func(g *onnxtest.Graph, x string) string { return g.Op("Sqrt", g.Op("Mul", x, x)) }},
		{proved, func(g *onnxtest.Graph, x string) string {
			return g.Op("Sqrt", g.Op("Sub", g.Scalar(1), g.Op("Sigmoid", x)))
		}},
		{proved, func(g *onnxtest.Graph, x string) string { return g.Op("Tanh", g.Op("Exp", x)) }},
		{proved, func(g *onnxtest.Graph, x string) string { return g.Op("LogSoftmax", g.Op("Mul", x, g.Scalar(1e6))) }},
		{proved, func(g *onnxtest.Graph, x string) string { return g.Op("Exp", g.Op("LpNormalization", x)) }},
		{proved, func(g *onnxtest.Graph, x string) string {
			return g.Op("Exp", g.Op("LayerNormalization", x, g.Random(1, 2)))
		}},
		{doubted, func(g *onnxtest.Graph, x string) string { return g.Named("risk", "Sqrt", g.Op("Sub", x, x)) }},
		{fails, func(g *onnxtest.Graph, x string) string { return g.Named("risk", "Log", g.Op("Relu", x)) }},
		{fails, func(g *onnxtest.Graph, x string) string { return g.Named("risk", "Pow", x, g.Scalar(0.5)) }},
		{fails, func(g *onnxtest.Graph, x string) string { return g.Named("risk", "Div", x, g.Op("ReduceL2", x)) }},
		// Chance alone finds neither of these: one needs 60 signs right, and the other one exact value.
		{fails, func(g *onnxtest.Graph, _ string) string { return g.Named("risk", "Exp", wide(g, 0.035)) }},
		{fails, func(g *onnxtest.Graph, x string) string {
			return g.Named("risk", "Reciprocal", g.Op("Sub", x, g.Scalar(3.7)))
		}},
	} {
		m := build(t, network(c.body))
		doubt, _ := m.Prove(nil)
		failure, _ := m.FindFailure(nil)
		wrongVerdict := (doubt == "") != (c.phrase == proved) || (failure != nil) != (c.phrase == fails)
		if wrongVerdict || doubt != "" && !strings.Contains(doubt, "risk") {
			t.Errorf("case %d should be %s; doubt %q, failure %v", i, c.phrase, doubt, failure)
		} else if failure != nil && runOn(m, failure.Inputs...).FirstNonFinite() != doubt {
			t.Errorf("case %d does not fail on %v", i, failure)
		}
	}
}

func TestRanges(t *testing.T) {
	m := build(t, onnxtest.NaNAbove(1, 5, 2, 3))
	upTo := func(limits ...float32) model.Ranges { return model.Ranges{"obs": {Min: []float32{-9}, Max: limits}} }
	if doubt, err := m.Prove(upTo(9, 5)); doubt != "" || err != nil {
		t.Errorf("doubt %q, error %v", doubt, err)
	}
	if f, _ := m.FindFailure(upTo(5, 5.001)); f == nil || f.Node != `node "trap" (Sqrt)` || f.Inputs[0][1] > 5.001 {
		t.Errorf("failure %v", f)
	}
	for phrase, r := range map[string]model.Ranges{
		"expected 1 or 2": upTo(1, 2, 3),
		"empty range":     upTo(nan),
		`no input "x"`:    {"x": {}},
	} {
		_, err := m.FindFailure(r)
		expectError(t, err, phrase)
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []refusal{
		{"makes [2,2] from [1,2] and [2,1]", func(g *onnxtest.Graph, x string) string {
			return g.Op("Sub", x, g.Op("Transpose", x))
		}},
		{"integers beyond", func(g *onnxtest.Graph, _ string) string {
			return g.Op("Mul", g.Ints(5000), g.Ints(5001))
		}},
		{"", func(g *onnxtest.Graph, x string) string { return g.Op("Sub", x, g.Random(1, 3, 2)) }},
	} {
		got := strings.Join(build(t, network(c.body)).Warnings(), "\n")
		if !strings.Contains(got, c.phrase) || c.phrase == "" && got != "" {
			t.Errorf("warnings %q, want %q", got, c.phrase)
		}
	}
}

func TestAnyInputBitsAreSafe(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	eachCase(t, generatedCases, func(name string, c onnxCase) {
		m, s, err := c.run(c.file)
		if err != nil {
			t.Fatal(err)
		}
		for range 10 {
			var inputs [][]float32
			for i := range m.Inputs() {
				for k := range s.Input(i) {
					choices := []float32{nan, inf, -inf, 0, -1, math.Float32frombits(rng.Uint32())}
					s.Input(i)[k] = choices[min(5, rng.IntN(30))]
				}
				inputs = append(inputs, slices.Clone(s.Input(i)))
			}
			if err := s.CheckBounds(0); err != nil {
				t.Fatal(name, ": ", err)
			}
			for i, want := range inputs {
				if !slices.EqualFunc(s.Input(i), want, fmath.Same) {
					t.Fatalf("%s changed input %d", name, i)
				}
			}
		}
	})
}

func TestNaNIsPassedOn(t *testing.T) {
	for _, op := range []string{"Relu", "Sign", "Clip", "HardSigmoid", "ReduceMax", "ReduceMin", "ReduceL1",
		"Softmax", "ArgMax", "ArgMin", "Asin", "Acos", "Tan", "ReduceLogSumExp"} {
		m := build(t, network(func(g *onnxtest.Graph, x string) string { return g.Op(op, x) }))
		if s := runOn(m, []float32{nan, 1}); fmath.Finite(s.Output(0)[0]) {
			t.Errorf("%s hides NaN", op)
		}
	}
	choice := network(func(g *onnxtest.Graph, x string) string { return g.Op("OneHot", x, g.Ints(2), g.Ints(0, 1)) })
	got := runOn(build(t, choice), []float32{nan, 1}).Output(0)
	if !slices.EqualFunc(got, []float32{nan, nan, 0, 1}, fmath.Same) {
		t.Errorf("OneHot gives %v", got)
	}
}
