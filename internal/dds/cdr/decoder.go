// Package cdr reads and writes the encoding of DDS payloads: a four-byte header, then each number aligned to its
// own size, counted from after the header. A string or a sequence begins with its length. Nothing here allocates.
package cdr

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// HeaderSize is the number of bytes before a payload's first field.
const HeaderSize = 4

// The second byte of a header names the encoding.
const (
	littleEndian  = 1
	parameterList = 2
)

// What can be wrong with a payload.
var (
	ErrEncoding = errors.New("the payload is not in plain CDR")
	ErrShort    = errors.New("the payload ends before its last field")
	ErrString   = errors.New("a string in the payload lacks its final NUL")
)

// Decoder reads fields in order. After an error every read gives zero, so check Err once, at the end.
// The slices that it returns point into its input.
type Decoder struct {
	data []byte
	at   int
	big  bool
	err  error
}

// Decode begins to read a user's payload, of either byte order.
func Decode(payload []byte) Decoder { return decode(payload, 0) }

// DecodeParameters begins to read a payload that holds a parameter list.
func DecodeParameters(payload []byte) Decoder { return decode(payload, parameterList) }

func decode(payload []byte, encoding byte) Decoder {
	if len(payload) < HeaderSize {
		return Decoder{err: ErrShort}
	}
	if payload[0] != 0 || payload[1]&^littleEndian != encoding {
		return Decoder{err: ErrEncoding}
	}
	return Bare(payload[HeaderSize:], payload[1]&littleEndian == 0)
}

// Bare begins to read fields that have no header before them.
func Bare(data []byte, bigEndian bool) Decoder { return Decoder{data: data, big: bigEndian} }

// Err is the first error.
func (d *Decoder) Err() error { return d.err }

// Left is the number of unread bytes.
func (d *Decoder) Left() int { return len(d.data) - d.at }

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.at = len(d.data)
}

// Bytes reads n bytes, or none if there are fewer.
func (d *Decoder) Bytes(n int) []byte {
	if n < 0 || n > d.Left() {
		d.fail(ErrShort)
		return nil
	}
	d.at += n
	return d.data[d.at-n : d.at : d.at]
}

// Section reads n bytes, and returns a Decoder for them alone.
func (d *Decoder) Section(n int) Decoder {
	data := d.Bytes(n)
	return Decoder{data: data, big: d.big, err: d.err}
}

func (d *Decoder) number(size int) uint64 {
	d.Bytes(-d.at & (size - 1)) // the padding up to a multiple of size
	var raw [8]byte
	copy(raw[:], d.Bytes(size))
	value := binary.LittleEndian.Uint64(raw[:])
	if d.big {
		return bits.ReverseBytes64(value) >> (64 - 8*size)
	}
	return value
}

// Uint8 reads a byte, or a bool.
func (d *Decoder) Uint8() uint8 { return uint8(d.number(1)) }

// Uint16 reads two aligned bytes.
func (d *Decoder) Uint16() uint16 { return uint16(d.number(2)) }

// Uint32 reads four aligned bytes.
func (d *Decoder) Uint32() uint32 { return uint32(d.number(4)) }

// Uint64 reads eight aligned bytes.
func (d *Decoder) Uint64() uint64 { return d.number(8) }

// Float32 reads a float, which may be NaN or infinite.
func (d *Decoder) Float32() float32 { return math.Float32frombits(d.Uint32()) }

// Float64 reads a double, which may be NaN or infinite.
func (d *Decoder) Float64() float64 { return math.Float64frombits(d.Uint64()) }

// Count reads the length of a sequence whose elements take at least size bytes each.
// It fails if so many cannot follow, so a loop over them is bounded by the payload.
func (d *Decoder) Count(size int) int {
	count := uint64(d.Uint32())
	if count*uint64(size) > uint64(d.Left()) {
		d.fail(ErrShort)
		return 0
	}
	return int(count)
}

// Octets reads a sequence of bytes.
func (d *Decoder) Octets() []byte { return d.Bytes(d.Count(1)) }

// Text reads a string, and returns it without its NUL. The bytes are the sender's, and may be anything.
func (d *Decoder) Text() []byte {
	text := d.Octets()
	if len(text) == 0 { // some senders write an empty string as a length of 0
		return nil
	}
	if text[len(text)-1] != 0 {
		d.fail(ErrString)
		return nil
	}
	return text[:len(text)-1]
}
