// Package onnxtest writes small ONNX files for tests. It checks nothing, so it can write bad ones too.
package onnxtest

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"
)

// Element types.
const (
	Float = 1
	Int64 = 7
	Bool  = 9
)

// Graph is a model under construction. Its methods return the name of the value that they add.
type Graph struct {
	Opset        int
	Graph, Model Message // the fields so far, to which a test may add its own
	count        int
}

// New starts a model of opset 18.
func New() *Graph { return &Graph{Opset: 18} }

// Attrs are a node's attributes: int, float32, float64, string, []int, []float32, []string, or a
// Message for a tensor.
type Attrs map[string]any

func (g *Graph) fresh(kind string) string {
	g.count++
	return fmt.Sprint(kind, "_", g.count)
}

// Input adds a float input. A size of -1 is the symbolic dimension "batch".
func (g *Graph) Input(name string, shape ...int) string { return g.TypedInput(name, Float, shape...) }

// TypedInput adds an input of any element type.
func (g *Graph) TypedInput(name string, elem int, shape ...int) string {
	dims := Message{}
	for _, size := range shape {
		dim := Message{}.Int(1, size)
		if size == -1 {
			dim = Message{}.Text(2, "batch")
		}
		dims = dims.Bytes(1, dim)
	}
	g.Graph = g.Graph.Bytes(11, Message{}.Text(1, name).Bytes(2, Message{}.Bytes(1, Message{}.Int(1, elem).Bytes(2, dims))))
	return name
}

// Output makes a value an output of the given name.
func (g *Graph) Output(name, value string) *Graph {
	if name != value {
		g.Node(g.fresh("Identity"), "Identity", nil, []string{value}, name)
	}
	g.Graph = g.Graph.Bytes(12, Message{}.Text(1, name))
	return g
}

// Weights adds a named float constant.
func (g *Graph) Weights(name string, values []float32, shape ...int) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for other types
	return g.Initializer(name, Tensor(Float, shape...).Bytes(9, raw))
}

// Floats adds a float constant. With no shape it is a scalar.
func (g *Graph) Floats(values []float32, shape ...int) string {
	return g.Weights(g.fresh("floats"), values, shape...)
}

// Scalar adds a float constant of no axes.
func (g *Graph) Scalar(x float32) string { return g.Floats([]float32{x}) }

// Ints adds a list of int64 constants.
func (g *Graph) Ints(values ...int) string {
	t := Tensor(Int64, len(values))
	for _, v := range values {
		t = t.Int(7, v)
	}
	return g.Initializer(g.fresh("ints"), t)
}

// Initializer adds a constant from a TensorProto.
func (g *Graph) Initializer(name string, tensor Message) string {
	g.Graph = g.Graph.Bytes(5, tensor.Text(8, name))
	return name
}

// Tensor begins a TensorProto.
func Tensor(elem int, shape ...int) Message {
	t := Message{}.Int(2, elem)
	for _, size := range shape {
		t = t.Int(1, size)
	}
	return t
}

// Op adds a node with one output.
func (g *Graph) Op(op string, inputs ...string) string { return g.With(op, nil, inputs...) }

// With adds a node with attributes and one output.
func (g *Graph) With(op string, attrs Attrs, inputs ...string) string {
	name := g.fresh(op)
	return g.Node(name, op, attrs, inputs, name)
}

// Named adds a node whose one output has the node's name.
func (g *Graph) Named(name, op string, inputs ...string) string {
	return g.Node(name, op, nil, inputs, name)
}

// Node adds any node, and returns its first output.
func (g *Graph) Node(name, op string, attrs Attrs, inputs []string, outputs ...string) string {
	g.Graph = g.Graph.Bytes(1, Node(op, attrs, inputs, outputs...).Text(3, name))
	return outputs[0]
}

// Node is a NodeProto.
func Node(op string, attrs Attrs, inputs []string, outputs ...string) Message {
	n := Message{}.Text(1, inputs...).Text(2, outputs...).Text(4, op)
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		n = n.Bytes(5, Attribute(name, attrs[name]))
	}
	return n
}

// Attribute is an AttributeProto.
func Attribute(name string, value any) Message {
	a := Message{}.Text(1, name)
	switch v := value.(type) {
	case float64:
		return a.Int(20, 1).Float(2, float32(v))
	case float32:
		return a.Int(20, 1).Float(2, v)
	case int:
		return a.Int(20, 2).Int(3, v)
	case string:
		return a.Int(20, 3).Text(4, v)
	case Message:
		return a.Int(20, 4).Bytes(5, v)
	case []float32:
		return a.Int(20, 6).Float(7, v...)
	case []int:
		return a.Int(20, 7).Int(8, v...)
	case []string:
		return a.Int(20, 8).Text(9, v...)
	}
	panic(fmt.Sprintf("attribute %s is a %T", name, value))
}

// Metadata adds a key and its value.
func (g *Graph) Metadata(key, value string) *Graph {
	g.Model = g.Model.Bytes(14, Message{}.Text(1, key).Text(2, value))
	return g
}

// Bytes is the file.
func (g *Graph) Bytes() []byte {
	head := Message{}.Int(1, 10).Text(2, "onnxtest").Bytes(7, slices.Clone(g.Graph).Text(2, "test"))
	return append(head.Bytes(8, Message{}.Int(2, g.Opset)), g.Model...)
}

// FS is a file system that holds the file under name.
func (g *Graph) FS(name string) fstest.MapFS { return fstest.MapFS{name: {Data: g.Bytes()}} }

// Write saves the file as policy.onnx in a new temporary folder, and returns its path.
func (g *Graph) Write(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.onnx")
	if err := os.WriteFile(path, g.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Message is an encoded protobuf message. Each method appends fields of one number.
type Message []byte

// Int appends varints.
func (m Message) Int(num protowire.Number, values ...int) Message {
	for _, v := range values {
		m = protowire.AppendVarint(protowire.AppendTag(m, num, protowire.VarintType), uint64(int64(v)))
	}
	return m
}

// Float appends floats.
func (m Message) Float(num protowire.Number, values ...float32) Message {
	for _, v := range values {
		m = protowire.AppendFixed32(protowire.AppendTag(m, num, protowire.Fixed32Type), math.Float32bits(v))
	}
	return m
}

// Text appends strings.
func (m Message) Text(num protowire.Number, values ...string) Message {
	for _, v := range values {
		m = m.Bytes(num, []byte(v))
	}
	return m
}

// Bytes appends bytes or a message.
func (m Message) Bytes(num protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, num, protowire.BytesType), value)
}
