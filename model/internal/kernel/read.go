package kernel

import "math"

// Read loads every value of w and does next to nothing with it. The time that
// it takes over a model's weights is the limit for an inference that uses each
// once. The result is the OR of their bits.
func Read(w []float32) (bits uint32) {
	if rows := len(w) / panel; vector && rows > 0 {
		var parts [lanes]uint32
		readPanels(&w[0], rows, &parts)
		for _, p := range parts {
			bits |= p
		}
		w = w[rows*panel:]
	}
	for _, v := range w {
		bits |= math.Float32bits(v)
	}
	return bits
}
