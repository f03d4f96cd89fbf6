package model_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

// FuzzLoad asks more than that nothing panics: whatever loads must run, give the same bits on
// both paths, and stay within the bounds that range analysis claims.
func FuzzLoad(f *testing.F) {
	eachCase(f, generatedCases, func(_ string, c onnxCase) {
		if len(c.file) < 4000 {
			f.Add(c.file)
			f.Add(c.withConstants(func(i int, _ sample) bool { return i > 0 }))
		}
	})
	f.Add(externalModel("weights.bin", "offset", "4", "length", "8").Bytes())
	f.Add(sparseModel(onnxtest.Tensor(onnxtest.Int64, 2).Int(7, 1, 5)).Bytes())
	f.Fuzz(func(t *testing.T, file []byte) {
		fsys := fstest.MapFS{"m.onnx": {Data: file}, "weights.bin": {Data: make([]byte, 64)}}
		m, err := model.LoadFS(fsys, "m.onnx")
		if err != nil || m.Cost() > 1e6 || m.Summary().SessionBytes > 1e6 {
			return
		}
		unoptimised, err := model.LoadFS(fsys, "m.onnx", model.Plain())
		if err != nil {
			t.Fatal(err)
		}
		fast, plain := m.NewSession(), unoptimised.NewSession()
		for i, port := range m.Inputs() {
			copy(fast.Input(i), onnxtest.Random(uint64(len(file)+i), port.Len(), 3))
			copy(plain.Input(i), fast.Input(i))
			m.Normalizer(i)
		}
		if err := fast.CheckBounds(0.5); err != nil {
			t.Fatal(err)
		}
		plain.Run()
		for i := range m.Outputs() {
			if !slices.EqualFunc(fast.Output(i), plain.Output(i), fmath.Same) {
				t.Fatalf("output %d differs between the optimised and the plain path", i)
			}
		}
	})
}
