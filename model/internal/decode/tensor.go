package decode

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/trotrt/trot/model/internal/ir"
)

// stored is a tensor whose size is known, but whose values are read only once the whole file is
// known to be within the limits.
type stored struct {
	ir.Tensor
	name            string
	message, raw    []byte
	place           *place  // of external data
	values, indices *stored // of a sparse tensor
}

// locationExternal is TensorProto.DataLocation's value for data that lies in another file.
const locationExternal = 1

// tensor reads the head of a TensorProto or SparseTensorProto.
func (r *reader) tensor(data []byte, sparse bool) *stored {
	t := &stored{message: data}
	if sparse {
		t.values = r.tensor(last(data, sparseValues), false)
		t.indices = r.tensor(last(data, sparseIndices), false)
		t.name, t.Type = t.values.name, t.values.Type
		for f := range fields(data) {
			if f.num == sparseDims {
				t.addDims(f)
			}
		}
	} else {
		t.readHead()
	}
	if err := t.Shape.Check(); err != nil {
		refusef("tensor %s: %w", ir.Quote(t.name), err)
	}
	r.weights += int64(t.Shape.Len()) * int64(max(4, t.Type.Bytes()))
	if r.weights > ir.MaxWeightBytes {
		refusef("with tensor %s, the weights are over the size limit of %d MiB",
			ir.Quote(t.name), ir.MaxWeightBytes>>20)
	}
	r.tensors = append(r.tensors, t)
	return t
}

func (t *stored) addDims(f field) {
	for d := range f.numbers(protowire.VarintType) {
		rank := len(t.Shape)
		count(&rank, ir.MaxRank, "axes in a tensor")
		t.Shape = append(t.Shape, ir.Size(int64(d)))
	}
}

func (t *stored) readHead() {
	var where place
	for f := range fields(t.message) {
		switch f.num {
		case tensorDims:
			t.addDims(f)
		case tensorType:
			t.Type = ir.Type(f.value)
		case tensorName:
			t.name = f.text()
		case tensorRaw:
			t.raw = f.data
		case tensorExternal:
			where.set(f.pair())
		case tensorLocation:
			if f.value == locationExternal {
				t.place = &where
			}
		case tensorSegment:
			refusef("a tensor is split into segments, which no exporter does; export the model again")
		}
	}
}

// load reads a tensor's values. One of an unsupported type gets none.
func (r *reader) load(t *stored) {
	size := t.Type.Bytes()
	switch {
	case size == 0:
	case t.values != nil:
		t.scatter()
	case t.place != nil:
		t.fromRaw(r.external(t, t.Shape.Len()*size))
	case len(t.raw) > 0:
		t.fromRaw(t.raw)
	default:
		t.fromList()
	}
}

func (t *stored) wrongSize(got int, unit string) {
	refusef("tensor %s is %v of shape %v, but holds %d %s; export the model again",
		ir.Quote(t.name), t.Type, t.Shape, got, unit)
}

func (t *stored) fromRaw(raw []byte) {
	size := t.Type.Bytes()
	if len(raw) != t.Shape.Len()*size {
		t.wrongSize(len(raw), "bytes")
	}
	data := make([]float32, t.Shape.Len())
	t.Data = data
	if t.Type == ir.Float {
		for i := range data {
			data[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
		return
	}
	for i := range data {
		var bits [8]byte
		copy(bits[:], raw[i*size:(i+1)*size])
		data[i] = convert(t.Type, binary.LittleEndian.Uint64(bits[:]))
	}
}

func (t *stored) fromList() {
	num, typ := protowire.Number(tensorInt32s), protowire.VarintType
	switch t.Type {
	case ir.Float:
		num, typ = tensorFloats, protowire.Fixed32Type
	case ir.Double:
		num, typ = tensorDoubles, protowire.Fixed64Type
	case ir.Int64:
		num = tensorInt64s
	case ir.Uint32, ir.Uint64:
		num = tensorUint64s
	}
	want, got := t.Shape.Len(), 0
	t.Data = make([]float32, 0, min(want, len(t.message))) // a value takes a byte at least
	for f := range fields(t.message) {
		if f.num != num {
			continue
		}
		for bits := range f.numbers(typ) {
			got++
			if got <= want {
				t.Data = append(t.Data, convert(t.Type, bits))
			}
		}
	}
	if got != want {
		t.wrongSize(got, "values")
	}
}

func convert(t ir.Type, bits uint64) float32 {
	switch t {
	case ir.Float:
		return math.Float32frombits(uint32(bits))
	case ir.Double:
		return float32(math.Float64frombits(bits))
	case ir.Float16:
		return float16.Frombits(uint16(bits)).Float32()
	case ir.BFloat16:
		return math.Float32frombits(uint32(bits) << 16)
	case ir.Bool:
		return float32(min(bits, 1))
	case ir.Int8:
		return float32(int8(bits))
	case ir.Int16:
		return float32(int16(bits))
	case ir.Int32:
		return float32(int32(bits))
	case ir.Int64:
		return float32(int64(bits))
	}
	return float32(bits)
}

// scatter fills a sparse tensor. Its indices are flat, or one for each axis.
func (t *stored) scatter() {
	values, indices := t.values.Data, t.indices.Data
	axes := t.Shape
	if len(t.indices.Shape) == 1 {
		axes = ir.Shape{t.Shape.Len()}
	}
	if int64(len(indices)) != int64(len(values))*int64(len(axes)) {
		refusef("sparse tensor %s has %d values and %d indices", ir.Quote(t.name), len(values), len(indices))
	}
	t.Data = make([]float32, t.Shape.Len())
	for i, v := range values {
		at := 0
		for axis, size := range axes {
			index := indices[i*len(axes)+axis]
			if !(index >= 0 && index < float32(min(size, ir.MaxExact))) {
				refusef("sparse tensor %s of shape %v has the index %v", ir.Quote(t.name), t.Shape, index)
			}
			at = at*size + int(index)
		}
		t.Data[at] = v
	}
}
