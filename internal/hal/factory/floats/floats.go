// Package floats reads and writes little-endian float32s, as the makers' datagrams hold them.
package floats

import (
	"encoding/binary"
	"math"
)

// Get reads the number at the start of p.
func Get(p []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(p)) }

// Fill reads as many numbers as there is room for in values.
func Fill(values []float32, p []byte) {
	for i := range values {
		values[i] = Get(p[4*i:])
	}
}

// Put writes the values one after another.
func Put(p []byte, values ...float32) {
	for i, v := range values {
		binary.LittleEndian.PutUint32(p[4*i:], math.Float32bits(v))
	}
}
