package onnxwrite_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/onnxwrite"
	"github.com/trotrt/trot/model"
)

func TestAWrittenModelRuns(t *testing.T) {
	g := onnxwrite.New()
	weights, bias := g.Floats([]float32{1, 2, 3, -4, -5, -6}, 2, 3), g.Floats([]float32{10, 20}, 2)
	x := g.With("Gemm", onnxwrite.Attrs{"transB": 1}, g.Input("obs", 1, 3), weights, bias)
	g.Output("actions", g.Op("Relu", x), 1, 2)
	path := filepath.Join(t.TempDir(), "policy.onnx")
	if err := os.WriteFile(path, g.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := model.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	s := m.NewSession()
	copy(s.Input(0), []float32{1, 2, 3})
	s.Run()
	if got := s.Output(0); !slices.Equal(got, []float32{24, 0}) {
		t.Errorf("got %v, want [24 0]", got)
	}
}
