package onnxwrite

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Element types.
const (
	Float = 1
	Int64 = 7
	Bool  = 9
)

// Field numbers of onnx.proto.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset, modelMetadata = 1, 2, 7, 8, 14

	opsetVersion         = 2
	entryKey, entryValue = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12

	nodeInput, nodeOutput, nodeName, nodeOp, nodeAttribute = 1, 2, 3, 4, 5

	attrName, attrFloat, attrInt, attrString, attrTensor = 1, 2, 3, 4, 5
	attrFloats, attrInts, attrStrings, attrType          = 7, 8, 9, 20

	valueName, valueType, typeTensor, typeElement, typeShape = 1, 2, 1, 1, 2
	shapeDim, dimValue, dimParam                             = 1, 1, 2

	tensorDims, tensorType, tensorInt64s, tensorName, tensorRaw = 1, 2, 7, 8, 9
)

// The types of attribute.
const kindFloat, kindInt, kindString, kindTensor, kindFloats, kindInts, kindStrings = 1, 2, 3, 4, 6, 7, 8

// Attrs are a node's attributes: int, float32, float64, string, []int, []float32, []string, or a
// Message for a tensor.
type Attrs map[string]any

// Tensor begins a TensorProto.
func Tensor(elem int, shape ...int) Message {
	return Message{}.Int(tensorType, elem).Int(tensorDims, shape...)
}

// IntTensor is a TensorProto of int64 values.
func IntTensor(values []int, shape ...int) Message {
	return Tensor(Int64, shape...).Int(tensorInt64s, values...)
}

// Node is a NodeProto.
func Node(op string, attrs Attrs, inputs []string, outputs ...string) Message {
	n := Message{}.Text(nodeInput, inputs...).Text(nodeOutput, outputs...).Text(nodeOp, op)
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		n = n.Bytes(nodeAttribute, Attribute(name, attrs[name]))
	}
	return n
}

// Attribute is an AttributeProto.
func Attribute(name string, value any) Message {
	a := Message{}.Text(attrName, name)
	switch v := value.(type) {
	case float64:
		return a.Int(attrType, kindFloat).Float(attrFloat, float32(v))
	case float32:
		return a.Int(attrType, kindFloat).Float(attrFloat, v)
	case int:
		return a.Int(attrType, kindInt).Int(attrInt, v)
	case string:
		return a.Int(attrType, kindString).Text(attrString, v)
	case Message:
		return a.Int(attrType, kindTensor).Bytes(attrTensor, v)
	case []float32:
		return a.Int(attrType, kindFloats).Float(attrFloats, v...)
	case []int:
		return a.Int(attrType, kindInts).Int(attrInts, v...)
	case []string:
		return a.Int(attrType, kindStrings).Text(attrStrings, v...)
	}
	panic(fmt.Sprintf("attribute %s is a %T", name, value))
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
