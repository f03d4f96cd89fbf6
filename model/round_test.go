package model_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/golden"
	"github.com/trotrt/trot/model"
	"github.com/trotrt/trot/model/internal/kernel"
)

// roundedCopy saves the model with its weights rounded, and returns its path.
func roundedCopy(t testing.TB, path string) (string, []string) {
	t.Helper()
	files, warnings, err := model.RoundWeights(path)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, filepath.Base(path)), warnings
}

func TestOnlyWeightsInRangeAreRounded(t *testing.T) {
	const third, roundThird = float32(1.0 / 3), 0x1.554p-2
	product := func(g *onnxtest.Graph, x, w string) string { return g.Op("MatMul", x, w) }
	for name, c := range map[string]struct {
		value, want float32
		use         func(g *onnxtest.Graph, x, constant string) string
		warning     string
	}{
		"a weight": {third, roundThird, product, ""},
		"a rearranged weight": {third, roundThird, func(g *onnxtest.Graph, x, w string) string {
			return product(g, x, g.With("Concat", onnxtest.Attrs{"axis": 0}, g.Op("Transpose", w)))
		}, ""},
		"a list in a Constant": {third, roundThird, func(g *onnxtest.Graph, x, _ string) string {
			list := onnxtest.Tensor(onnxtest.Float, 1, 1).Float(4, third)
			return product(g, x, g.With("Constant", onnxtest.Attrs{"value": list}))
		}, ""},
		"a bias": {third, third, func(g *onnxtest.Graph, x, bias string) string {
			return g.Op("Gemm", x, g.Floats([]float32{0}, 1, 1), bias)
		}, ""},
		"a scale": {third, third, func(g *onnxtest.Graph, x, scale string) string {
			return g.Op("Mul", x, scale)
		}, ""},
		"too large": {-70001, -70001, product, "stays in float32: its largest weight is 7e+04"},
		"too small": {1e-7, 1e-7, product, "stays in float32: its largest weight is 1e-07"},
	} {
		g := onnxtest.New()
		g.Output("y", c.use(g, g.Input("x", 1, 1), g.Floats([]float32{c.value}, 1, 1)))
		path, warnings := roundedCopy(t, g.Write(t))
		s := mustLoad(t, path).NewSession()
		s.Input(0)[0] = 1
		s.Run()
		warned := strings.Join(warnings, "")
		got := s.Output(0)[0]
		if got != c.want || !strings.Contains(warned, c.warning) || c.warning == "" && warned != "" {
			t.Errorf("%s gives %v and warns %q; want %v and %q", name, got, warned, c.want, c.warning)
		}
	}
}

// The portable kernels keep every weight in 32 bits, so the digests also hold the two forms to the same bits.
func TestBitsOfRoundedModels(t *testing.T) {
	paths := map[string]string{}
	checkDigests(t, "testdata/rounded.digest", func() (lines []string) {
		eachShared(t, func(name, onnx, npz string) {
			// External data, an LSTM, and experts that are over the size from which arm64 uses 16 bits.
			if !slices.Contains([]string{"g1-dynamo-extdata", "b2w-lstm", "go2-moe-conv"}, name) {
				return
			}
			if paths[name] == "" {
				paths[name], _ = roundedCopy(t, onnx)
			}
			m := mustLoad(t, paths[name])
			arrays, err := golden.Infer(m, npz)
			if err != nil {
				t.Fatal(err)
			}
			if n := testing.AllocsPerRun(5, m.NewSession().Run); n != 0 {
				t.Errorf("%s: %v allocations", name, n)
			}
			whole := mustLoad(t, onnx).PackedBytes()
			if kernel.HalvesPay(whole) != (m.PackedBytes() < whole*6/10) {
				t.Errorf("%s takes %d bytes, and %d before rounding", name, m.PackedBytes(), whole)
			}
			lines = append(lines, name+" "+digest(arrays[0].Data))
		})
		return lines
	})
}

// Weights in 16 bits cannot slide, so those that a folded step has packed must be packed again.
func TestFoldedWeightsCanStillSlide(t *testing.T) {
	const channels = 128
	ones := func(n int) []float32 { return slices.Repeat([]float32{1}, n) }
	g := onnxtest.New()
	w := g.Floats(ones(channels*channels), channels, channels, 1)
	folded := g.Op("Conv", g.Floats(ones(channels), 1, channels, 1), w)
	g.Output("y", g.Op("Add", folded, g.Op("Conv", g.Input("x", 1, channels, 2), w)))
	got := runOn(build(t, g), ones(2*channels)).Output(0)
	if slices.Min(got) != 2*channels || slices.Max(got) != 2*channels {
		t.Errorf("got %v, want %d throughout", got, 2*channels)
	}
}
