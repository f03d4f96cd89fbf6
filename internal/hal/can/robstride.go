package can

import (
	"encoding/binary"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// RobStrideUSB is RobStride's own adapter, a plain serial port. It has neither a checksum nor escapes.
var RobStrideUSB = &Carrier{
	Name: "robstride_usb", Baud: 921_600, Takes: Extended,
	ToBus:  Codec{appendRobStride, parseRobStrideFromHost},
	ToHost: Codec{appendRobStride, parseRobStride},
	start:  robStrideStart,
	// The size of its buffer is not known, so few frames are in flight.
	burstFrames: 3,
	adapter:     adapterModel{buffer: 4 * robStrideLongest, queue: 32, answersChatter: "OK\r\n"},
}

const (
	robStrideStart               = "AT+AT\r\n"
	robStrideHead, robStrideTail = "AT", "\r\n"
	// robStrideExtended is the three bits below the identifier.
	robStrideExtended = 0b100
	robStrideDataAt   = 7
	robStrideLongest  = robStrideDataAt + maxClassicSize + len(robStrideTail)
)

func appendRobStride(dst []byte, f Frame) []byte {
	dst = append(dst, robStrideHead...)
	dst = binary.BigEndian.AppendUint32(dst, f.ID<<3|robStrideExtended)
	dst = append(dst, byte(f.Size))
	dst = append(dst, f.Payload()...)
	return append(dst, robStrideTail...)
}

// parseRobStride goes by the length, since the data may hold the head and the tail.
func parseRobStride(p []byte) (Frame, int) {
	if !bus.Starts(p, robStrideHead) {
		return Frame{}, bus.Noise
	}
	if len(p) < robStrideDataAt {
		return Frame{}, bus.Partial
	}
	word := binary.BigEndian.Uint32(p[len(robStrideHead):])
	f := Frame{ID: word >> 3, Extended: true, Size: int(p[robStrideDataAt-1])}
	if word&0b111 != robStrideExtended || !f.valid() {
		return Frame{}, bus.Noise
	}
	size := robStrideDataAt + f.Size + len(robStrideTail)
	if len(p) < size {
		return Frame{}, bus.Partial
	}
	if !bus.Starts(p[robStrideDataAt+f.Size:], robStrideTail) {
		return Frame{}, bus.Noise
	}
	copy(f.Payload(), p[robStrideDataAt:])
	return f, size
}

func parseRobStrideFromHost(p []byte) (Frame, int) {
	if f, size := parseChatter(p, robStrideStart); size != bus.Noise {
		return f, size
	}
	return parseRobStride(p)
}
