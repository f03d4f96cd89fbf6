package policy_test

import (
	"fmt"
	"testing/fstest"

	"github.com/trotrt/trot/internal/onnxtest"
)

// testModels are copyN.onnx, whose y is its N values of x, and sum2.onnx, whose next is x + sum.
func testModels() fstest.MapFS {
	g := onnxtest.New()
	files := g.Output("next", g.Op("Add", g.Input("x", 1, 2), g.Input("sum", 1, 1, 2))).FS("sum2.onnx")
	for _, n := range []int{2, 5, 12} {
		g := onnxtest.New()
		copied := g.Op("Identity", g.Input("x", 1, n))
		files[fmt.Sprintf("copy%d.onnx", n)] = &fstest.MapFile{Data: g.Output("y", copied).Bytes()}
	}
	return files
}
