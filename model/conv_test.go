package model_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/onnxtest"
)

// TestImageSizedConvolutions has sizes that the stored cases are too small for: long lines of tiles,
// and range analysis in its coarse form. Weights given at run time take another path, to compare with.
func TestImageSizedConvolutions(t *testing.T) {
	for _, c := range []struct{ channels, maps, groups int }{{3, 20, 1}, {16, 72, 1}, {24, 24, 24}, {12, 12, 12}, {10, 30, 10}, {16, 16, 4}, {2, 16, 2}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			const batch, height, width = 2, 41, 35
			g, shape := onnxtest.New(), []int{c.maps, c.channels / c.groups, 3, 3}
			image, weights := onnxtest.Random(1, batch*c.channels*height*width, 1), onnxtest.Random(2, c.maps*shape[1]*9, 1)
			for i := range image { // each channel has a range of its own
				image[i] += float32(10 * (i / (height * width) % c.channels))
			}
			x, form := g.Input("x", batch, c.channels, height, width), attrs{"group": c.groups, "pads": []int{1, 0, 2, 1}, "dilations": []int{2, 1}}
			g.Output("packed", g.Op("Relu", g.With("Conv", form, x, g.Floats(weights, shape...))))
			g.Output("unrolled", g.Op("Relu", g.With("Conv", form, x, g.Input("w", shape...))))
			s := runOn(build(t, g), image, weights)
			if !slices.EqualFunc(s.Output(0), s.Output(1), fmath.Same) {
				t.Error("the two paths differ")
			}
			if err := s.CheckBounds(0.1); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestDepthwiseKeepsNaNInItsChannel(t *testing.T) {
	g := onnxtest.New()
	g.Output("y", g.With("Conv", attrs{"group": 3}, g.Input("x", 1, 3, 2), g.Floats([]float32{1, 2, 3}, 3, 1, 1)))
	got := runOn(build(t, g), []float32{1, nan, 1, 2, 1, 2}).Output(0)
	if want := []float32{1, nan, 2, 4, 3, 6}; !slices.EqualFunc(got, want, fmath.Same) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChannelsLastImageIsNeverTransposed(t *testing.T) {
	g := onnxtest.New()
	planes := g.Op("Div", g.With("Transpose", attrs{"perm": []int{0, 3, 1, 2}}, g.Input("x", 1, 5, 5, 3)), g.Scalar(255))
	y := g.Op("Relu", g.Op("Conv", planes, g.Random(1, 8, 3, 2, 2)))
	g.Output("y", g.With("Transpose", attrs{"perm": []int{0, 2, 3, 1}}, y))
	if steps := build(t, g).Summary().Steps; steps != 2 {
		t.Errorf("%d steps, want only the division and the convolution", steps)
	}
}
