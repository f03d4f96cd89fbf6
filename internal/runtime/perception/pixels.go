package perception

import (
	"encoding/binary"
	"math"
)

// Encoding is a way to write a pixel of depth, under the name that ROS gives it.
type Encoding struct {
	Name string
	// Size is that of one pixel, in bytes.
	Size int
}

// Encodings lists those that are taken. Two bytes are whole millimetres, and four or eight are a float in metres.
var Encodings = [...]Encoding{{"16UC1", 2}, {"mono16", 2}, {"32FC1", 4}, {"64FC1", 8}}

// Facts about Encodings, for messages and buffers.
const (
	EncodingNames = "16UC1, mono16, 32FC1 or 64FC1"
	MaxPixelSize  = 8
)

// FindEncoding does not allocate.
func FindEncoding(name []byte) (e Encoding, found bool) {
	for _, e := range Encodings {
		if e.Name == string(name) {
			return e, true
		}
	}
	return Encoding{}, false
}

// Decode reads a value for each of into. data must hold that many.
func (e Encoding) Decode(into []float32, data []byte, order binary.ByteOrder) {
	for i := range into {
		pixel := data[i*e.Size:]
		switch e.Size {
		case 2:
			into[i] = float32(order.Uint16(pixel)) / 1000
		case 4:
			into[i] = math.Float32frombits(order.Uint32(pixel))
		default:
			into[i] = float32(math.Float64frombits(order.Uint64(pixel)))
		}
	}
}

// tooNear is the depth of what is closer than a camera can measure: one millimetre, since 0 means no reading.
const tooNear = 0.001

// Clean readies the values of a depth image for the tick, where only 0 stands for no reading.
// Cameras also say NaN for that, +Inf for too far, and -Inf for too near. Any other input is left as it is,
// so that a value which is not finite remains a fault.
func (in Input) Clean(values []float32) {
	if in.Image == nil {
		return
	}
	for i, depth := range values {
		switch {
		case math.IsInf(float64(depth), -1):
			values[i] = tooNear
		case !(depth > 0 && depth <= math.MaxFloat32):
			values[i] = 0
		}
	}
}
