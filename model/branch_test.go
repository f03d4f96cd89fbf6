package model_test

import (
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

// branch adds an If with one output. Each side builds a graph of its own, and returns its result.
func branch(g *onnxtest.Graph, name, condition string, yes, no func(*onnxtest.Graph) string) string {
	node := onnxtest.Node("If", nil, []string{condition}, name).Text(3, name)
	for i, side := range []func(*onnxtest.Graph) string{yes, no} {
		inner := onnxtest.New()
		result := side(inner)
		inner.Output(result, result)
		attribute := message{}.Text(1, []string{"then_branch", "else_branch"}[i]).Int(20, 5).Bytes(6, inner.Graph)
		node = node.Bytes(5, attribute)
	}
	g.Graph = g.Graph.Bytes(1, node)
	return name
}

func applying(op, x string) func(*onnxtest.Graph) string {
	return func(g *onnxtest.Graph) string { return g.Named("side", op, x) }
}

func batchIs(g *onnxtest.Graph, x string, n int) string {
	return g.Named("test", "Equal", g.With("Shape", attrs{"end": 1}, x), g.Ints(n))
}

// The side that is not taken could not be lowered: an axis of 2 cannot be squeezed.
func TestSqueezeOfADynamicBatch(t *testing.T) {
	g := onnxtest.New()
	x := g.Input("x", -1, 2)
	squeeze := func(g *onnxtest.Graph) string { return g.Named("side", "Squeeze", x, g.Ints(0)) }
	g.Output("y", branch(g, "choice", batchIs(g, x, 1), squeeze, applying("Neg", x)))

	one, two := build(t, g), build(t, g, model.WithDim("batch", 2))
	expectOutput(t, runOn(one, []float32{1, 2}), 0, 1, 2)
	expectOutput(t, runOn(two, []float32{1, 2, 3, 4}), 0, -1, -2, -3, -4)
	shape, used := one.Outputs()[0].Shape, one.Summary().Operators
	if !slices.Equal(shape, []int{2}) || used["Neg"] != 0 {
		t.Errorf("the output is %v, by %v", shape, used)
	}
}

func TestNestedBranches(t *testing.T) {
	g := onnxtest.New()
	x := g.Input("x", -1, 1)
	inner := func(g *onnxtest.Graph) string {
		return branch(g, "inner", batchIs(g, x, 2), applying("Abs", x), applying("Det", x))
	}
	// The condition comes later in the file than the If, and the inner one has the same name.
	g.Output("y", branch(g, "outer", "test", applying("Neg", x), inner))
	batchIs(g, x, 1)

	expectOutput(t, runOn(build(t, g), []float32{3}), 0, -3)
	expectOutput(t, runOn(build(t, g, model.WithDim("batch", 2)), []float32{3, -4}), 0, 3, 4)
	_, err := loadBytes(g.Bytes(), model.WithDim("batch", 3))
	expectError(t, err, "unsupported operators:\n  Det")
}

func TestBadBranchesAreNamed(t *testing.T) {
	var nest func(depth int) func(*onnxtest.Graph) string
	nest = func(depth int) func(*onnxtest.Graph) string {
		if depth == 0 {
			return applying("Neg", "x")
		}
		return func(g *onnxtest.Graph) string { return branch(g, "choice", "x", nest(depth-1), nest(0)) }
	}
	for _, c := range []refusal{
		{`node "choice" (If): its condition ("large") is not a constant`, func(g *onnxtest.Graph, x string) string {
			return branch(g, "choice", g.Named("large", "Greater", g.Op("ReduceMax", x), g.Scalar(1)), nest(0), nest(0))
		}},
		{"its condition is [2]", func(g *onnxtest.Graph, x string) string {
			return branch(g, "choice", g.Op("Shape", x), nest(0), nest(0))
		}},
		{"a cycle", func(g *onnxtest.Graph, _ string) string {
			return branch(g, "choice", "choice", nest(0), nest(0))
		}},
		{"lacks a then_branch", func(g *onnxtest.Graph, x string) string { return g.Op("If", x) }},
		{"32 nested branches", func(g *onnxtest.Graph, _ string) string { return nest(33)(g) }},
	} {
		_, err := loadBytes(network(c.body).Bytes())
		expectError(t, err, c.phrase)
	}
}
