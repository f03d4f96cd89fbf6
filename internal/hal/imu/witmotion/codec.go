package witmotion

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Baud is the rate that Trot uses unless told another, and FactoryBaud that of a new IMU.
const (
	Baud        = 115200
	FactoryBaud = 9600
)

// Bauds are the rates that can carry the stream, in the order of their codes from firstBaudCode.
var Bauds = []int{115200, 230400, 460800, 921600}

const (
	firstBaudCode = 6

	// A frame is its header, a kind, four values of 16 bits and a checksum.
	frameHeader = 0x55
	frameSize   = 11
	// A write is its header, a register and a value of 16 bits.
	writeHeader = "\xFF\xAA"
	writeSize   = 5

	// Kinds of frame. The content register has bit 1<<(kind-0x50) for each.
	kindAcceleration, kindGyro, kindAngles = 0x51, 0x52, 0x53

	registerContent, registerRate, registerBaud    = 0x02, 0x03, 0x04
	registerFilter, registerFusion, registerUnlock = 0x1F, 0x24, 0x69

	filter94Hz, filter21Hz = 2, 4
	withoutMagnetometer    = 1

	unlockKey     = 0xB588
	neededContent = 0x0E
	rate200Hz     = 0x0B
	samplePeriod  = 5 * time.Millisecond
)

// fullScale is by kind, from kindAcceleration.
var fullScale = [3]float32{16 * 9.80665, 2000 * math.Pi / 180, math.Pi}

func checksum(p []byte) (sum byte) {
	for _, b := range p {
		sum += b
	}
	return sum
}

func splitFrame(p []byte) int {
	switch {
	case p[0] != frameHeader || len(p) > 1 && p[1]>>4 != 5: // every kind is 0x5N
		return bus.Noise
	case len(p) < frameSize:
		return bus.Partial
	case checksum(p[:frameSize-1]) != p[frameSize-1]:
		return bus.Noise
	}
	return frameSize
}

// decodeFrame gives the kind, counted from kindAcceleration, or -1 for one that is not used.
func decodeFrame(p []byte) (kind int, v [3]float32) {
	if p[1] < kindAcceleration || p[1] > kindAngles {
		return -1, v
	}
	kind = int(p[1] - kindAcceleration)
	for i := range v {
		v[i] = float32(int16(binary.LittleEndian.Uint16(p[2+2*i:]))) / 32768 * fullScale[kind]
	}
	return kind, v
}

func appendFrame(dst []byte, kind int, v [3]float32) []byte {
	start := len(dst)
	dst = append(dst, frameHeader, byte(kindAcceleration+kind))
	for _, x := range v {
		raw := math.Round(float64(bus.Clamp(x/fullScale[kind]*32768, -32768, 32767)))
		dst = binary.LittleEndian.AppendUint16(dst, uint16(int16(raw)))
	}
	dst = append(dst, 0, 0)
	return append(dst, checksum(dst[start:]))
}

func appendWrite(dst []byte, register byte, value uint16) []byte {
	dst = append(dst, writeHeader...)
	dst = append(dst, register)
	return binary.LittleEndian.AppendUint16(dst, value)
}

func splitWrite(p []byte) int {
	switch {
	case !bus.Starts(p, writeHeader):
		return bus.Noise
	case len(p) < writeSize:
		return bus.Partial
	}
	return writeSize
}
