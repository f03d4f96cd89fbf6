package onnxtest

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Random is n values between -scale and scale, the same for a seed on every CPU.
func Random(seed uint64, n int, scale float32) []float32 {
	source := rand.NewPCG(seed, 1)
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(int32(source.Uint64())>>8) / (1 << 23) * scale
	}
	return values
}

// Random adds a constant of seeded values between -scale and scale.
func (g *Graph) Random(scale float32, shape ...int) string {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return g.Floats(Random(uint64(g.Count()), n, scale), shape...)
}

// Layers adds dense layers of the given widths, the first being that of x, with Elu between them.
// Their results are small, as a standing policy's are.
func (g *Graph) Layers(x string, widths ...int) string {
	for i, out := range widths[1:] {
		if i > 0 {
			x = g.Op("Elu", x)
		}
		x = g.With("Gemm", Attrs{"transB": 1}, x, g.Random(1/float32(widths[i]), out, widths[i]), g.Random(0.05, out))
	}
	return x
}

// Dense is a network from "obs" [1, widths[0]] to "actions" [1, the last width].
func Dense(widths ...int) *Graph {
	g := New()
	return g.Output("actions", g.Layers(g.Input("obs", 1, widths[0]), widths...))
}

// Recurrent is an LSTM policy from "obs" [1, obs], "h_in" and "c_in" [1, 1, hidden]
// to "actions" [1, actions], "h_out" and "c_out".
func Recurrent(obs, hidden, actions int) *Graph {
	g := New()
	x := g.Op("Unsqueeze", g.Input("obs", 1, obs), g.Ints(0))
	w := g.Random(0.1, 1, 4*hidden, obs)
	r := g.Random(0.1, 1, 4*hidden, hidden)
	bias := g.Random(0.1, 1, 8*hidden)
	inputs := []string{x, w, r, bias, "", g.Input("h_in", 1, 1, hidden), g.Input("c_in", 1, 1, hidden)}
	g.Node("memory", "LSTM", Attrs{"hidden_size": hidden}, inputs, "", "h_out", "c_out")
	g.Output("actions", g.Layers(g.Op("Squeeze", "h_out", g.Ints(0)), hidden, actions))
	return g.Output("h_out", "h_out").Output("c_out", "c_out")
}

// NaNAbove is like Dense, but its node "trap" makes every action NaN once obs[index] exceeds limit.
func NaNAbove(index int, limit float32, widths ...int) *Graph {
	g := New()
	obs := g.Input("obs", 1, widths[0])
	watched := g.With("Gather", Attrs{"axis": 1}, obs, g.Ints(index))
	trap := g.Named("trap", "Sqrt", g.Op("Sub", g.Scalar(limit), watched))
	return g.Output("actions", g.Op("Add", g.Layers(obs, widths...), g.Op("Mul", trap, g.Scalar(0))))
}

// Separable is a small image encoder of depthwise-separable blocks with HardSwish, from "depth"
// [1, 1, height, width] to "latent" [1, 32].
func Separable(height, width int) *Graph {
	g := New()
	x := g.Input("depth", 1, 1, height, width)
	channels := 1
	convolve := func(maps, side, stride, groups int) {
		form := Attrs{"group": groups, "strides": []int{stride, stride}, "pads": slices.Repeat([]int{side / 2}, 4)}
		weights := g.Random(3/float32(math.Sqrt(float64(channels/groups*side*side))), maps, channels/groups, side, side)
		x = g.Op("HardSwish", g.With("Conv", form, x, weights, g.Random(0.1, maps)))
		channels = maps
	}
	convolve(16, 3, 2, 1)
	for _, block := range []struct{ maps, stride int }{{32, 1}, {64, 2}, {64, 1}, {128, 2}} {
		convolve(channels, 3, block.stride, channels)
		convolve(block.maps, 1, 1, 1)
	}
	return g.Output("latent", g.Layers(g.Op("Flatten", g.Op("GlobalAveragePool", x)), channels, 32))
}
