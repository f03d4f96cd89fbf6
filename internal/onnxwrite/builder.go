// Package onnxwrite writes ONNX files. It checks nothing: model.Load does that when it reads them.
//
//	g := onnxwrite.New()
//	x := g.Input("obs", 1, 45)
//	x = g.With("Gemm", onnxwrite.Attrs{"transB": 1}, x, g.Floats(weights, 12, 45), g.Floats(bias, 12))
//	g.Output("actions", g.Op("Tanh", x), 1, 12)
//	file := g.Bytes()
package onnxwrite

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Builder is a model under construction. Its methods return the name of the value that they add.
type Builder struct {
	Opset        int
	Producer     string
	Name         string  // of the graph
	Graph, Model Message // the fields so far, to which a caller may add its own
	count        int
}

// New starts a model of opset 18.
func New() *Builder { return &Builder{Opset: 18, Producer: "trot", Name: "policy"} }

// Fresh makes a name that no earlier call gave.
func (g *Builder) Fresh(kind string) string {
	g.count++
	return fmt.Sprint(kind, "_", g.count)
}

// Count is how many names Fresh has made.
func (g *Builder) Count() int { return g.count }

// Input adds a float input. A size of -1 is the symbolic dimension "batch".
func (g *Builder) Input(name string, shape ...int) string { return g.TypedInput(name, Float, shape...) }

// TypedInput adds an input of any element type.
func (g *Builder) TypedInput(name string, elem int, shape ...int) string {
	g.Graph = g.Graph.Bytes(graphInput, valueInfo(name, elem, shape))
	return name
}

// Output makes a float value an output of the given name and shape.
func (g *Builder) Output(name, value string, shape ...int) {
	g.Rename(name, value)
	g.Graph = g.Graph.Bytes(graphOutput, valueInfo(name, Float, shape))
}

// Rename gives a value a second name.
func (g *Builder) Rename(name, value string) {
	if name != value {
		g.Node(g.Fresh("Identity"), "Identity", nil, []string{value}, name)
	}
}

func valueInfo(name string, elem int, shape []int) Message {
	dims := Message{}
	for _, size := range shape {
		dim := Message{}.Int(dimValue, size)
		if size == -1 {
			dim = Message{}.Text(dimParam, "batch")
		}
		dims = dims.Bytes(shapeDim, dim)
	}
	tensor := Message{}.Int(typeElement, elem).Bytes(typeShape, dims)
	return Message{}.Text(valueName, name).Bytes(valueType, Message{}.Bytes(typeTensor, tensor))
}

// Weights adds a named float constant.
func (g *Builder) Weights(name string, values []float32, shape ...int) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for other types
	return g.Initializer(name, Tensor(Float, shape...).Bytes(tensorRaw, raw))
}

// Floats adds a float constant. With no shape it is a scalar.
func (g *Builder) Floats(values []float32, shape ...int) string {
	return g.Weights(g.Fresh("floats"), values, shape...)
}

// Scalar adds a float constant of no axes.
func (g *Builder) Scalar(x float32) string { return g.Floats([]float32{x}) }

// Ints adds a list of int64 constants.
func (g *Builder) Ints(values ...int) string {
	return g.Initializer(g.Fresh("ints"), IntTensor(values, len(values)))
}

// Initializer adds a constant from a TensorProto.
func (g *Builder) Initializer(name string, tensor Message) string {
	g.Graph = g.Graph.Bytes(graphInitializer, tensor.Text(tensorName, name))
	return name
}

// Op adds a node with one output.
func (g *Builder) Op(op string, inputs ...string) string { return g.With(op, nil, inputs...) }

// With adds a node with attributes and one output.
func (g *Builder) With(op string, attrs Attrs, inputs ...string) string {
	name := g.Fresh(op)
	return g.Node(name, op, attrs, inputs, name)
}

// Named adds a node whose one output has the node's name.
func (g *Builder) Named(name, op string, inputs ...string) string {
	return g.Node(name, op, nil, inputs, name)
}

// Node adds any node, and returns its first output.
func (g *Builder) Node(name, op string, attrs Attrs, inputs []string, outputs ...string) string {
	g.Graph = g.Graph.Bytes(graphNode, Node(op, attrs, inputs, outputs...).Text(nodeName, name))
	return outputs[0]
}

// Metadata adds a key and its value.
func (g *Builder) Metadata(key, value string) {
	g.Model = g.Model.Bytes(modelMetadata, Message{}.Text(entryKey, key).Text(entryValue, value))
}

// Bytes is the file.
func (g *Builder) Bytes() []byte {
	const irVersion = 10
	file := Message{}.Int(modelIRVersion, irVersion).Text(modelProducer, g.Producer)
	file = file.Bytes(modelGraph, slices.Clone(g.Graph).Text(graphName, g.Name))
	file = file.Bytes(modelOpset, Message{}.Int(opsetVersion, g.Opset))
	return append(file, g.Model...)
}
