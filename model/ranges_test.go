package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

func TestEachSideOfAWhereIsBoundedAlone(t *testing.T) {
	type side func(g *onnxtest.Graph, x string) string
	same := func(_ *onnxtest.Graph, x string) string { return x }
	one := func(g *onnxtest.Graph, _ string) string { return g.Scalar(1) }
	of := func(op string) side { return func(g *onnxtest.Graph, x string) string { return g.Op(op, x) } }
	times := func(factor float32) side {
		return func(g *onnxtest.Graph, x string) string { return g.Op("Mul", x, g.Scalar(factor)) }
	}
	spelled := func(g *onnxtest.Graph, x string) string { return g.Op("Log", g.Op("Add", g.Scalar(1), g.Op("Exp", x))) }
	for i, c := range []struct {
		tested  side
		compare string
		limit   float32
		yes, no side
		then    string
		proved  bool
	}{
		{same, "Greater", 20, same, of("Softplus"), "Sqrt", true},
		{same, "Less", 20, same, of("Softplus"), "Sqrt", false},
		{same, "LessOrEqual", 20, of("Softplus"), same, "Sqrt", true},
		{same, "Greater", -1, same, of("Softplus"), "Sqrt", false},
		{same, "Greater", 20, same, spelled, "Sqrt", true},
		{same, "Greater", 95, same, spelled, "Sqrt", false},
		{times(2), "Greater", 20, same, of("Softplus"), "Sqrt", true},
		{times(-2), "Greater", 20, same, of("Softplus"), "Sqrt", false},
		{same, "Greater", 0, same, one, "Log", true},
		{same, "GreaterOrEqual", 0, same, one, "Log", false},
		{same, "Less", 0, one, of("Sqrt"), "Abs", true},
	} {
		for _, swapped := range []bool{false, true} {
			m := build(t, network(func(g *onnxtest.Graph, x string) string {
				compare, a, b := c.compare, c.tested(g, x), g.Scalar(c.limit)
				if swapped {
					a, b = b, a
					compare = map[string]string{"Greater": "Less", "Less": "Greater",
						"GreaterOrEqual": "LessOrEqual", "LessOrEqual": "GreaterOrEqual"}[compare]
				}
				return g.Op(c.then, g.Op("Where", g.Op(compare, a, b), c.yes(g, x), c.no(g, x)))
			}))
			doubt, _ := m.Prove(nil)
			failure, _ := m.FindFailure(nil)
			if (doubt == "") != c.proved || (failure == nil) != c.proved {
				t.Errorf("case %d, swapped %v: doubt %q, failure %v", i, swapped, doubt, failure)
			}
			edge := c.limit / 2 // of the scaled cases
			expectTrueBounds(t, m, c.limit, math.Nextafter32(c.limit, inf), edge, math.Nextafter32(edge, inf))
			expectTrueBounds(t, m, 0, 3, nan, inf)
		}
	}
}

func expectTrueBounds(t *testing.T, m *model.Model, values ...float32) {
	t.Helper()
	for _, x := range values {
		for _, margin := range []float32{0, 1e-3, 0.5, 2.2, 2.4, 30} {
			if err := runOn(m, []float32{x, -x}).CheckBounds(margin); err != nil {
				t.Fatalf("at %v, margin %v: %v", x, margin, err)
			}
		}
	}
}

func TestTheBoundOfTanHoldsAtItsPoles(t *testing.T) {
	m := build(t, network(func(g *onnxtest.Graph, x string) string { return g.Op("Tan", x) }))
	const nearestToAPole = 16367173 * 0x1p72
	expectTrueBounds(t, m, math.Pi/2, math.Nextafter32(math.Pi/2, 0), 3*math.Pi/2, 1, 2, nearestToAPole, inf)
	if doubt, _ := m.Prove(nil); doubt != "" {
		t.Errorf("%s is doubted", doubt)
	}
	if steep := fmath.Abs(fmath.Tan(nearestToAPole)); steep < 6e8 || steep > 1e9 {
		t.Errorf("the steepest tangent is %g", steep)
	}
}

func TestProofsOfAnglesAndChoices(t *testing.T) {
	for i, c := range []struct {
		proved bool
		body   func(g *onnxtest.Graph, x string) string
	}{
		{true, func(g *onnxtest.Graph, x string) string {
			return g.Op("Asin", g.Op("Clip", x, g.Scalar(-1), g.Scalar(1)))
		}},
		{true, func(g *onnxtest.Graph, x string) string { return g.Op("Sqrt", g.Op("Acos", g.Op("Tanh", x))) }},
		{false, func(g *onnxtest.Graph, x string) string { return g.Op("Asin", x) }},
		{true, func(g *onnxtest.Graph, x string) string {
			return g.Op("ReduceLogSumExp", g.Op("Mul", x, g.Scalar(1e6)))
		}},
		{true, func(g *onnxtest.Graph, x string) string {
			return g.Op("Sqrt", g.Op("CumSum", g.Op("Abs", x), g.Ints(1)))
		}},
		{false, func(g *onnxtest.Graph, x string) string { return g.With("GatherElements", attrs{"axis": 1}, x, x) }},
		{false, func(g *onnxtest.Graph, x string) string { // of an empty set
			return g.Op("ReduceMax", g.Op("Slice", x, g.Ints(0), g.Ints(0)))
		}},
		{true, func(g *onnxtest.Graph, x string) string { // a sparse mixture of experts
			g.Node("top", "TopK", nil, []string{x, g.Ints(1)}, "scores", "experts")
			zeros := g.Floats([]float32{0, 0}, 1, 2)
			return g.With("ScatterElements", attrs{"axis": 1}, zeros, "experts", g.Op("Softmax", "scores"))
		}},
	} {
		m := build(t, network(c.body))
		doubt, _ := m.Prove(nil)
		failure, _ := m.FindFailure(nil)
		if (doubt == "") != c.proved || (failure == nil) != c.proved {
			t.Errorf("case %d: doubt %q, failure %v", i, doubt, failure)
		}
	}
}

func TestTopKAgreesWithASort(t *testing.T) {
	const n = 9
	rng := rand.New(rand.NewPCG(1, 1))
	for k := 1; k <= n; k++ {
		g := onnxtest.New()
		g.Node("top", "TopK", nil, []string{g.Input("x", n), g.Ints(k)}, "values", "indices")
		m := build(t, g.Output("indices", "indices").Output("values", "values"))
		x, order := make([]float32, n), make([]float32, n)
		for range 20 {
			for i := range x {
				x[i], order[i] = float32(rng.IntN(5)), float32(i)
			}
			slices.SortStableFunc(order, func(a, b float32) int { return int(x[int(b)] - x[int(a)]) })
			expectOutput(t, runOn(m, x), 0, order[:k]...)
		}
		x[n-1] = nan
		if s := runOn(m, x); slices.ContainsFunc(slices.Concat(s.Output(0), s.Output(1)), fmath.Finite) {
			t.Errorf("the top %d hide a NaN: %v", k, s.Output(1))
		}
	}
}

func TestLogSumExpOfInfinities(t *testing.T) {
	m := build(t, network(func(g *onnxtest.Graph, x string) string { return g.Op("ReduceLogSumExp", x) }))
	for _, c := range [][3]float32{{-inf, -inf, -inf}, {-inf, 2, 2}, {inf, 2, inf}} {
		expectOutput(t, runOn(m, c[:2]), 0, c[2])
	}
}
