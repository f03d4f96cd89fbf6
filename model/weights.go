package model

import "github.com/trotrt/trot/model/internal/kernel"

// sliceLength is 32 KB of weights: under a microsecond from a core's own cache, and a few from memory.
const sliceLength = 8 << 10

// ReadSlice is the i-th small part of [Model.ReadWeights], for a caller who keeps the weights in the cache
// and must be able to stop at any moment. It reports whether there is such a part.
func (m *Model) ReadSlice(i int) bool {
	from := i * sliceLength
	for _, w := range m.weights {
		if from < len(w) {
			kernel.Read(w[from:min(from+sliceLength, len(w))])
			return true
		}
		from -= (len(w) + sliceLength - 1) / sliceLength * sliceLength
	}
	return false
}
