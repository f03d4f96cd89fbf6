package decode

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/x448/float16"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/trotrt/trot/model/internal/ir"
)

// The range in which a float16 has its full 11 bits.
const leastHalf, greatestHalf = 0x1p-14, 65504

// Rounded is a model's files, with each weight rounded to the nearest float16 where it lies.
type Rounded struct {
	Model    []byte
	External map[string][]byte // by name
	Warnings []string          // of tensors that were left as they are
}

// Round reads a model as [File] does, and rounds the weights of its products.
// Types and sizes stay, so any other runtime reads the result as it did the original.
func Round(fsys fs.FS, name string, folder fs.FS) (out *Rounded, err error) {
	defer recoverRefusal(&err)
	data, err := readModel(fsys, name)
	if err != nil {
		return nil, err
	}
	r := newReader(folder)
	if err := r.read(data); err != nil {
		return nil, err
	}
	rounded := &Rounded{Model: data, External: map[string][]byte{}}
	for _, file := range r.g.Files {
		if rounded.External[file], err = readFile(folder, file); err != nil {
			return nil, fmt.Errorf("external data %s: %w", ir.Quote(file), err)
		}
	}
	weights := r.g.Weights()
	for _, t := range r.tensors {
		if name, ok := weights[&t.Tensor]; ok {
			rounded.tensor(t, name)
		}
	}
	return rounded, nil
}

func (r *Rounded) tensor(t *stored, name string) {
	if t.values != nil {
		t = t.values
	}
	if t.Type != ir.Float && t.Type != ir.Double || len(t.Data) == 0 {
		return
	}
	largest := max(slices.Max(t.Data), -slices.Min(t.Data))
	if largest != 0 && !(largest >= leastHalf && largest <= greatestHalf) {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"tensor %s stays in float32: its largest weight is %.3g, and float16 is precise only from %.2g to %d",
			ir.Quote(name), largest, leastHalf, greatestHalf))
		return
	}
	values, size := t.Data, t.Type.Bytes()
	for _, piece := range r.pieces(t) {
		for ; len(piece) >= size && len(values) > 0; piece, values = piece[size:], values[1:] {
			v := float16.Fromfloat32(values[0]).Float32()
			if t.Type == ir.Double {
				binary.LittleEndian.PutUint64(piece, math.Float64bits(float64(v)))
			} else {
				binary.LittleEndian.PutUint32(piece, math.Float32bits(v))
			}
		}
	}
}

// pieces is the bytes of the files that hold a tensor's values, in order.
func (r *Rounded) pieces(t *stored) (pieces [][]byte) {
	if t.place != nil {
		file := r.External[t.place.file()]
		return [][]byte{file[min(t.place.number(t.place.offset, 0), int64(len(file))):]}
	}
	if len(t.raw) > 0 {
		return [][]byte{t.raw}
	}
	num, typ := protowire.Number(tensorFloats), protowire.Fixed32Type
	if t.Type == ir.Double {
		num, typ = tensorDoubles, protowire.Fixed64Type
	}
	for f := range fields(t.message) {
		switch {
		case f.num != num:
		case f.typ == protowire.BytesType:
			pieces = append(pieces, f.data)
		case f.typ == typ:
			pieces = append(pieces, f.whole[len(f.whole)-t.Type.Bytes():])
		default:
			panic(refusal{errDamaged})
		}
	}
	return pieces
}
