package kernel

// A row's sums take the inputs in order, so stopping after any input and going on later changes no bit.

// Begin sets sums[:Out] = x W + bias, where x is only the first of the inputs.
func (d *Dense) Begin(sums, x []float32) { d.part(sums, d.packed[:roundUp(d.out, strip)], x, 0) }

// Finish is Apply, given the sums that Begin made of x[:done]. It leaves them as they are.
func (d *Dense) Finish(y, sums, x []float32, done int) {
	d.part(y, sums, x[:d.in], done)
	d.act.Apply(y[:d.out], y)
}

// part sets y to start and the products of x[from:].
func (d *Dense) part(y, start, x []float32, from int) {
	y, x = y[:d.out:len(y)], x[from:]
	if len(x) == 0 {
		copy(y, start)
		return
	}
	for first := 0; first < d.out; first += panel {
		sums := y[first:min(first+panel, d.out)]
		_, stride, _ := d.locate(first)
		// The same layout, with the rows before from left behind.
		rest := Dense{layout: d.layout}
		if d.halves != nil {
			rest.halves = d.halves[from*stride:]
			rest.sumHalves(sums, start[first:], x, first)
		} else {
			rest.packed = d.packed[from*stride:]
			sumRow(sums, start[first:], x, rest.panel(first))
		}
	}
}
