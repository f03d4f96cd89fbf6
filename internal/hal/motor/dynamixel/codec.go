package dynamixel

import (
	"encoding/binary"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	header = "\xFF\xFF\xFD\x00"
	// A packet is the header, an id, a length, an instruction, its parameters and a CRC.
	idAt, lengthAt = 4, 5
	prefixSize     = 7 // up to the instruction
	crcSize        = 2
	// minLength is that of a packet with no parameters.
	minLength = 1 + crcSize
	// maxLength allows a goal for each of 32 servos, stuffed. A longer length is taken for noise.
	maxLength = 240

	statusInstruction = 0x55
	alertBit          = 0x80
)

var le = binary.LittleEndian

// crcTable is for the CRC-16 with the polynomial 0x8005, high bit first.
var crcTable = func() (table [256]uint16) {
	for i := range table {
		sum := uint16(i) << 8
		for range 8 {
			sum = sum<<1 ^ 0x8005*(sum>>15)
		}
		table[i] = sum
	}
	return table
}()

func crc(p []byte) (sum uint16) {
	for _, b := range p {
		sum = sum<<8 ^ crcTable[byte(sum>>8)^b]
	}
	return sum
}

// framing implements servo.Framing.
type framing struct{}

func (framing) AddressSize() int { return 2 }

func (framing) Append(dst []byte, id, instruction byte, params []byte) []byte {
	start := len(dst)
	dst = append(dst, header...)
	dst = append(dst, id, 0, 0, instruction) // the length is known only after stuffing
	for _, b := range params {
		dst = append(dst, b)
		if endsLikeHeader(dst[start+prefixSize:]) {
			dst = append(dst, 0xFD) // stuffed, so that no header appears within a packet
		}
	}
	le.PutUint16(dst[start+lengthAt:], uint16(len(dst)-start-prefixSize+crcSize))
	return le.AppendUint16(dst, crc(dst[start:]))
}

func endsLikeHeader(p []byte) bool { return len(p) >= 3 && string(p[len(p)-3:]) == header[:3] }

func (framing) Split(p []byte) int {
	if !bus.Starts(p, header) {
		return bus.Noise
	}
	if len(p) < prefixSize {
		return bus.Partial
	}
	length := int(le.Uint16(p[lengthAt:]))
	size := prefixSize + length
	switch {
	case length < minLength || length > maxLength:
		return bus.Noise
	case len(p) < size:
		return bus.Partial
	case crc(p[:size-crcSize]) == le.Uint16(p[size-crcSize:]):
		return size
	}
	return bus.Noise
}

func (framing) Open(frame []byte) (id, instruction byte, params []byte) {
	stuffed := frame[prefixSize : len(frame)-crcSize]
	body := stuffed[:0]
	for i := 0; i < len(stuffed); i++ {
		body = append(body, stuffed[i])
		if endsLikeHeader(body) {
			i++ // past the stuffed byte
		}
	}
	return frame[idAt], body[0], body[1:]
}
