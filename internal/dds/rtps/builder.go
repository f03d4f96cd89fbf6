package rtps

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/trotrt/trot/internal/dds/cdr"
)

const (
	version = 0x0102 // 2.1, low byte first
	vendor  = 0      // "unknown", which peers accept
)

// Builder writes one datagram after another into the same buffer.
type Builder struct{ e cdr.Encoder }

// NewBuilder returns a Builder that does not allocate for datagrams of up to size bytes.
func NewBuilder(size int) Builder { return Builder{cdr.EncodeBare(make([]byte, size))} }

// Begin starts a new datagram.
func (b *Builder) Begin(source Prefix) {
	b.e = cdr.EncodeBare(b.e.Data())
	b.e.Bytes([]byte("RTPS"))
	b.e.Uint16(version)
	b.e.Uint16(vendor)
	b.e.Bytes(source[:])
}

// Datagram is what has been written since Begin.
func (b *Builder) Datagram() []byte { return b.e.Data() }

// InfoDst addresses what follows to one participant.
func (b *Builder) InfoDst(destination Prefix) {
	at := b.beginSubmessage(InfoDst, 0)
	b.e.Bytes(destination[:])
	b.end(at)
}

// InfoTS dates what follows.
func (b *Builder) InfoTS(t time.Time) {
	at := b.beginSubmessage(InfoTS, 0)
	b.e.Uint32(uint32(t.Unix()))
	b.e.Uint32(uint32(int64(t.Nanosecond()) << 32 / int64(time.Second)))
	b.end(at)
}

// Data writes a whole sample.
func (b *Builder) Data(writer Entity, sequence int64, payload []byte) {
	at := b.beginData(Data, flagPayload, writer, sequence)
	b.e.Bytes(payload)
	b.end(at)
}

// DataFrag writes the part of a sample that f names.
func (b *Builder) DataFrag(writer Entity, sequence int64, f Fragments, sample []byte) {
	at := b.beginData(DataFrag, 0, writer, sequence)
	b.e.Uint32(uint32(f.First))
	b.e.Uint16(uint16(f.Count))
	b.e.Uint16(uint16(f.Size))
	b.e.Uint32(uint32(f.SampleSize))
	b.e.Bytes(sample[f.Offset():min(f.Offset()+f.Count*f.Size, len(sample))])
	b.end(at)
}

// Heartbeat says which samples a writer holds. With final, it asks for no answer.
func (b *Builder) Heartbeat(writer Entity, first, last int64, count uint32, final bool) {
	at := b.beginSubmessage(Heartbeat, finalFlag(final))
	b.entity(AnyEntity)
	b.entity(writer)
	b.sequence(first)
	b.sequence(last)
	b.e.Uint32(count)
	b.end(at)
}

// AckNack acknowledges all below the set's base, and asks for its members. Without final, it asks for a heartbeat.
func (b *Builder) AckNack(reader, writer Entity, wanted *Set, count uint32, final bool) {
	at := b.beginSubmessage(AckNack, finalFlag(final))
	b.entity(reader)
	b.entity(writer)
	b.set(wanted)
	b.e.Uint32(count)
	b.end(at)
}

// NackFrag asks for the first so many fragments of a sample, up to SetSize.
func (b *Builder) NackFrag(reader, writer Entity, sequence int64, fragments int, count uint32) {
	at := b.beginSubmessage(NackFrag, 0)
	b.entity(reader)
	b.entity(writer)
	b.sequence(sequence)
	fragments = min(fragments, SetSize)
	b.e.Uint32(1) // the set's base
	b.e.Count(fragments)
	for ; fragments > 0; fragments -= 32 {
		b.e.Uint32(^uint32(0) << max(32-fragments, 0))
	}
	b.e.Uint32(count)
	b.end(at)
}

// Gap says that the samples from start up to, but without, next will never come.
func (b *Builder) Gap(writer Entity, start, next int64) {
	at := b.beginSubmessage(Gap, 0)
	b.entity(AnyEntity)
	b.entity(writer)
	b.sequence(start)
	b.set(&Set{Base: next})
	b.end(at)
}

func finalFlag(final bool) uint8 {
	if final {
		return flagFinal
	}
	return 0
}

// begin opens a submessage or a parameter, and returns where its body starts. end fills in the length.
func (b *Builder) begin(id uint16) (body int) {
	b.e.Uint32(uint32(id))
	return len(b.e.Data())
}

func (b *Builder) end(body int) {
	b.e.Align(4)
	data := b.e.Data()
	binary.LittleEndian.PutUint16(data[body-2:], uint16(len(data)-body))
}

func (b *Builder) beginSubmessage(kind Kind, flags uint8) (body int) {
	return b.begin(uint16(kind) | uint16(flags|flagLittleEndian)<<8)
}

func (b *Builder) beginData(kind Kind, flags uint8, writer Entity, sequence int64) (body int) {
	body = b.beginSubmessage(kind, flags)
	b.e.Uint16(0)
	if kind == DataFrag {
		b.e.Uint16(fragmentFields)
	} else {
		b.e.Uint16(dataFields)
	}
	b.entity(AnyEntity)
	b.entity(writer)
	b.sequence(sequence)
	return body
}

func (b *Builder) entity(e Entity) { b.e.Uint32(bits.ReverseBytes32(uint32(e))) }

func (b *Builder) sequence(n int64) {
	b.e.Uint32(uint32(n >> 32))
	b.e.Uint32(uint32(n))
}

func (b *Builder) set(s *Set) {
	words := s.bits[:]
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	b.sequence(s.Base)
	b.e.Count(32 * len(words))
	for _, word := range words {
		b.e.Uint32(word)
	}
}
