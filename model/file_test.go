package model_test

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

type (
	message = onnxtest.Message
	attrs   = onnxtest.Attrs
)

func build(t testing.TB, g *onnxtest.Graph, opts ...model.Option) *model.Model {
	t.Helper()
	m, err := loadBytes(g.Bytes(), opts...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func runOn(m *model.Model, inputs ...[]float32) *model.Session {
	s := m.NewSession()
	for i, values := range inputs {
		copy(s.Input(i), values)
	}
	s.Run()
	return s
}

func expectOutput(t *testing.T, s *model.Session, i int, want ...float32) {
	t.Helper()
	if !slices.Equal(s.Output(i), want) {
		t.Errorf("output %d is %v, want %v", i, s.Output(i), want)
	}
}

func expectError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, p := range phrases {
		if err == nil || !strings.Contains(err.Error(), p) {
			t.Errorf("got error %v, want one with %q", err, p)
		}
	}
}

func constantModel(tensor message) *onnxtest.Graph {
	g := onnxtest.New()
	return g.Output("y", g.Initializer("w", tensor))
}

func raw(values any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func TestTensorEncodings(t *testing.T) {
	pair := func(elem int) message { return onnxtest.Tensor(elem, 2) }
	for name, c := range map[string]struct {
		tensor message
		want   [2]float32
	}{
		"floats":          {pair(1).Float(4, 1.5, -2), [2]float32{1.5, -2}},
		"packed floats":   {pair(1).Bytes(4, raw([]float32{1.5, -2})), [2]float32{1.5, -2}},
		"doubles":         {pair(11).Bytes(10, raw([]float64{1.5, -2})), [2]float32{1.5, -2}},
		"raw doubles":     {pair(11).Bytes(9, raw([]float64{1.5, -2})), [2]float32{1.5, -2}},
		"halves":          {pair(10).Int(5, 0x3e00, 0xc000), [2]float32{1.5, -2}},
		"raw halves":      {pair(10).Bytes(9, raw([]uint16{0x3e00, 0xc000})), [2]float32{1.5, -2}},
		"raw bfloat16":    {pair(16).Bytes(9, raw([]uint16{0x3fc0, 0xc000})), [2]float32{1.5, -2}},
		"raw booleans":    {pair(9).Bytes(9, []byte{1, 0}), [2]float32{1, 0}},
		"packed booleans": {pair(9).Bytes(5, []byte{0, 1}), [2]float32{0, 1}},
		"int8":            {pair(3).Int(5, -3, 4), [2]float32{-3, 4}},
		"raw uint8":       {pair(2).Bytes(9, []byte{253, 4}), [2]float32{253, 4}},
		"raw int16":       {pair(5).Bytes(9, raw([]int16{-300, 4})), [2]float32{-300, 4}},
		"raw int32":       {pair(6).Bytes(9, raw([]int32{-3, 4})), [2]float32{-3, 4}},
		"raw int64":       {pair(7).Bytes(9, raw([]int64{-3, math.MaxInt64})), [2]float32{-3, 1 << 63}},
		"uint64":          {pair(13).Int(11, 3, 4), [2]float32{3, 4}},
	} {
		t.Run(name, func(t *testing.T) { expectOutput(t, runOn(build(t, constantModel(c.tensor))), 0, c.want[:]...) })
	}
}

func sparseModel(indices message) *onnxtest.Graph {
	g := onnxtest.New()
	values := onnxtest.Tensor(onnxtest.Float, 2).Float(4, 7, 8).Text(8, "w")
	g.Graph = g.Graph.Bytes(15, message{}.Bytes(1, values).Bytes(2, indices).Int(3, 2, 3))
	return g.Output("y", "w")
}

func TestSparseTensors(t *testing.T) {
	for _, indices := range []message{onnxtest.Tensor(7, 2).Int(7, 1, 5), onnxtest.Tensor(7, 2, 2).Int(7, 0, 1, 1, 2)} {
		expectOutput(t, runOn(build(t, sparseModel(indices))), 0, 0, 7, 0, 0, 0, 8)
	}
	_, err := loadBytes(sparseModel(onnxtest.Tensor(7, 2).Int(7, 1, 6)).Bytes())
	expectError(t, err, "index 6")
}

// externalModel gives two floats from location; more is further keys and their values.
func externalModel(location string, more ...string) *onnxtest.Graph {
	tensor := onnxtest.Tensor(onnxtest.Float, 2).Int(14, 1)
	for pair := range slices.Chunk(append(more, "location", location), 2) {
		tensor = tensor.Bytes(13, message{}.Text(1, pair[0]).Text(2, pair[1]))
	}
	return constantModel(tensor)
}

func TestExternalData(t *testing.T) {
	data := &fstest.MapFile{Data: raw([]float32{1, 2, 3})}
	load := func(location string, more ...string) (*model.Model, error) {
		file := &fstest.MapFile{Data: externalModel(location, more...).Bytes()}
		return model.LoadFS(fstest.MapFS{"run/m.onnx": file, "run/data/w": data, "w": data}, "run/m.onnx")
	}
	for _, location := range []string{"data/w", "./data/w", `data\w`} {
		m, err := load(location, "offset", "4", "length", "8")
		if err != nil {
			t.Fatal(err)
		}
		expectOutput(t, runOn(m), 0, 2, 3)
		if !slices.Equal(m.Files(), []string{"m.onnx", "data/w"}) {
			t.Errorf("files are %q", m.Files())
		}
	}
	for phrase, args := range map[string][]string{
		`"../w", a path that leaves`:         {"../w"},
		`"data/../../w", a path that leaves`: {"data/../../w"},
		`"/w", a path that leaves`:           {"/w"},
		`"C:\\w", a path that leaves`:        {`C:\w`},
		"missing":                            {"w"},
		"is a folder":                        {"data"},
		"truncated":                          {"data/w", "offset", "8"},
		"holds 12 bytes":                     {"data/w", "length", "12"},
		`"-1" as an offset`:                  {"data/w", "offset", "-1"},
	} {
		_, err := load(args[0], args[1:]...)
		expectError(t, err, phrase)
	}
}

func TestLinksStayInsideTheFolder(t *testing.T) {
	path, outside := externalModel("w").Write(t), filepath.Join(t.TempDir(), "w")
	if err := os.WriteFile(outside, make([]byte, 8), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Join(filepath.Dir(path), "w")); err != nil {
		t.Skip(err)
	}
	_, err := model.Load(path)
	expectError(t, err, "inside the model's folder")
}

func TestOtherFilesAreNamed(t *testing.T) {
	for content, phrase := range map[string]string{
		"": "empty", "version https://git-lfs.github.com/spec/v1\n": "git lfs pull", "PK\x03\x04": "torch.onnx.export",
		"\x80\x02\x8a": "pickle", "<!DOCTYPE html>": "web page", "\x10\x00\x00\x00\x00\x00\x00\x00{": "safetensors",
		"rate_hz: 50\n": "not ONNX", "\x08\x07": "no graph",
	} {
		_, err := loadBytes([]byte(content))
		expectError(t, err, "m.onnx: ", phrase)
	}
	_, err := model.Load(t.TempDir())
	expectError(t, err, "is a folder")
	if _, err := model.Load(filepath.Join(t.TempDir(), "absent.onnx")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	file := onnxtest.Dense(3, 4, 2).Bytes()
	for n := range file {
		if _, err := loadBytes(file[:n]); err == nil {
			t.Fatalf("the first %d of %d bytes load", n, len(file))
		}
	}
}

func TestExportersQuirks(t *testing.T) {
	g := onnxtest.New().Metadata("joint_names", "a,b")
	g.Model = g.Model.Bytes(8, message{}.Text(1, "ai.onnx.ml").Int(2, 99))
	g.Input("unused", 4)
	g.Input("w", 2) // a weight that is listed as an input
	g.Initializer("labels", onnxtest.Tensor(8, 1).Text(6, "never read"))
	g.Node("second", "Mul", nil, []string{"sum", "sum"}, "y") // before the node that feeds it
	g.Node("first", "Add", nil, []string{g.Input("x", -1), g.Weights("w", []float32{1, 2}, 2)}, "sum")
	g.Node("unused", "FancyGate", nil, []string{"x"}, "nothing")
	m := build(t, g.Output("y", "y").Output("y", "y").Output("x", "x"))
	if len(m.Inputs()) != 2 || m.Metadata()["joint_names"] != "a,b" {
		t.Fatalf("inputs %v, metadata %v", m.Inputs(), m.Metadata())
	}
	s := runOn(m, nil, []float32{2})
	expectOutput(t, s, 0, 9, 16)
	expectOutput(t, s, 1, 9, 16)
	expectOutput(t, s, 2, 2)
}

func TestLooseAttributes(t *testing.T) {
	g := onnxtest.New()
	one := g.Floats([]float32{1}, 1, 1, 1)
	noted := attrs{"activations": []string{"relu"}, "__source": "note"}
	g.Output("y", g.With("RNN", noted, g.Input("x", 3, 1, 1), one, one))
	expectOutput(t, runOn(build(t, g), []float32{-1, 2, 3}), 0, 0, 2, 5)
}
