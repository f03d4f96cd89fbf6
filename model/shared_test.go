package model_test

import (
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/golden"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/model"
	"github.com/trotrt/trot/model/internal/kernel"
)

var update = flag.Bool("update", false, "rewrite the digests; raise fmath.Version if an existing one changes")

func mustLoad(t testing.TB, path string, opts ...model.Option) *model.Model {
	t.Helper()
	m, err := model.Load(path, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// eachShared calls f for every reference model that has a golden file.
func eachShared(t *testing.T, f func(name, onnx, npz string)) {
	files, _ := filepath.Glob(testenv.Shared(t) + "/*/*/golden.npz")
	if len(files) == 0 {
		t.Fatal("no golden files")
	}
	for _, npz := range files {
		f(filepath.Base(filepath.Dir(npz)), filepath.Join(filepath.Dir(npz), "policy.onnx"), npz)
	}
}

func TestSharedModels(t *testing.T) {
	eachShared(t, func(name, onnx, npz string) {
		t.Run(name, func(t *testing.T) {
			m := mustLoad(t, onnx)
			report, err := golden.Compare(m, npz)
			if err != nil || !report.Match || len(report.Absent) > 0 {
				t.Fatalf("%v %+v", err, report)
			}
			if n := testing.AllocsPerRun(5, m.NewSession().Run); n != 0 {
				t.Errorf("%v allocations", n)
			}
			if doubt, err := m.Prove(nil); doubt != "" || err != nil || len(m.Warnings()) > 0 {
				t.Errorf("doubt %q, error %v, warnings %q", doubt, err, m.Warnings())
			}
		})
	})
}

func digest(outputs ...[]float32) string {
	var bits []byte
	for _, values := range outputs {
		for _, x := range values {
			if math.IsNaN(float64(x)) {
				x = math.Float32frombits(0x7fc00000)
			}
			bits = binary.LittleEndian.AppendUint32(bits, math.Float32bits(x))
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(bits))
}

// checkDigests holds the kernels in use, and the portable ones, to the lines of a file.
// CI does so on each architecture.
func checkDigests(t *testing.T, file string, lines func() []string) {
	if *update {
		if err := os.WriteFile(file, []byte(strings.Join(lines(), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		want[name] = hash
	}
	compare := func() {
		for _, line := range lines() {
			name, hash, _ := strings.Cut(line, " ")
			if known, ok := want[name]; !ok {
				t.Logf("%s has no digest yet; add it with -update", name)
			} else if hash != known {
				t.Errorf("%s: the bits of %s changed", model.Kernel(), name)
			}
		}
	}
	compare()
	if model.Kernel() != "portable" && !testing.Short() {
		defer kernel.UsePortable()()
		compare()
	}
}

func TestBitsOfEveryOperator(t *testing.T) {
	checkDigests(t, "testdata/cases.digest", func() (lines []string) {
		eachCase(t, generatedCases, func(name string, c onnxCase) {
			var outputs [][]float32
			for i := range c.inputs {
				c.inputs[i].roughen()
			}
			for first := range 3 { // folded, with weights, and with every input given at run time
				isConstant := func(i int, s sample) bool { return first < 2 && i >= first && s.finite() }
				m, s, err := c.run(c.withConstants(isConstant))
				if err != nil {
					t.Fatal(name, err)
				}
				for i := range m.Outputs() {
					outputs = append(outputs, s.Output(i))
				}
			}
			lines = append(lines, name+" "+digest(outputs...))
		})
		return lines
	})
}

// roughen fills the low bits of an input, so that every product of it has to be rounded.
func (s *sample) roughen() {
	if !slices.ContainsFunc(s.values, func(x float32) bool { return float64(x) != math.Trunc(float64(x)) }) {
		return // perhaps indices or lengths
	}
	for i := range s.values {
		s.values[i] *= 0.9137
	}
	s.encoded = onnxtest.Tensor(onnxtest.Float, s.shape...).Float(4, s.values...)
}

func TestBitsOfSharedModels(t *testing.T) {
	checkDigests(t, "testdata/shared.digest", func() (lines []string) {
		eachShared(t, func(name, onnx, npz string) {
			arrays, err := golden.Infer(mustLoad(t, onnx), npz)
			if err != nil {
				t.Fatal(err)
			}
			var outputs [][]float32
			for _, a := range arrays {
				outputs = append(outputs, a.Data)
			}
			lines = append(lines, name+" "+digest(outputs...))
		})
		return lines
	})
}

func BenchmarkLoad(b *testing.B) {
	path := testenv.Shared(b, "policies", "go2-isaaclab", "policy.onnx")
	for b.Loop() {
		mustLoad(b, path)
	}
}

func BenchmarkProve(b *testing.B) {
	m := mustLoad(b, testenv.Shared(b, "policies", "go2-isaaclab", "policy.onnx"))
	for b.Loop() {
		if _, err := m.Prove(nil); err != nil {
			b.Fatal(err)
		}
	}
}
