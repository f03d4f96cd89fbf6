package prim

import (
	"math"
	"slices"
)

// Splits reports whether the product is of one row by one matrix, whose sums can stop halfway.
func (d Dense) Splits() bool { return d.Rows == 1 && d.groups == 1 }

// BindEarly is Bind for a product that Splits. early sums the first known values of the row. If run then finds just
// those values there, it goes on from that sum; if not, it sums them anew. So early can never change a result.
func (d Dense) BindEarly(out []float32, in [][]float32, known int) (early, run func()) {
	x, weights := in[0], d.Pack()[0]
	sums, summed := make([]float32, d.out), make([]float32, known)
	valid := false
	current := func() bool { return valid && slices.EqualFunc(summed, x[:known], sameBits) }
	early = func() {
		if !current() {
			copy(summed, x)
			weights.Begin(sums, summed)
			valid = true
		}
	}
	product := func() {
		if current() {
			weights.Finish(out, sums, x, known)
		} else {
			weights.Apply(out, x)
		}
	}
	return early, d.after(product, out, in)
}

func sameBits(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
