package rtps

import (
	"encoding/binary"
	"math"

	"github.com/trotrt/trot/internal/dds/cdr"
)

// No writer counts this far, and below it no sum of sequence numbers overflows.
const maxSequence = 1 << 62

// Submessage is one part of a datagram. Its Payload points into the datagram.
type Submessage struct {
	Kind        Kind
	Flags       uint8
	Source      Prefix
	Destination Prefix // zero means everyone
	Reader      Entity
	Writer      Entity

	Sequence  int64 // of Data and DataFrag; a Heartbeat's first; a Gap's start
	Last      int64 // of Heartbeat
	Count     uint32
	Final     bool // of Heartbeat and AckNack: no answer is needed
	Set       Set  // of AckNack and Gap
	Fragments Fragments
	Payload   []byte // nil if there is none, or only a key

	Gone bool // a Data says that its subject no longer exists
	Key  GUID // that subject, if it is a participant or an endpoint
}

// Parser walks through a datagram.
type Parser struct {
	rest                []byte
	source, destination Prefix
	err                 error
}

// Parse begins to read a datagram.
func Parse(datagram []byte) Parser {
	const header = 20 // "RTPS", the version, the vendor and the sender's prefix
	if len(datagram) < header || string(datagram[:4]) != "RTPS" || datagram[4] != 2 {
		return Parser{err: ErrMalformed}
	}
	return Parser{rest: datagram[header:], source: Prefix(datagram[8:header])}
}

// Err tells whether Next stopped at something malformed. What came before it stands.
func (p *Parser) Err() error { return p.err }

// Next reads one submessage into m, or returns false.
func (p *Parser) Next(m *Submessage) bool {
	if p.err != nil || len(p.rest) == 0 {
		return false
	}
	if len(p.rest) < 4 {
		p.err = ErrMalformed
		return false
	}
	*m = Submessage{Kind: Kind(p.rest[0]), Flags: p.rest[1]}
	rest := cdr.Bare(p.rest[2:], m.Flags&flagLittleEndian == 0)
	length := int(rest.Uint16())
	if length == 0 && m.Kind != Pad && m.Kind != InfoTS {
		length = rest.Left() // the standard's way to say "to the end of the datagram"
	}
	body := rest.Section(length)
	if !p.read(m, &body) || body.Err() != nil {
		p.err = ErrMalformed
		return false
	}
	p.rest = p.rest[4+length:]
	m.Source, m.Destination = p.source, p.destination
	return true
}

func (p *Parser) read(m *Submessage, d *cdr.Decoder) (valid bool) {
	switch m.Kind {
	case InfoSrc:
		d.Bytes(8) // unused, version and vendor
		p.source = readPrefix(d)
	case InfoDst:
		p.destination = readPrefix(d)
	case Heartbeat:
		m.Reader, m.Writer = readEntity(d), readEntity(d)
		m.Sequence, m.Last = readSequence(d), readSequence(d)
		m.Count = d.Uint32()
		m.Final = m.Flags&flagFinal != 0
		return m.Sequence >= 0 && m.Last >= 0 && m.Last >= m.Sequence-1
	case AckNack:
		m.Reader, m.Writer = readEntity(d), readEntity(d)
		valid = readSet(d, &m.Set)
		m.Count = d.Uint32()
		m.Final = m.Flags&flagFinal != 0
		return valid
	case Gap:
		m.Reader, m.Writer = readEntity(d), readEntity(d)
		m.Sequence = readSequence(d)
		return readSet(d, &m.Set) && m.Sequence > 0
	case Data, DataFrag:
		return readData(m, d)
	}
	return true
}

func readData(m *Submessage, d *cdr.Decoder) (valid bool) {
	d.Uint16() // flags that nobody uses
	fields := d.Section(int(d.Uint16()))
	m.Reader, m.Writer = readEntity(&fields), readEntity(&fields)
	m.Sequence = readSequence(&fields)
	if m.Kind == DataFrag && !readFragments(&fields, &m.Fragments) {
		return false
	}
	if fields.Err() != nil || m.Sequence < 1 {
		return false
	}
	if m.Flags&flagInlineQoS != 0 && !m.readSubject(d) {
		return false
	}

	rest := d.Bytes(d.Left())
	switch {
	case m.Kind == DataFrag:
		f := m.Fragments
		size := int(min(int64(f.Count)*int64(f.Size), int64(f.SampleSize-f.Offset())))
		if len(rest) < size {
			return false
		}
		if m.Flags&flagFragmentKey == 0 {
			m.Payload = rest[:size]
		}
	case m.Flags&flagPayload != 0:
		m.Payload = rest
	}
	if m.Kind == Data && m.Gone && m.Writer.Builtin() && m.Key == (GUID{}) {
		key := cdr.DecodeParameters(rest)
		m.readSubject(&key) // some built-in writers have keys of other forms, which leave Key zero
	}
	return true
}

func readFragments(d *cdr.Decoder, f *Fragments) (valid bool) {
	first := int64(d.Uint32())
	count := int64(d.Uint16())
	size := int64(d.Uint16())
	sample := int64(d.Uint32())
	*f = Fragments{First: int(first), Count: int(count), Size: int(size), SampleSize: int(sample)}
	if first == 0 || count == 0 || size == 0 || sample > math.MaxInt32 {
		return false
	}
	lastBeginsAt := (first + count - 2) * size
	return lastBeginsAt < sample
}

// readSubject reads the parameters that say what a Data is about, and whether that is gone.
func (m *Submessage) readSubject(list *cdr.Decoder) (valid bool) {
	for {
		id, value, more := nextParameter(list)
		if !more {
			return list.Err() == nil
		}
		switch id {
		case paramStatus:
			m.Gone = readEntity(&value)&statusGone != 0 // four bytes in a fixed order, as an entity is
		case paramKeyHash, paramEndpoint:
			m.Key = readGUID(&value)
		case paramParticipant:
			if m.Writer == ParticipantWriter {
				m.Key = readGUID(&value)
			}
		}
	}
}

func readPrefix(d *cdr.Decoder) (p Prefix) {
	copy(p[:], d.Bytes(len(p)))
	return p
}

func readEntity(d *cdr.Decoder) Entity {
	var raw [4]byte
	copy(raw[:], d.Bytes(len(raw)))
	return Entity(binary.BigEndian.Uint32(raw[:]))
}

func readGUID(d *cdr.Decoder) GUID { return GUID{readPrefix(d), readEntity(d)} }

// readSequence returns -1 for a number that is out of range.
func readSequence(d *cdr.Decoder) int64 {
	n := uint64(d.Uint32())<<32 | uint64(d.Uint32())
	if n > maxSequence {
		return -1
	}
	return int64(n)
}

func readSet(d *cdr.Decoder, s *Set) (valid bool) {
	s.Base = readSequence(d)
	size := d.Uint32()
	if s.Base < 0 || size > SetSize { // Fast DDS opens with a base of 0
		return false
	}
	for i := uint32(0); 32*i < size; i++ {
		unused := 32 - min(32, size-32*i)
		s.bits[i] = d.Uint32() >> unused << unused
	}
	return true
}
