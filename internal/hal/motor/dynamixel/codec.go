// Package dynamixel drives and emulates Dynamixel X-series servos, with Protocol 2.0.
package dynamixel

import (
	"encoding/binary"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	header     = "\xFF\xFF\xFD\x00"
	prefixSize = 7 // header, id, length
	// maxLength allows a goal for each of 32 servos, stuffed. A longer length is taken for noise.
	maxLength = 240

	statusInstruction = 0x55
	alertBit          = 0x80
)

var le = binary.LittleEndian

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
	dst = append(append(dst, header...), id, 0, 0, instruction)
	for _, b := range params {
		if dst = append(dst, b); endsLikeHeader(dst[start+prefixSize:]) {
			dst = append(dst, 0xFD)
		}
	}
	le.PutUint16(dst[start+5:], uint16(len(dst)-start-prefixSize+2))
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
	length := int(le.Uint16(p[5:]))
	switch size := prefixSize + length; {
	case length < 3 || length > maxLength:
		return bus.Noise
	case len(p) < size:
		return bus.Partial
	case crc(p[:size-2]) == le.Uint16(p[size-2:]):
		return size
	}
	return bus.Noise
}

func (framing) Open(frame []byte) (id, instruction byte, params []byte) {
	stuffed := frame[prefixSize : len(frame)-2]
	body := stuffed[:0]
	for i := 0; i < len(stuffed); i++ {
		if body = append(body, stuffed[i]); endsLikeHeader(body) {
			i++
		}
	}
	return frame[4], body[0], body[1:]
}
