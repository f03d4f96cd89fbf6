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

// Attrs are a node's attributes: int, float32, float64, string, []int, []float32, []string, or a
// Message for a tensor.
type Attrs map[string]any

// Tensor begins a TensorProto.
func Tensor(elem int, shape ...int) Message {
	t := Message{}.Int(2, elem)
	for _, size := range shape {
		t = t.Int(1, size)
	}
	return t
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
