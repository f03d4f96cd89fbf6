package decode

import (
	"errors"
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A refusal unwinds the reader, whose every step can meet a bad file. recoverRefusal turns it into an error.
type refusal struct{ error }

func refusef(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

var errDamaged = errors.New("the file is truncated or damaged, or is not ONNX; copy or export it again")

// field is one field of a protobuf message.
type field struct {
	num   protowire.Number
	typ   protowire.Type
	value uint64 // of a number
	data  []byte // of a string, a message or a packed list
	whole []byte // tag and all
}

func fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := message; len(rest) > 0; {
			num, typ, tag := protowire.ConsumeTag(rest)
			if tag < 0 {
				panic(refusal{errDamaged})
			}
			var n int
			f := field{num: num, typ: typ}
			if typ == protowire.BytesType {
				if f.data, n = protowire.ConsumeBytes(rest[tag:]); n < 0 {
					panic(refusal{errDamaged})
				}
			} else {
				f.value, n = number(rest[tag:], typ)
			}
			f.whole, rest = rest[:tag+n], rest[tag+n:]
			if !yield(f) {
				return
			}
		}
	}
}

func number(b []byte, typ protowire.Type) (value uint64, n int) {
	switch typ {
	case protowire.VarintType:
		value, n = protowire.ConsumeVarint(b)
	case protowire.Fixed64Type:
		value, n = protowire.ConsumeFixed64(b)
	case protowire.Fixed32Type:
		var v uint32
		v, n = protowire.ConsumeFixed32(b)
		value = uint64(v)
	}
	if n <= 0 {
		panic(refusal{errDamaged})
	}
	return value, n
}

func (f field) text() string { return string(f.data) }

// numbers yields the values of a repeated field, packed or not.
func (f field) numbers(typ protowire.Type) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.typ != protowire.BytesType {
			yield(f.value)
			return
		}
		for rest := f.data; len(rest) > 0; {
			v, n := number(rest, typ)
			rest = rest[n:]
			if !yield(v) {
				return
			}
		}
	}
}

// pair reads a StringStringEntryProto.
func (f field) pair() (key, value string) {
	for e := range fields(f.data) {
		switch e.num {
		case 1:
			key = e.text()
		case 2:
			value = e.text()
		}
	}
	return key, value
}

func appendField(b []byte, num protowire.Number, data []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, num, protowire.BytesType), data)
}

// Field numbers of onnx.proto.
const (
	modelProducer, modelProducerVersion, modelGraph = 2, 3, 7
	modelOpset, modelMetadata, modelFunction        = 8, 14, 25

	opsetDomain, opsetVersion = 1, 2

	graphNode, graphInitializer, graphInput, graphOutput, graphSparse = 1, 5, 11, 12, 15

	nodeInput, nodeOutput, nodeName, nodeOp, nodeAttribute, nodeDomain, nodeOverload = 1, 2, 3, 4, 5, 7, 8

	attrName, attrFloat, attrInt, attrString, attrTensor = 1, 2, 3, 4, 5
	attrGraph, attrFloats, attrInts, attrStrings         = 6, 7, 8, 9
	attrType, attrRef, attrSparse                        = 20, 21, 22

	functionName, functionInput, functionOutput, functionNode        = 1, 4, 5, 7
	functionOpset, functionDomain, functionDefault, functionOverload = 9, 10, 11, 13

	valueName, valueType, typeTensor, typeElement, typeShape = 1, 2, 1, 1, 2
	shapeDim, dimValue, dimParam                             = 1, 1, 2

	tensorDims, tensorType, tensorSegment, tensorFloats, tensorInt32s, tensorInt64s = 1, 2, 3, 4, 5, 7
	tensorName, tensorRaw, tensorDoubles, tensorUint64s                             = 8, 9, 10, 11
	tensorExternal, tensorLocation                                                  = 13, 14

	sparseValues, sparseIndices, sparseDims = 1, 2, 3
)
