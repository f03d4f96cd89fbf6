package wire

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func appendU16(dst []byte, v uint16) []byte { return binary.LittleEndian.AppendUint16(dst, v) }

func appendF32(dst []byte, values ...float32) []byte {
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(v))
	}
	return dst
}

// appendF16 rounds to the nearest, for measurements. What is too large becomes an infinity.
func appendF16(dst []byte, values ...float32) []byte {
	for _, v := range values {
		dst = appendU16(dst, float16.Fromfloat32(v).Bits())
	}
	return dst
}

// appendF16Down rounds toward zero, so that a command within a limit stays within it.
func appendF16Down(dst []byte, values ...float32) []byte {
	for _, v := range values {
		h := float16.Fromfloat32(v)
		if math.Abs(float64(h.Float32())) > math.Abs(float64(v)) {
			h--
		}
		dst = appendU16(dst, h.Bits())
	}
	return dst
}

// reader takes fields off a payload. Past the end it gives zeros, and done fails.
type reader struct {
	rest  []byte
	short bool
}

func (r *reader) u8() uint8 {
	if len(r.rest) == 0 {
		r.short = true
		return 0
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

func (r *reader) u16() uint16  { return uint16(r.u8()) | uint16(r.u8())<<8 }
func (r *reader) u32() uint32  { return uint32(r.u16()) | uint32(r.u16())<<16 }
func (r *reader) f16() float32 { return float16.Frombits(r.u16()).Float32() }
func (r *reader) f32() float32 { return math.Float32frombits(r.u32()) }

func (r *reader) f16s(dst []float32) {
	for i := range dst {
		dst[i] = r.f16()
	}
}

func (r *reader) f32s(dst []float32) {
	for i := range dst {
		dst[i] = r.f32()
	}
}

// text takes all that is left.
func (r *reader) text() string {
	s := string(r.rest)
	r.rest = nil
	return s
}

func (r *reader) done() error {
	if r.short || len(r.rest) != 0 {
		return ErrDamaged
	}
	return nil
}
