package rtps

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
)

// ErrMalformed says that a length or a number breaks the protocol's rules.
var ErrMalformed = errors.New("malformed RTPS")

// Prefix names a participant.
type Prefix [12]byte

// Entity names a reader or a writer within a participant. Its bytes travel from the highest down.
type Entity uint32

// The entities of discovery, and the last byte of a user's.
const (
	AnyEntity         Entity = 0
	ParticipantEntity Entity = 0x000001c1
	ParticipantWriter Entity = 0x000100c2
	WritersWriter     Entity = 0x000003c2 // sends the records of a participant's writers
	WritersReader     Entity = 0x000003c7
	ReadersWriter     Entity = 0x000004c2 // sends the records of its readers
	ReadersReader     Entity = 0x000004c7
	UserWriter        Entity = 0x03
	UserReader        Entity = 0x04
)

// Builtin tells an entity of the protocol from a user's.
func (e Entity) Builtin() bool { return e&0xc0 != 0 }

// GUID names a participant, a reader or a writer on the whole network.
type GUID struct {
	Prefix Prefix
	Entity Entity
}

// Bytes is the GUID as it travels.
func (g GUID) Bytes() (b [16]byte) {
	copy(b[:], g.Prefix[:])
	binary.BigEndian.PutUint32(b[12:], uint32(g.Entity))
	return b
}

func (g GUID) String() string {
	b := g.Bytes()
	return hex.EncodeToString(b[:])
}

// Kind is a submessage's id.
type Kind uint8

// The kinds that are understood. Others are passed on with nothing but their Kind.
const (
	Pad       Kind = 0x01
	AckNack   Kind = 0x06
	Heartbeat Kind = 0x07
	Gap       Kind = 0x08
	InfoTS    Kind = 0x09
	InfoSrc   Kind = 0x0c
	InfoDst   Kind = 0x0e
	NackFrag  Kind = 0x12 // only written
	Data      Kind = 0x15
	DataFrag  Kind = 0x16
)

const (
	flagLittleEndian = 0x01
	flagFinal        = 0x02 // of AckNack and Heartbeat
	flagInlineQoS    = 0x02 // of Data and DataFrag
	flagPayload      = 0x04 // of Data
	flagKey          = 0x08 // of Data
	flagFragmentKey  = 0x04 // of DataFrag
)

// The bytes from the end of a Data's or a DataFrag's offset field to what follows its fixed fields.
const (
	dataFields     = 16
	fragmentFields = 28
)

// SetSize is the most sequence numbers that a Set spans.
const SetSize = 256

// Set holds sequence numbers from Base up to, but without, Base + SetSize.
type Set struct {
	Base int64
	bits [SetSize / 32]uint32
}

// Spans tells whether the set has room for n.
func (s *Set) Spans(n int64) bool { return s.Base <= n && n-s.Base < SetSize }

// Has tells whether n is a member.
func (s *Set) Has(n int64) bool {
	i := n - s.Base
	return s.Spans(n) && s.bits[i/32]&(1<<(31-i%32)) != 0
}

// Add makes n a member, if the set spans it.
func (s *Set) Add(n int64) {
	if s.Spans(n) {
		i := n - s.Base
		s.bits[i/32] |= 1 << (31 - i%32)
	}
}

// Empty tells whether the set has no member.
func (s *Set) Empty() bool { return s.bits == [len(s.bits)]uint32{} }

// Fragments says which part of a sample a DataFrag carries.
type Fragments struct {
	First      int // counted from 1
	Count      int
	Size       int // of each, but the sample's last
	SampleSize int
}

// Offset is where the first of these fragments lies in the sample.
func (f Fragments) Offset() int { return (f.First - 1) * f.Size }

// Total is the number of fragments in the whole sample.
func (f Fragments) Total() int { return (f.SampleSize-1)/f.Size + 1 }
