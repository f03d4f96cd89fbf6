package main

import (
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
)

func TestInspect(t *testing.T) {
	g := onnxtest.New().Metadata("note", "red\x1b[31m")
	x := g.Input("obs", -1, 4)
	path := g.Output("actions", g.Layers(x, 4, 8, 2)).Output("sample", g.Op("RandomNormalLike", x)).Write(t)
	trot("inspect", path).expect(t, exitUsage, "RandomNormalLike")
	trot("inspect", path, "--keep", "actions").
		expect(t, exitOK, "obs  float32 [1,4]", "1 Elu, 2 Gemm", `note = red\x1b[31m`)

	var r inspectReport
	trot("inspect", path, "--keep", "actions", "--dim", "batch=3", "--json").expect(t, exitOK).decode(t, &r)
	if !slices.Equal(r.Outputs[0].Shape, []int{3, 2}) || r.WeightBytes != 4*(5*8+9*2) || r.Steps != 2 {
		t.Errorf("%+v", r)
	}
}
