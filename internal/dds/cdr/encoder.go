package cdr

import (
	"encoding/binary"
	"math"
)

// Encoder appends little-endian fields to a buffer. It allocates only if the buffer is too small.
type Encoder struct {
	data   []byte
	origin int // where alignment is counted from
}

// Encode begins a user's payload at the start of buffer.
func Encode(buffer []byte) Encoder {
	return Encoder{data: append(buffer[:0], 0, littleEndian, 0, 0), origin: HeaderSize}
}

// EncodeBare begins fields with no header, at the start of buffer.
func EncodeBare(buffer []byte) Encoder { return Encoder{data: buffer[:0]} }

// Data is all that has been written.
func (e *Encoder) Data() []byte { return e.data }

// Align writes zeros up to a multiple of size, which is 1, 2, 4 or 8.
func (e *Encoder) Align(size int) {
	var zeros [8]byte
	e.Bytes(zeros[:(e.origin-len(e.data))&(size-1)])
}

// Bytes writes an array of bytes, with no length.
func (e *Encoder) Bytes(b []byte) { e.data = append(e.data, b...) }

// Uint8 writes a byte, or a bool.
func (e *Encoder) Uint8(v uint8) { e.data = append(e.data, v) }

// Uint16 writes two aligned bytes.
func (e *Encoder) Uint16(v uint16) {
	e.Align(2)
	e.data = binary.LittleEndian.AppendUint16(e.data, v)
}

// Uint32 writes four aligned bytes.
func (e *Encoder) Uint32(v uint32) {
	e.Align(4)
	e.data = binary.LittleEndian.AppendUint32(e.data, v)
}

// Uint64 writes eight aligned bytes.
func (e *Encoder) Uint64(v uint64) {
	e.Align(8)
	e.data = binary.LittleEndian.AppendUint64(e.data, v)
}

// Float32 writes a float.
func (e *Encoder) Float32(v float32) { e.Uint32(math.Float32bits(v)) }

// Float64 writes a double.
func (e *Encoder) Float64(v float64) { e.Uint64(math.Float64bits(v)) }

// Count writes the length of a sequence.
func (e *Encoder) Count(n int) { e.Uint32(uint32(n)) }

// Octets writes a sequence of bytes.
func (e *Encoder) Octets(b []byte) {
	e.Count(len(b))
	e.Bytes(b)
}

// String writes a string.
func (e *Encoder) String(s string) {
	e.Count(len(s) + 1)
	e.data = append(e.data, s...)
	e.Uint8(0)
}

// Text writes a string that is held as bytes.
func (e *Encoder) Text(b []byte) {
	e.Count(len(b) + 1)
	e.Bytes(b)
	e.Uint8(0)
}
