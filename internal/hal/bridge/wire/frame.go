package wire

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// Version changes with any change to a message's layout or meaning. New kinds are announced in an Offer instead.
const Version = 1

// Kind says which message a frame holds. Those from the device have the top bit set.
type Kind uint8

// The kinds. Hello, Poll, Resume, Query and NoSession have no payload.
const (
	KindHello     Kind = 0x01
	KindConfigure Kind = 0x02
	KindPoll      Kind = 0x03
	KindCommand   Kind = 0x04
	KindResume    Kind = 0x05
	KindQuery     Kind = 0x06
	KindSwitch    Kind = 0x07
	KindEcho      Kind = 0x08
	KindShort     Kind = 0x09
	KindInfo      Kind = 0x81
	KindAccept    Kind = 0x82
	KindState     Kind = 0x83
	KindRefusal   Kind = 0x84
	KindNoSession Kind = 0x85
	KindOffer     Kind = 0x86
	KindSwitched  Kind = 0x87
	KindEchoed    Kind = 0x88
)

const (
	// MaxPayload holds the largest message, a Configure of 32 joints.
	MaxPayload = 1600
	// MaxFrame bounds a frame on the wire.
	MaxFrame = 1616

	headerSize = 3    // kind and sequence number
	crcSize    = 4    // CRC-32, as in zlib
	maxBody    = 1607 // header, MaxPayload and CRC
	fullBlock  = 0xFF // the COBS code for 254 bytes with no zero after them
)

// ErrDamaged is the error for bytes that are not a frame, or a payload that is not its message.
var ErrDamaged = errors.New("damaged frame")

// Frame is one message.
type Frame struct {
	Kind Kind
	// Seq counts the host's frames. A reply carries that of its request.
	Seq     uint16
	Payload []byte
}

// FrameSize is the most bytes that a payload of n takes on the wire.
func FrameSize(n int) int {
	body := headerSize + n + crcSize
	return body + body/(fullBlock-1) + 3 // COBS codes and two delimiters
}

// Append encodes the frame. A zero at each end cuts it off from any garbage.
func (f Frame) Append(dst []byte) []byte {
	header := [headerSize]byte{byte(f.Kind), byte(f.Seq), byte(f.Seq >> 8)}
	// Through crc32.Update the header would escape to the heap.
	crc := ^uint32(0)
	for _, b := range header {
		crc = crc32.IEEETable[byte(crc)^b] ^ crc>>8
	}
	var trailer [crcSize]byte
	binary.LittleEndian.PutUint32(trailer[:], crc32.Update(^crc, crc32.IEEETable, f.Payload))

	// In COBS, each block starts with a code that says how far off the next zero is. It is counted up in place.
	dst = append(dst, 0)
	code := len(dst)
	dst = append(dst, 1)
	for _, part := range [...][]byte{header[:], f.Payload, trailer[:]} {
		for _, b := range part {
			if b != 0 {
				dst = append(dst, b)
				dst[code]++
			}
			if b == 0 || dst[code] == fullBlock {
				code = len(dst)
				dst = append(dst, 1)
			}
		}
	}
	return append(dst, 0)
}

// Parser finds frames in a stream of bytes. The zero value is ready.
type Parser struct {
	// Damaged counts the runs of bytes between zeros that were not a frame.
	Damaged uint32

	body [maxBody]byte
	n    int
	code byte // that of the current COBS block; 0 between frames
	left byte // bytes still due in the block
	long bool // the run did not fit in body
}

// Feed takes one byte, and reports whether that ended a sound frame.
// The payload is good until the next call.
func (p *Parser) Feed(b byte) (Frame, bool) {
	if b == 0 {
		return p.end()
	}
	if p.left != 0 {
		p.left--
		p.store(b)
		return Frame{}, false
	}
	if p.code != 0 && p.code != fullBlock {
		p.store(0)
	}
	p.code, p.left = b, b-1
	return Frame{}, false
}

func (p *Parser) store(b byte) {
	if p.n == maxBody {
		p.long = true
		return
	}
	p.body[p.n] = b
	p.n++
}

func (p *Parser) end() (Frame, bool) {
	if p.code == 0 {
		return Frame{}, false
	}
	body := p.body[:p.n]
	whole := p.left == 0 && !p.long
	p.n, p.code, p.left, p.long = 0, 0, 0, false

	n := len(body) - crcSize
	if !whole || n < headerSize || crc32.ChecksumIEEE(body[:n]) != binary.LittleEndian.Uint32(body[n:]) {
		p.Damaged++
		return Frame{}, false
	}
	return Frame{Kind(body[0]), binary.LittleEndian.Uint16(body[1:]), body[headerSize:n]}, true
}
