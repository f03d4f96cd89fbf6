package kernel

import "math"

// Read loads every value of w and does next to nothing with it. The time that
// it takes over a model's weights is the limit for an inference that uses each
// once. The result is the OR of their bits.
func Read(w []float32) (bits uint32) {
	for _, v := range w {
		bits |= math.Float32bits(v)
	}
	return bits
}
