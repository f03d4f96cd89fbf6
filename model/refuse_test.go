package model_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
)

var (
	nan = float32(math.NaN())
	inf = float32(math.Inf(1))
)

// network is a model whose output is what body makes of an input "x" of [1,2].
func network(body func(g *onnxtest.Graph, x string) string) *onnxtest.Graph {
	g := onnxtest.New()
	return g.Output("y", body(g, g.Input("x", 1, 2)))
}

type refusal struct {
	phrase string
	body   func(g *onnxtest.Graph, x string) string
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []refusal{
		{`tensor "w" has NaN at index 2, which is [1,0] of [2,2]`, func(g *onnxtest.Graph, x string) string {
			return g.Op("MatMul", x, g.Weights("w", []float32{0, 0, nan, 0}, 2, 2))
		}},
		{`tensor "w" has -Inf at index 1`, func(g *onnxtest.Graph, x string) string {
			return g.Op("MatMul", x, g.Op("Transpose", g.Weights("w", []float32{0, -inf, 0, 0}, 2, 2)))
		}},
		{`it comes from node "std" (Sqrt)`, func(g *onnxtest.Graph, x string) string {
			return g.Op("Div", x, g.Named("std", "Sqrt", g.Scalar(-1)))
		}},
		{`node "sum" (Add): cannot combine [1,2] with [3]`, func(g *onnxtest.Graph, x string) string {
			return g.Named("sum", "Add", x, g.Random(1, 3))
		}},
		{"takes 3 values and gets 2", func(g *onnxtest.Graph, x string) string {
			return g.Op("MatMul", x, g.Random(1, 3, 4))
		}},
		{"time axis", func(g *onnxtest.Graph, x string) string {
			return g.Op("GRU", x, g.Random(1, 1, 3, 2), g.Random(1, 1, 3, 1))
		}},
		{"cannot reshape the 2 values of [1,2] to [3,-1]", func(g *onnxtest.Graph, x string) string {
			return g.Op("Reshape", x, g.Ints(3, -1))
		}},
		{"index 2 is out of range", func(g *onnxtest.Graph, x string) string { return g.Op("Gather", x, g.Ints(2)) }},
		{`its input ("x") is not a constant`, func(g *onnxtest.Graph, x string) string { return g.Op("NonZero", x) }},
		{"DFT, first in node \"DFT_1\" (DFT)\n  Det", func(g *onnxtest.Graph, x string) string {
			return g.Op("Det", g.Op("DFT", x))
		}},
		{"cannot take 3 values along axis 1", func(g *onnxtest.Graph, x string) string {
			return g.Op("TopK", x, g.Ints(3))
		}},
		{"either scales or sizes", func(g *onnxtest.Graph, x string) string { return g.Op("Resize", x) }},
		{"cannot resize axis 1 of [1,2] to 0", func(g *onnxtest.Graph, x string) string {
			return g.Op("Resize", x, "", g.Floats([]float32{1, 0.4}, 2))
		}},
		{`its list of indices ("x") is not a constant`, func(g *onnxtest.Graph, x string) string {
			return g.Op("ScatterND", x, x, x)
		}},
		{"index 2 is out of range for axis 1", func(g *onnxtest.Graph, x string) string {
			return g.Op("GatherND", x, g.Ints(0, 2))
		}},
		{`equation "abc" does not fit its input of [1,2]`, func(g *onnxtest.Graph, x string) string {
			return g.With("Einsum", attrs{"equation": "abc"}, x)
		}},
		{"one that no input has", func(g *onnxtest.Graph, x string) string {
			return g.With("Einsum", attrs{"equation": "ab->c"}, x)
		}},
		{"into 3 groups", func(g *onnxtest.Graph, x string) string {
			return g.With("GroupNormalization", attrs{"num_groups": 3}, x, x, x)
		}},
		{"deterministic mean", func(g *onnxtest.Graph, x string) string {
			return g.Op("Add", x, g.Op("RandomNormalLike", x))
		}},
		{`not supported: "shift"`, func(g *onnxtest.Graph, x string) string {
			return g.With("Relu", attrs{"shift": 1}, x)
		}},
		{`"alpha" has the wrong type`, func(g *onnxtest.Graph, x string) string {
			return g.With("Elu", attrs{"alpha": "1"}, x)
		}},
		{`attribute "alpha" has no type`, func(g *onnxtest.Graph, x string) string {
			untyped := message{}.Text(1, "alpha").Float(2, 3)
			g.Graph = g.Graph.Bytes(1, onnxtest.Node("Elu", nil, []string{x}, "z").Bytes(5, untyped))
			return "z"
		}},
		{"has 2 inputs", func(g *onnxtest.Graph, x string) string { return g.Op("Relu", x, x) }},
		{`reads "ghost", which nothing makes`, func(g *onnxtest.Graph, x string) string {
			return g.Op("Add", x, "ghost")
		}},
		{`makes "x", which already exists`, func(g *onnxtest.Graph, x string) string {
			return g.Named("x", "Relu", x)
		}},
		{"a cycle", func(g *onnxtest.Graph, x string) string { return g.Named("loop", "Add", x, "loop") }},
		{"holds 1 values", func(g *onnxtest.Graph, _ string) string {
			return g.Initializer("w", onnxtest.Tensor(1, 2).Float(4, 1))
		}},
		{"opset 27 is not supported", func(g *onnxtest.Graph, x string) string { g.Opset = 27; return x }},
	} {
		_, err := loadBytes(network(c.body).Bytes())
		expectError(t, err, c.phrase)
	}
}

// function adds a local function of one input and output that calls op twice.
func function(g *onnxtest.Graph, name, op string) {
	first, second := onnxtest.Node(op, nil, []string{"a"}, "b"), onnxtest.Node(op, nil, []string{"b"}, "c")
	g.Model = g.Model.Bytes(25, message{}.Text(1, name).Text(4, "a").Text(5, "c").Bytes(7, first).Bytes(7, second))
}

func chain(g *onnxtest.Graph, x string, n int) string {
	for range n {
		x = g.Op("Relu", x)
	}
	return x
}

func TestLimitsComeBeforeAllocation(t *testing.T) {
	huge := func(g *onnxtest.Graph, shape ...int) string { return g.Op("ConstantOfShape", g.Ints(shape...)) }
	for _, c := range []refusal{
		{"20000 nodes", func(g *onnxtest.Graph, x string) string { return chain(g, x, 20_000) }},
		{"weights are over the size limit", func(g *onnxtest.Graph, _ string) string {
			g.Initializer("v", onnxtest.Tensor(1, 6000, 6000))
			return g.Initializer("w", onnxtest.Tensor(1, 6000, 6000))
		}},
		{"over the size limit of 256 MiB", func(g *onnxtest.Graph, _ string) string {
			return huge(g, 1<<20, 1<<20, 1<<24)
		}},
		{"over the size limit of 256 MiB", func(g *onnxtest.Graph, x string) string {
			return g.Op("Tile", x, g.Ints(1<<20, 1<<20))
		}},
		{"MiB of working memory", func(g *onnxtest.Graph, _ string) string {
			return g.Op("Add", huge(g, 7000, 7000), g.Input("z", 7000, 7000))
		}},
		{"size limit on what is computed at load", func(g *onnxtest.Graph, _ string) string {
			return g.Op("Range", g.Scalar(0), g.Scalar(1<<24), g.Scalar(1))
		}},
		{"limit of 200000 steps", func(g *onnxtest.Graph, _ string) string {
			return g.Op("RNN", g.Input("z", 1<<20, 1, 1), g.Random(1, 1, 1, 1), g.Random(1, 1, 1, 1))
		}},
		{"16 axes", func(g *onnxtest.Graph, _ string) string { return g.Input("z", slices.Repeat([]int{1}, 17)...) }},
		{"calls itself", func(g *onnxtest.Graph, x string) string { function(g, "F", "F"); return g.Op("F", x) }},
		{"20000 nodes", func(g *onnxtest.Graph, x string) string { // each function doubles the one before
			for i := range 30 {
				function(g, fmt.Sprint("F", i+1), fmt.Sprint("F", i))
			}
			return g.Op("F30", x)
		}},
	} {
		file := network(c.body).Bytes()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := loadBytes(file)
		runtime.ReadMemStats(&after)
		expectError(t, err, c.phrase)
		if after.TotalAlloc-before.TotalAlloc > 32<<20 {
			t.Errorf("%s: allocated %d MiB first", c.phrase, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

func TestLoadGrowsLinearly(t *testing.T) {
	bytes := func(nodes int) float64 {
		g := network(func(g *onnxtest.Graph, x string) string { return chain(g, x, nodes) })
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expectOutput(t, runOn(build(t, g), []float32{-1, 2}), 0, 0, 2)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if ratio := bytes(19_999) / bytes(2000); ratio > 15 {
		t.Errorf("ten times the nodes take %.1f times the memory", ratio)
	}
}
