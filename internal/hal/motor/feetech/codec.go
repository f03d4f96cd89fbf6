package feetech

import (
	"math"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	header     = "\xFF\xFF"
	prefixSize = 4 // header, id, length
	// maxLength allows a goal for each of 32 servos. A longer length is taken for noise.
	maxLength = 132
)

func checksum(p []byte) (sum byte) {
	for _, b := range p {
		sum += b
	}
	return ^sum
}

// framing implements servo.Framing. A reply has its status where a request has its instruction.
type framing struct{}

func (framing) AddressSize() int { return 1 }

func (framing) Append(dst []byte, id, instruction byte, params []byte) []byte {
	start := len(dst) + len(header)
	dst = append(dst, header...)
	dst = append(dst, id, byte(len(params)+2), instruction) // the length counts the instruction and the checksum
	dst = append(dst, params...)
	return append(dst, checksum(dst[start:]))
}

func (framing) Split(p []byte) int {
	if !bus.Starts(p, header) {
		return bus.Noise
	}
	if len(p) < prefixSize {
		return bus.Partial
	}
	id, length := p[2], int(p[3])
	size := prefixSize + length
	switch {
	case id == 0xFF || length < 2 || length > maxLength:
		return bus.Noise
	case len(p) < size:
		return bus.Partial
	case checksum(p[len(header):size-1]) == p[size-1]:
		return size
	}
	return bus.Noise
}

func (framing) Open(frame []byte) (id, instruction byte, params []byte) {
	return frame[2], frame[4], frame[5 : len(frame)-1]
}

// signed reads a magnitude with its sign in bit 15.
func signed(raw uint32) float32 {
	if raw&0x8000 != 0 {
		return -float32(raw & 0x7FFF)
	}
	return float32(raw)
}

// unsigned undoes signed, to the nearest count.
func unsigned(v float32) uint32 {
	magnitude := uint32(math.Round(math.Abs(float64(bus.Clamp(v, -0x7FFF, 0x7FFF)))))
	if v < 0 && magnitude > 0 {
		return magnitude | 0x8000
	}
	return magnitude
}
