package model_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
	"github.com/trotrt/trot/model/internal/prim"
)

// onnxCase is a model with inputs and the right outputs, in the layout of ONNX's own tests.
type onnxCase struct {
	file            []byte
	inputs, outputs []sample
	relative, floor float64 // the tolerance
}

type sample struct {
	name    string
	encoded []byte // a TensorProto
	shape   []int
	values  []float32
}

func (s sample) finite() bool { return prim.NonFinite(s.values) < 0 }

// large cases get only the basic comparison: the rest would take long and show nothing new.
func (c onnxCase) large() bool { return len(c.inputs) > 0 && len(c.inputs[0].values) > 10_000 }

func loadBytes(file []byte, opts ...model.Option) (*model.Model, error) {
	return model.LoadFS(fstest.MapFS{"m.onnx": {Data: file}}, "m.onnx", opts...)
}

// messages is the content of each field num of a message that is known to be sound.
func messages(message []byte, num protowire.Number) (all [][]byte) {
	for len(message) > 0 {
		n, typ, size := protowire.ConsumeField(message)
		if n == num && typ == protowire.BytesType {
			data, _ := protowire.ConsumeBytes(message[protowire.SizeTag(n):])
			all = append(all, data)
		}
		message = message[size:]
	}
	return all
}

func readCase(fsys fs.FS, dir string) (c onnxCase, err error) {
	if c.file, err = fs.ReadFile(fsys, path.Join(dir, "model.onnx")); err != nil {
		return c, err
	}
	graph := messages(c.file, 7)[0]
	read := func(kind string, ports [][]byte) (samples []sample) {
		for i, port := range ports {
			encoded, missing := fs.ReadFile(fsys, fmt.Sprintf("%s/test_data_set_0/%s_%d.pb", dir, kind, i))
			if missing != nil { // weights that are listed as inputs
				break
			}
			if uint16s := []byte{0x10, 4}; strings.Contains(dir, "BFLOAT16") && bytes.Contains(encoded[:8], uint16s) {
				encoded = onnxtest.Message(encoded).Int(2, 16) // NumPy had no bfloat16, so these are mislabelled
			}
			s := sample{name: string(messages(port, 1)[0]), encoded: encoded}
			if err == nil {
				s.shape, s.values, err = model.ReadTensor(encoded)
			}
			samples = append(samples, s)
		}
		return samples
	}
	c.inputs, c.outputs = read("input", messages(graph, 11)), read("output", messages(graph, 12))
	return c, err
}

// withConstants is the model with the inputs that fix chooses turned into weights.
func (c onnxCase) withConstants(fix func(i int, s sample) bool) []byte {
	graph := onnxtest.Message(slices.Clone(messages(c.file, 7)[0]))
	for i, s := range c.inputs {
		if fix(i, s) {
			graph = graph.Bytes(5, onnxtest.Message(slices.Clone(s.encoded)).Text(8, s.name))
		}
	}
	return onnxtest.Message(slices.Clone(c.file)).Bytes(7, graph) // the last graph counts
}

func (c onnxCase) run(file []byte, opts ...model.Option) (*model.Model, *model.Session, error) {
	m, err := loadBytes(file, opts...)
	if err != nil {
		return nil, nil, err
	}
	s := m.NewSession()
	for i, port := range m.Inputs() {
		given := slices.IndexFunc(c.inputs, func(in sample) bool { return in.name == port.Name })
		copy(s.Input(i), c.inputs[given].values)
	}
	s.Run()
	return m, s, nil
}

// verify runs one form of the case through both paths. It returns an error only from loading.
func (c onnxCase) verify(t *testing.T, form string, file []byte) error {
	m, fast, err := c.run(file)
	if err != nil {
		return err
	}
	_, plain, err := c.run(file, model.Plain())
	if err != nil {
		return err
	}
	for i, want := range c.outputs {
		if got := m.Outputs()[i].Shape; !slices.Equal(got, want.shape) {
			t.Fatalf("%s: output %d is %v, want %v", form, i, got, want.shape)
		}
		for k, w := range want.values {
			got := fast.Output(i)[k]
			if !fmath.Same(got, w) && !(math.Abs(float64(got-w)) <= c.floor+c.relative*math.Abs(float64(w))) {
				t.Fatalf("%s: value %d of output %d is %v, want %v", form, k, i, got, w)
			}
		}
		if !slices.EqualFunc(fast.Output(i), plain.Output(i), fmath.Same) {
			t.Fatalf("%s: output %d differs between the optimised and the plain path", form, i)
		}
	}
	if c.large() {
		return nil
	}
	for _, margin := range []float32{0, 0.01, 3} {
		if err := fast.CheckBounds(margin); err != nil {
			t.Fatalf("%s, margin %v: %v", form, margin, err)
		}
	}
	if n := testing.AllocsPerRun(5, func() { fast.Run(); fast.FirstNonFinite() }); n != 0 {
		t.Errorf("%s: %v allocations", form, n)
	}
	return nil
}

// eachCase calls f for every case of an archive that generate.py wrote.
func eachCase(t testing.TB, archive string, f func(name string, c onnxCase)) {
	z, err := zip.OpenReader(archive)
	if err != nil {
		t.Fatal(err)
	}
	defer z.Close()
	dirs, _ := fs.ReadDir(z, ".")
	if len(dirs) == 0 {
		t.Fatalf("%s has no cases", archive)
	}
	for _, dir := range dirs {
		c, err := readCase(z, dir.Name())
		if err != nil {
			t.Fatalf("%s: %v", dir.Name(), err)
		}
		f(dir.Name(), c)
	}
}
