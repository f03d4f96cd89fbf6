package model_test

import (
	"math"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
	"github.com/trotrt/trot/model/internal/kernel"
)

const historyWidth, oldWidth = 120, 100

func marked(from, to int) [][]bool {
	known := make([]bool, historyWidth)
	for i := from; i < to; i++ {
		known[i] = true
	}
	return [][]bool{known}
}

// reading is a network whose first layer takes what front makes of the input.
func reading(width int, front func(g *onnxtest.Graph, x string) string) *model.Model {
	g := onnxtest.New()
	g.Output("y", g.Layers(front(g, g.Input("x", 1, historyWidth)), width, 333, 12))
	return must.Get(model.LoadFS(g.FS("m.onnx"), "m.onnx"))
}

func directly(_ *onnxtest.Graph, x string) string { return x }

func TestPrepareChangesNoBit(t *testing.T) {
	models := map[string]*model.Model{
		"plain": reading(historyWidth, directly),
		"normalised": reading(historyWidth, func(g *onnxtest.Graph, x string) string {
			return g.Op("Div", g.Op("Sub", x, g.Random(1, historyWidth)), g.Random(1, historyWidth))
		}),
		"with a latent": reading(historyWidth+2, func(g *onnxtest.Graph, x string) string {
			return g.With("Concat", onnxtest.Attrs{"axis": 1}, x, g.Layers(x, historyWidth, 48, 2))
		}),
		"hiding NaN": reading(historyWidth, func(g *onnxtest.Graph, x string) string {
			return g.Op("Where", g.Op("Greater", x, g.Scalar(0)), x, g.Scalar(0))
		}),
	}
	sameBits := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
	check := func(t *testing.T) {
		for name, m := range models {
			knowing, ok := m.Knowing(marked(0, oldWidth))
			if !ok {
				t.Fatalf("%s: nothing is done early", name)
			}
			plain, early := m.NewSession(), knowing.NewSession()
			for seed := range uint64(12) {
				x := onnxtest.Random(seed, historyWidth, 3)
				copy(early.Input(0), x[:oldWidth-int(seed%3)]) // two times in three, it is told wrongly
				if seed%4 != 0 {
					early.Prepare()
				}
				for _, s := range []*model.Session{plain, early} {
					copy(s.Input(0), x)
					s.Run()
				}
				if !slices.EqualFunc(early.Output(0), plain.Output(0), sameBits) {
					t.Errorf("%s, run %d: got %v, want %v", name, seed, early.Output(0), plain.Output(0))
				}
			}
		}
	}
	t.Run("vector", check)
	defer kernel.UsePortable()()
	t.Run("portable", check)
}

func TestRunGoesOnFromWhatWasPrepared(t *testing.T) {
	m, _ := reading(historyWidth, directly).Knowing(marked(0, oldWidth))
	s := m.NewSession()
	copy(s.Input(0), onnxtest.Random(1, oldWidth, 3)) // the rest is 0, and adds nothing
	s.Run()
	want := slices.Clone(s.Output(0))
	s.Prepare()
	m.WipeFirstLayer()
	s.Run()
	if !slices.Equal(s.Output(0), want) {
		t.Errorf("the old inputs were summed again: got %v, want %v", s.Output(0), want)
	}
}

func TestNothingIsPreparedWhereItWouldNotPay(t *testing.T) {
	plain := reading(historyWidth, directly)
	costly := reading(historyWidth+2, func(g *onnxtest.Graph, x string) string {
		latent := g.Layers(g.Op("Softmax", x), historyWidth, 200, 2)
		return g.With("Concat", onnxtest.Attrs{"axis": 1}, x, latent)
	})
	for name, c := range map[string]struct {
		m     *model.Model
		known [][]bool
	}{
		"nothing is known":           {plain, [][]bool{nil}},
		"the newest frame is first":  {plain, marked(historyWidth-oldWidth, historyWidth)},
		"little is known":            {plain, marked(0, 5)},
		"much would be done in vain": {costly, marked(0, oldWidth)},
	} {
		if _, ok := c.m.Knowing(c.known); ok {
			t.Errorf("%s, and yet it prepares", name)
		}
	}
}
