package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func layers(sizes ...int) (all []*Dense) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i, out := range sizes[1:] {
		w := normal(rng, sizes[i]*out)
		Mul.ApplyScalar(w, w, 0.05)
		all = append(all, NewDense(Matrix{w, sizes[i], out, out, 1}, nil, Activation{Kind: Elu, Alpha: 1}))
	}
	return all
}

// BenchmarkNetwork times whole dense networks, and reading their weights.
func BenchmarkNetwork(b *testing.B) {
	for _, sizes := range [][]int{{45, 128, 128, 12}, {45, 512, 256, 128, 12}, {2100, 256, 128, 2}} {
		network := layers(sizes...)
		x := normal(rand.New(rand.NewPCG(3, 4)), sizes[0])
		var buffers [2][512]float32
		b.Run(fmt.Sprint(sizes, "/run"), func(b *testing.B) {
			for b.Loop() {
				in := x
				for i, d := range network {
					d.Apply(buffers[i%2][:], in)
					in = buffers[i%2][:]
				}
			}
		})
		b.Run(fmt.Sprint(sizes, "/read"), func(b *testing.B) {
			for b.Loop() {
				for _, d := range network {
					Read(d.Weights())
				}
			}
		})
	}
}

func BenchmarkRows(b *testing.B) {
	for _, s := range [][3]int{{400, 192, 16}, {16, 200, 200}, {16, 200, 10}, {3, 396, 32}} {
		rows, in, out := s[0], s[1], s[2]
		d, x, y := layers(in, out)[0], normal(rand.New(rand.NewPCG(3, 4)), rows*in), make([]float32, rows*out)
		b.Run(fmt.Sprint(s), func(b *testing.B) {
			for b.Loop() {
				d.ApplyRows(y, out, x, in, rows)
			}
			b.ReportMetric(float64(rows*in*out)*float64(b.N)/float64(b.Elapsed()), "FMA/ns")
		})
	}
}

func BenchmarkActivation(b *testing.B) {
	x, y := normal(rand.New(rand.NewPCG(3, 4)), 512), make([]float32, 512)
	for name, kind := range map[string]Kind{"Relu": Relu, "Elu": Elu, "Tanh": Tanh, "Swish": Swish, "Gelu": Gelu, "Mish": Mish} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Activation{kind, 1, 1}.Apply(y, x)
			}
		})
	}
}
