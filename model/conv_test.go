package model_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

// TestImageSizedConvolutions has sizes that the stored cases are too small for: long lines of tiles,
// and range analysis in its coarse form. Weights given at run time take another path, to compare with.
func TestImageSizedConvolutions(t *testing.T) {
	for _, c := range []struct{ channels, maps, groups int }{
		{3, 20, 1}, {16, 72, 1}, {24, 24, 24}, {12, 12, 12}, {10, 30, 10}, {16, 16, 4}, {2, 16, 2},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			const batch, height, width = 2, 41, 35
			g, shape := onnxtest.New(), []int{c.maps, c.channels / c.groups, 3, 3}
			image := onnxtest.Random(1, batch*c.channels*height*width, 1)
			weights := onnxtest.Random(2, c.maps*shape[1]*9, 1)
			for i := range image { // each channel has a range of its own
				image[i] += float32(10 * (i / (height * width) % c.channels))
			}
			x := g.Input("x", batch, c.channels, height, width)
			form := attrs{"group": c.groups, "pads": []int{1, 0, 2, 1}, "dilations": []int{2, 1}}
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
	transposed := g.With("Transpose", attrs{"perm": []int{0, 3, 1, 2}}, g.Input("x", 1, 5, 5, 3))
	planes := g.Op("Div", transposed, g.Scalar(255))
	y := g.Op("Relu", g.Op("Conv", planes, g.Random(1, 8, 3, 2, 2)))
	g.Output("y", g.With("Transpose", attrs{"perm": []int{0, 2, 3, 1}}, y))
	if steps := build(t, g).Summary().Steps; steps != 2 {
		t.Errorf("%d steps, want only the division and the convolution", steps)
	}
}

// A convolution writes its results inside the next one's padding. The plain plan copies them there.
func TestPaddingBetweenConvolutionsIsNotCopied(t *testing.T) {
	for _, c := range []struct {
		side, groups, steps int
		activation          string
		pads                []int
		filler              float32
	}{
		{1, 1, 2, "HardSwish", []int{1, 1, 1, 1}, 0},
		{3, 48, 2, "Relu", []int{0, 2, 3, 0}, 0},
		{3, 2, 2, "Sigmoid", []int{2, 0, 1, 0}, 0},
		{2, 1, 2, "Identity", []int{0, 1, 0, 0}, 0},
		{1, 1, 3, "Elu", []int{1, 1, 1, 1}, 0.5}, // only zeros are written in place
	} {
		g, image := onnxtest.New(), onnxtest.Random(1, 2*9*11*48, 2)
		x := g.With("Transpose", attrs{"perm": []int{0, 3, 1, 2}}, g.Input("x", 2, 9, 11, 48))
		weights := g.Random(1, 48, 48/c.groups, c.side, c.side)
		x = g.Op(c.activation, g.With("Conv", attrs{"group": c.groups}, x, weights))
		if c.filler == 0 {
			x = g.With("Conv", attrs{"pads": c.pads, "group": 48}, x, g.Random(1, 48, 1, 3, 3))
			g.Output("y", g.With("Transpose", attrs{"perm": []int{0, 2, 3, 1}}, x))
		} else {
			x = g.With("Transpose", attrs{"perm": []int{0, 2, 3, 1}}, x)
			g.Output("y", g.Op("Neg", g.Op("Pad", x, g.Ints(0, 1, 1, 0, 0, 1, 1, 0), g.Scalar(c.filler))))
		}
		m := build(t, g)
		if steps := m.Summary().Steps; steps != c.steps {
			t.Errorf("%v: %d steps", c, steps)
		}
		s, plain := runOn(m, image), runOn(build(t, g, model.Plain()), image)
		if err := s.CheckBounds(0.1); err != nil {
			t.Errorf("%v: %v", c, err)
		}
		if !slices.EqualFunc(s.Output(0), plain.Output(0), fmath.Same) {
			t.Errorf("%v: the two plans differ", c)
		}
	}
}

// A convolution applies some activations in its registers, and one more to what it has stored.
func TestActivationsAfterAConvolution(t *testing.T) {
	for _, chain := range [][]string{
		{"HardSwish"}, {"HardSwish", "HardSwish"}, {"Relu", "HardSwish"}, {"HardSwish", "Relu"}, {"Tanh", "HardSwish"},
	} {
		g, image := onnxtest.New(), onnxtest.Random(1, 3*7*9, 2)
		x := g.Op("Conv", g.Input("x", 1, 3, 7, 9), g.Random(1, 40, 3, 2, 2))
		for _, activation := range chain {
			x = g.Op(activation, x)
		}
		g.Output("y", x)
		s, plain := runOn(build(t, g), image), runOn(build(t, g, model.Plain()), image)
		if err := s.CheckBounds(1); err != nil {
			t.Errorf("%v: %v", chain, err)
		}
		if !slices.EqualFunc(s.Output(0), plain.Output(0), fmath.Same) {
			t.Errorf("%v: the two plans differ", chain)
		}
	}
}

func TestBitsOfASeparableEncoder(t *testing.T) {
	checkDigests(t, "testdata/separable.digest", func() []string {
		s := runOn(build(t, onnxtest.Separable(29, 44)), onnxtest.Random(1, 29*44, 3))
		if n := testing.AllocsPerRun(5, s.Run); n != 0 { // which also runs it on memory that is no longer zero
			t.Errorf("%v allocations", n)
		}
		return []string{"separable " + digest(s.Output(0))}
	})
}

func TestHardSwishIsOnePass(t *testing.T) {
	g := onnxtest.New()
	g.Output("y", g.Op("HardSwish", g.Input("x", 4)))
	m := build(t, g)
	got, want := runOn(m, []float32{-1.5, 0, 1.5, 4}).Output(0), []float32{-0.375, 0, 1.125, 4}
	if steps := m.Summary().Steps; steps != 1 || !slices.Equal(got, want) {
		t.Errorf("%d steps give %v; want one that gives %v", steps, got, want)
	}
}
