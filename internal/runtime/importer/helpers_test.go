package importer

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
)

var (
	simulatorOrder = []string{"l_hip", "r_hip", "l_knee", "r_knee"}
	biped          = robotOf("l_hip", "l_knee", "r_hip", "r_knee")
)

func robotOf(joints ...string) *config.Robot {
	r := &config.Robot{Source: "biped.yaml", OrderKnown: true}
	r.Name, r.Joints = "biped", each(joints, func(name string) hal.Joint { return hal.Joint{Name: name} })
	return r
}

// files is a training run, by path.
type files map[string]string

func onnx(widths ...int) string { return string(onnxtest.Dense(widths...).Bytes()) }

// sample is a file of testdata, with pairs of old and new text replaced.
func sample(t testing.TB, name string, edits ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	text := string(data)
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("%s has no %q", name, edits[i])
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return text
}

func deployRun(t testing.TB, edits ...string) files {
	return files{"params/deploy.yaml": sample(t, "deploy/deploy.yaml", edits...), "exported/policy.onnx": onnx(17, 4)}
}

func envRun(t testing.TB, edits ...string) files {
	return files{
		"params/env.yaml":      sample(t, "env/env.yaml", edits...),
		"exported/policy.onnx": onnx(24, 4),
		"model_100.pt":         "",
	}
}

func descriptorsRun(t testing.TB, edits ...string) files {
	return files{
		"io_descriptors/IO_descriptors.yaml": sample(t, "descriptors/walk_IO_descriptors.yaml", edits...),
		"exported/policy.onnx":               onnx(12, 4),
	}
}

func rlSarRun(t testing.TB, edits ...string) files {
	return files{
		"config.yaml":  sample(t, "rlsar/walker/config.yaml", edits...),
		"../base.yaml": sample(t, "rlsar/base.yaml"),
		"mine.onnx":    onnx(22, 4),
	}
}

func (f files) with(name, text string) files {
	f = maps.Clone(f)
	f[name] = text
	return f
}

func (f files) save(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func contents(t testing.TB, dir string) files {
	t.Helper()
	f := files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			f[name+"/"] = ""
		} else if err == nil {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			f[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// try imports the run's folder, or those of its files that o.Sources names.
func (f files) try(t testing.TB, o Options) (*Result, error) {
	t.Helper()
	dir := f.save(t)
	o.Sources = each(o.Sources, func(name string) string { return filepath.Join(dir, name) })
	if len(o.Sources) == 0 {
		o.Sources = []string{dir}
	}
	if o.Dir == "" {
		o.Dir = filepath.Join(t.TempDir(), "out")
	}
	return Import(o)
}

func (f files) must(t testing.TB, o Options) *Result {
	t.Helper()
	r, err := f.try(t, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// same compares as JSON, to which a nil and an empty list are alike.
func same(t testing.TB, what string, got, want any) {
	t.Helper()
	g, _ := json.Marshal(got)
	w, _ := json.Marshal(want)
	if string(g) != string(w) {
		t.Errorf("%s:\n got %s\nwant %s", what, g, w)
	}
}

func says(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func refused(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want %q", phrases)
	}
	says(t, err.Error(), phrases...)
}

func (r *Result) warned(t testing.TB, phrases ...string) {
	t.Helper()
	says(t, strings.Join(r.Warnings, "\n"), phrases...)
}

func (r *Result) yaml(t testing.TB) string { return contents(t, r.Dir)[config.PolicyFile] }
