package model_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/metrics"
	"slices"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
	"github.com/trotrt/trot/model/internal/ops"
)

func seeds(t testing.TB) [][]byte {
	files := [][]byte{
		externalModel("weights.bin", "offset", "4", "length", "8").Bytes(),
		sparseModel(onnxtest.Tensor(onnxtest.Int64, 2).Int(7, 1, 5)).Bytes(),
	}
	eachCase(t, generatedCases, func(_ string, c onnxCase) {
		if len(c.file) < 4000 {
			files = append(files, c.file, c.withConstants(func(i int, _ sample) bool { return i > 0 }))
		}
	})
	return files
}

// FuzzLoad changes a file's bytes, and then its fields as each two bytes of edits choose. Few
// changes to bytes leave a file that decodes, so it is the edits that reach the operators.
func FuzzLoad(f *testing.F) {
	stopMinimising(f)
	for _, file := range seeds(f) {
		f.Add(file, []byte{})
	}
	names := ops.Names()
	f.Fuzz(func(t *testing.T, file, edits []byte) {
		const most = 8
		for i := 0; i < min(len(edits)/2, most); i++ {
			seed := uint64(binary.LittleEndian.Uint16(edits[2*i:]))
			file = mutator{rand.New(rand.NewPCG(seed, 1)), names}.change("model", file)
		}
		survive(t, file)
	})
}

// stopMinimising makes 0 the default of -fuzzminimizetime. Cutting bytes out of a message breaks
// the lengths around them, so Go would spend a minute in vain on each input that found new code.
func stopMinimising(f *testing.F) {
	const name = "test.fuzzminimizetime"
	given := false
	flag.Visit(func(fl *flag.Flag) { given = given || fl.Name == name })
	if given {
		return
	}
	if err := flag.Set(name, "0x"); err != nil {
		f.Fatal(err)
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// survive asks more than that nothing panics: whatever loads must run, give the same bits on
// both paths, and stay within the bounds that range analysis claims.
func survive(t *testing.T, file []byte) {
	fsys := fstest.MapFS{"m.onnx": {Data: file}, "weights.bin": {Data: make([]byte, 64)}}
	before := allocated()
	m, err := model.LoadFS(fsys, "m.onnx")
	if used := allocated() - before; used > 1<<30 {
		t.Fatalf("loading %d bytes allocated %d MiB", len(file), used>>20)
	}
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
}

var mutants = flag.Int("mutants", 1500, "how many files TestMutants tries")

// TestMutants keeps the files well formed and changes their meaning, and so gets far deeper into
// the operators than changes to bytes do.
func TestMutants(t *testing.T) {
	files, names := seeds(t), ops.Names()
	for i := range *mutants {
		m := mutator{rand.New(rand.NewPCG(uint64(i), 1)), names}
		file := files[m.IntN(len(files))]
		for range 1 + m.IntN(3) {
			file = m.change("model", file)
		}
		t.Run(fmt.Sprint(i), func(t *testing.T) { survive(t, file) })
	}
}

type mutator struct {
	*rand.Rand
	operators []string
}

// nesting is the kind of each field that holds a message.
var nesting = map[string]map[protowire.Number]string{
	"model":       {7: "graph", 8: "opset", 25: "function"},
	"graph":       {1: "node", 5: "tensor", 11: "port"},
	"function":    {7: "node"},
	"node":        {5: "attribute"},
	"attribute":   {5: "tensor", 6: "graph"},
	"port":        {2: "type"},
	"type":        {1: "tensor type"},
	"tensor type": {2: "shape"},
	"shape":       {1: "dim"},
}

func (m mutator) number() int64 {
	if m.IntN(3) > 0 {
		return int64(m.IntN(12) - 4)
	}
	return []int64{255, 1 << 16, 1 << 24, 1<<30 - 1, 1 << 31, math.MaxInt64}[m.IntN(6)] * int64(1-2*m.IntN(2))
}

// change alters, drops or repeats one field, at any depth.
func (m mutator) change(kind string, data []byte) []byte {
	var fields [][]byte
	for rest := data; len(rest) > 0; {
		_, _, size := protowire.ConsumeField(rest)
		if size < 0 {
			return data
		}
		fields, rest = append(fields, rest[:size]), rest[size:]
	}
	for range 4 * len(fields) {
		i := m.IntN(len(fields))
		if altered, ok := m.field(kind, fields[i]); ok {
			fields[i] = altered
			break
		}
	}
	return slices.Concat(fields...)
}

func (m mutator) field(kind string, field []byte) (altered []byte, ok bool) {
	num, typ, tag := protowire.ConsumeTag(field)
	content, _ := protowire.ConsumeBytes(field[tag:])
	with := func(content []byte) ([]byte, bool) { return message{}.Bytes(num, content), true }
	switch inner := nesting[kind][num]; {
	case kind != "model" && m.IntN(16) == 0:
		return slices.Repeat(field, 2*m.IntN(2)), true
	case inner != "":
		return with(m.change(inner, content))
	case kind == "model" || kind == "attribute" && num == 20:
		return nil, false
	case typ == protowire.VarintType:
		return protowire.AppendVarint(slices.Clone(field[:tag]), uint64(m.number())), true
	case typ == protowire.Fixed32Type:
		return message{}.Float(num, float32(m.number())), true
	case kind == "node" && num == 4:
		return with([]byte(m.operators[m.IntN(len(m.operators))]))
	case kind == "node" && num == 1:
		return with([]byte([]string{"", "x0", "x1", "c0", "c1", "y0_0"}[m.IntN(6)]))
	case kind == "tensor" && num == 9 && len(content) >= 8:
		content = slices.Clone(content)
		binary.LittleEndian.PutUint64(content[8*m.IntN(len(content)/8):], uint64(m.number()))
		return with(content)
	}
	return nil, false
}
