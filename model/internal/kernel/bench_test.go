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
	kinds := map[string]Kind{"Relu": Relu, "Elu": Elu, "Tanh": Tanh, "Swish": Swish, "Gelu": Gelu, "Mish": Mish}
	for name, kind := range kinds {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Activation{kind, 1, 1}.Apply(y, x)
			}
		})
	}
}

// BenchmarkSlide times 3 × 3 convolutions of a 24 × 32 image with 32 channels.
func BenchmarkSlide(b *testing.B) {
	const height, width, channels = 24, 32, 32
	for name, inputs := range map[string]int32{"full": channels, "depthwise": 1} {
		b.Run(name, func(b *testing.B) {
			at := Windows{Count: width - 2, Step: channels, Depthwise: inputs == 1}
			for line := range int32(height - 2) {
				at.Lines = append(at.Lines, line*width*channels)
			}
			for i := range 9 * inputs {
				at.Taps = append(at.Taps, (i/inputs/3*width+i/inputs%3)*channels+i%inputs)
			}
			rng, k := rand.New(rand.NewPCG(1, 2)), len(at.Taps)
			d := NewDense(Matrix{normal(rng, k*channels), k, channels, channels, 1}, nil, Activation{})
			x, y := normal(rng, height*width*channels), make([]float32, height*width*channels)
			for b.Loop() {
				d.Slide(y, channels, x, &at)
			}
		})
	}
}
