package torchscript

import (
	"bytes"
	"flag"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/model"
)

var samples = flag.String("samples", "testdata", "a folder from examples/export/test_samples.py; it gets ONNX files")

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func convert(file []byte, width int) (*Model, error) {
	m, err := Read(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	return m.Convert(Options{Width: width})
}

func load(converted *Model) (*model.Model, error) {
	return model.LoadFS(fstest.MapFS{"policy.onnx": {Data: converted.ONNX}}, "policy.onnx")
}

func refused(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}

// ticks runs a model from a reset, with its state carried over, and returns all of one output.
func ticks(t *testing.T, converted *Model, obs []float32) (actions []float32) {
	t.Helper()
	m := must(load(converted))(t)
	if len(m.Warnings()) > 0 {
		t.Errorf("the engine warns: %q", m.Warnings())
	}
	s, outputs := m.NewSession(), map[string]int{}
	for i, port := range m.Outputs() {
		outputs[port.Name] = i
	}
	for len(obs) > 0 {
		obs = obs[copy(s.Input(0), obs):]
		s.Run()
		actions = append(actions, s.Output(outputs["actions"])...)
		for i, port := range m.Inputs()[1:] {
			copy(s.Input(i+1), s.Output(outputs[strings.TrimSuffix(port.Name, "_in")+"_out"]))
		}
	}
	return actions
}

// agree compares tick by tick, relative to the largest value of each, and returns the worst error.
func agree(t *testing.T, got []float32, want npz.Array, tolerance float64) (worst float64) {
	t.Helper()
	if len(got) != len(want.Data) || len(got) == 0 {
		t.Fatalf("got %d values, want %v", len(got), want.Shape)
	}
	width := len(got) / want.Shape[0]
	for start := 0; start < len(got); start += width {
		largest := 1.0
		for _, v := range want.Data[start : start+width] {
			largest = max(largest, math.Abs(float64(v)))
		}
		for i := start; i < start+width; i++ {
			off := math.Abs(float64(got[i]-want.Data[i])) / largest
			if !(off <= tolerance) {
				t.Fatalf("tick %d, value %d: got %g, want %g", start/width, i-start, got[i], want.Data[i])
			}
			worst = max(worst, off)
		}
	}
	return worst
}

func recorded(t *testing.T, path string) (obs, actions npz.Array) {
	t.Helper()
	f := must(npz.Open(path))(t)
	defer f.Close()
	return must(f.Read("obs"))(t), must(f.Read("actions"))(t)
}

func TestSamplesAgreeWithPyTorch(t *testing.T) {
	refusals := map[string]string{"refused_random": "torch.randn_like", "refused_sort": "torch.sort"}
	files := must(filepath.Glob(filepath.Join(*samples, "*.pt")))(t)
	if len(files) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range files {
		t.Run(filepath.Base(path), func(t *testing.T) {
			name, _, _ := strings.Cut(filepath.Base(path), ".")
			file, stem := must(os.ReadFile(path))(t), strings.TrimSuffix(path, ".pt")
			converted, err := convert(file, 0)
			if refusals[name] != "" {
				refused(t, err, refusals[name], "export.py")
				return
			} else if err != nil {
				t.Fatal(err)
			}
			obs, actions := recorded(t, stem+".npz")
			width := len(obs.Data) / obs.Shape[0]
			if name == "ends" || name == "window" { // they fit many widths
				converted = must(convert(file, width))(t)
			}
			if converted.Width != width {
				t.Fatalf("found a width of %d, want %d", converted.Width, width)
			}
			t.Logf("off by %.1e", agree(t, ticks(t, converted, obs.Data), actions, 1e-5))
			if *samples != "testdata" {
				must(0, os.WriteFile(stem+".onnx", converted.ONNX, 0o600))(t)
			}
		})
	}
}

func TestPublishedPoliciesAgreeWithTheirRecords(t *testing.T) {
	files := must(filepath.Glob(filepath.Join(testenv.Shared(t, "published"), "*", "*.pt")))(t)
	if len(files) == 0 {
		t.Fatal("no published TorchScript")
	}
	for _, path := range files {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			converted := must(convert(must(os.ReadFile(path))(t), 0))(t)
			obs, actions := recorded(t, filepath.Join(filepath.Dir(path), "expected.npz"))
			t.Logf("off by %.1e", agree(t, ticks(t, converted, obs.Data), actions, 1e-4))
		})
	}
}
