package wire

import (
	"bytes"
	"encoding/binary"
)

const (
	commandHeader = 2  // drive and request number
	shortHeader   = 5  // those, the base's number, and the set of fields
	jointSize     = 12 // in a whole command
	allFields     = 0x1F
)

// fieldSpans is where position, velocity, kp, kd and torque lie among a joint's bytes. Field i is bit i of a set.
var fieldSpans = [...]struct{ from, to int }{{0, 4}, {4, 6}, {6, 8}, {8, 10}, {10, 12}}

// Base is the last command that was sent or taken, from which a short command gets the fields that it leaves out.
// The zero value holds none.
type Base struct {
	seq     uint16
	payload []byte
}

// Set keeps a copy of a whole command's payload, and the number of the frame that carried it.
func (b *Base) Set(seq uint16, whole []byte) {
	b.seq = seq
	b.payload = append(b.payload[:0], whole...)
}

// Forget leaves no command.
func (b *Base) Forget() { b.payload = b.payload[:0] }

// Shorten encodes a whole command's payload as that of KindShort. It reports false if nothing can be left out.
func (b *Base) Shorten(dst, whole []byte) ([]byte, bool) {
	if len(b.payload) != len(whole) {
		return nil, false
	}
	var changed byte
	for joint := commandHeader; joint < len(whole); joint += jointSize {
		for i, f := range fieldSpans {
			changed |= flag(!bytes.Equal(whole[joint:][f.from:f.to], b.payload[joint:][f.from:f.to])) << i
		}
	}
	dst = append(dst, whole[:commandHeader]...)
	dst = appendU16(dst, b.seq)
	dst = append(dst, changed)
	eachField(whole, changed, func(field []byte) { dst = append(dst, field...) })
	return dst, changed != allFields
}

// Expand turns the payload of KindShort into that of a whole command. It fails if that rests on another base.
func (b *Base) Expand(dst, short []byte) ([]byte, error) {
	if len(b.payload) == 0 || len(short) < shortHeader || binary.LittleEndian.Uint16(short[commandHeader:]) != b.seq {
		return nil, ErrDamaged
	}
	fields := short[shortHeader-1]
	if fields > allFields {
		return nil, ErrDamaged
	}
	r := reader{rest: short[shortHeader:]}
	whole := append(dst[:0], b.payload...)
	copy(whole, short[:commandHeader])
	eachField(whole, fields, func(field []byte) {
		for i := range field {
			field[i] = r.u8()
		}
	})
	return whole, r.done()
}

// eachField visits a set of fields of a whole command, in their order on the wire.
func eachField(whole []byte, fields byte, visit func(field []byte)) {
	for joint := commandHeader; joint < len(whole); joint += jointSize {
		for i, f := range fieldSpans {
			if fields>>i&1 != 0 {
				visit(whole[joint:][f.from:f.to])
			}
		}
	}
}

// ShortSize is the most bytes on the wire for a short command of n joints in which only the positions have changed.
func ShortSize(n int) int { return FrameSize(shortHeader + n*fieldSpans[0].to) }
