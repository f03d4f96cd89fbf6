package rehearse

import (
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

func TestSlicesGoRoundAllTheWeights(t *testing.T) {
	// With its biases, a layer of 128 by 128 is just over two slices of 32 KB. One of 4 by 4 is part of one.
	large := must.Get(model.LoadFS(onnxtest.Dense(128, 128, 128).FS("m.onnx"), "m.onnx"))
	small := must.Get(model.LoadFS(onnxtest.Dense(4, 4).FS("m.onnx"), "m.onnx"))
	w := NewWeights(large, small)
	for round := range 2 {
		for i, want := range []int{6, 1} {
			read := 0
			for w.ReadSlice(); w.model == i; w.ReadSlice() {
				read++
			}
			if read != want {
				t.Fatalf("in round %d, model %d had %d slices, not %d", round, i, read, want)
			}
		}
	}
}
