package main

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/npz"
)

// sumModel computes y = [x0+x2, x1+x2] + b.
const sumModel = "../../internal/runtime/golden/testdata/sum.onnx"

func TestInfer(t *testing.T) {
	dir := t.TempDir()
	in, out := filepath.Join(dir, "in.npz"), filepath.Join(dir, "out.npz")
	infer := func(b float32, flags ...string) outcome {
		if err := atomicfile.Write(in, true, func(w io.Writer) error {
			return npz.Write(w, npz.Array{Name: "x", Shape: []int{1, 1, 3}, Data: []float32{1, 2, 3}},
				npz.Array{Name: "b", Shape: []int{1, 2}, Data: []float32{b, b}})
		}); err != nil {
			t.Fatal(err)
		}
		return trot(append([]string{"infer", sumModel, "--inputs", in, "--outputs", out}, flags...)...)
	}
	infer(10).expect(t, exitOK, "y [1 1 2]")
	first, _ := os.ReadFile(out)
	infer(20).expect(t, exitUsage, "--force")
	trot("infer", sumModel, "--inputs", sumModel, "--outputs", out, "--force").expect(t, exitUsage, "not a .npz")
	if now, _ := os.ReadFile(out); !bytes.Equal(now, first) {
		t.Error("a refused command changed the file")
	}
	infer(float32(math.NaN()), "--force").expect(t, exitOK, `output "y" holds NaN in case 0`)
	infer(20, "--force").expect(t, exitOK)

	f, err := npz.Open(out)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if y, err := f.Read("y"); err != nil || !slices.Equal(y.Data, []float32{24, 25}) {
		t.Errorf("y is %v, %v", y, err)
	}
}
