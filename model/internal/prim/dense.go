package prim

import (
	"math"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
)

// Layer is known weights in one or more groups, packed once however many steps use them.
type Layer struct {
	layerKey
	in, out int // of each group
	packed  []*kernel.Dense
	shared  bool   // several rows or windows share each load of a weight, so fetching them is not the limit
	model   *int64 // the bytes of all the layers of its model
}

type layerKey struct {
	weights, bias Span // bias may be absent
	groups, first int  // the sizes of the first two axes
	outputsFirst  bool
}

// layer finds the layer of w, which is [groups, out, in] or [groups, in, out].
func (b *Builder) layer(w, bias Value, outputsFirst bool) *Layer {
	key := layerKey{w.Span, bias.Span, w.Shape[0], w.Shape[1], outputsFirst}
	if l := b.layers[key]; l != nil {
		return l
	}
	l := &Layer{layerKey: key, model: b.layerBytes, in: w.Shape[1], out: w.Shape[2]}
	if outputsFirst {
		l.in, l.out = l.out, l.in
	}
	const overhead = 128 // of a group, besides its weights
	b.packBytes -= int64(l.groups) * (kernel.PackedBytes(l.in, l.out) + overhead)
	if b.packBytes < 0 {
		Refusef("the weights, once packed, are over the size limit of %d MiB", ir.MaxWeightBytes>>20)
	}
	*b.layerBytes += 4 * int64(w.Len)
	b.layers[key] = l
	return l
}

func (l *Layer) group(g int) (w kernel.Matrix, bias []float32) {
	size := l.in * l.out
	w = kernel.Matrix{Data: l.weights.Data()[g*size:][:size], In: l.in, Out: l.out, InStride: l.out, OutStride: 1}
	if l.outputsFirst {
		w.InStride, w.OutStride = 1, l.in
	}
	if l.bias.Buf != nil {
		bias = l.bias.Data()[g*l.out:][:l.out]
	}
	return w, bias
}

// share keeps the weights in 32 bits, though folding a constant may have packed them in 16 already.
func (l *Layer) share() {
	if !l.shared {
		l.shared, l.packed = true, nil
	}
}

// Pack returns the kernels' form of each group. It is made on the first call, which belongs to
// the load, after every check: a refusal should not wait for it.
func (l *Layer) Pack() []*kernel.Dense {
	pack := kernel.NewDense
	if !l.shared && kernel.HalvesPay(*l.model) {
		pack = kernel.NewCompact
	}
	for g := len(l.packed); g < l.groups; g++ {
		w, bias := l.group(g)
		l.packed = append(l.packed, pack(w, bias, kernel.Activation{}))
	}
	return l.packed
}

// Weights packs the layer, and returns the memory of each group.
func (l *Layer) Weights() (all [][]float32) {
	for _, group := range l.Pack() {
		all = append(all, group.Weights())
	}
	return all
}

// Cost implements Op for the products of a layer.
func (l *Layer) Cost(n int) int64 { return int64(n) * int64(l.in) }

// Dense multiplies [groups, Rows, in] by a layer, which gives [Rows, groups × out].
// It then adds its second operand, if it has one, and applies Then.
type Dense struct {
	*Layer
	Rows int
	Then *Unary
}

// Grouped multiplies x, which is [groups, rows, in], by the known w, which is [groups, in, out] or
// has its outputs first. It adds the bias, which is known or absent. The result is [rows, groups × out].
func (b *Builder) Grouped(x, w, bias Value, outputsFirst bool) Value {
	l, rows := b.layer(w, bias, outputsFirst), x.Shape[1]
	if rows > 1 {
		l.share()
	}
	return b.emit(Dense{Layer: l, Rows: rows}, x.Type, ir.Shape{rows, l.groups * l.out}, x.Span)
}

// Bind implements Op.
func (d Dense) Bind(out []float32, in [][]float32) func() {
	x, groups := in[0], d.Pack()
	product := func() { d.rows(out, x, groups) }
	if len(out) == d.out {
		only := groups[0]
		product = func() { only.Apply(out, x) }
	}
	return d.after(product, out, in)
}

// after adds to a product the sum and the activation that follow it.
func (d Dense) after(product func(), out []float32, in [][]float32) func() {
	if len(in) > 1 {
		product = sequence(product, Add.Bind(out, [][]float32{out, in[1]}))
	}
	if d.Then != nil {
		product = sequence(product, d.Then.Bind(out, [][]float32{out}))
	}
	return product
}

func sequence(first, second func()) func() {
	return func() {
		first()
		second()
	}
}

func (d Dense) rows(out, x []float32, groups []*kernel.Dense) {
	for g, packed := range groups {
		packed.ApplyRows(out[g*d.out:], d.groups*d.out, x[g*d.Rows*d.in:], d.in, d.Rows)
	}
}

// coarseAbove is the cost from which a product is bounded by fewer and looser intervals, to save time.
const coarseAbove = 1 << 18

// Bound implements Op.
func (d Dense) Bound(out []Interval, in [][]Interval) {
	width, count := d.groups*d.out, d.Rows
	for g := range d.groups {
		row := func(i int) []Interval { return in[0][(g*count+i)*d.in:][:d.in] }
		result := func(i int) []Interval { return out[i*width+g*d.out:][:d.out] }
		if d.Cost(len(out)) <= coarseAbove {
			for i := range count {
				d.boundRow(result(i), g, row(i))
			}
			continue
		}
		every := slices.Clone(row(0))
		for i := 1; i < count; i++ {
			for k, x := range row(i) {
				every[k] = every[k].Hull(x)
			}
		}
		d.boundRow(result(0), g, every)
		for i := range count {
			copy(result(i), result(0))
		}
	}
	if len(in) > 1 {
		Add.Bound(out, [][]Interval{out, in[1]})
	}
	if d.Then != nil {
		d.Then.Bound(out, [][]Interval{out})
	}
}

func (l *Layer) boundRow(out []Interval, group int, row []Interval) {
	for j := range out {
		out[j] = l.boundOutput(group, j, row)
	}
}

func (l *Layer) boundOutput(group, j int, row []Interval) Interval {
	w, bias := l.group(group)
	var sum dot
	if bias != nil {
		sum = sum.plus(Point(1), bias[j])
	}
	for i, x := range row {
		sum = sum.plus(x, w.Data[i*w.InStride+j*w.OutStride])
	}
	return sum.bound(l.in)
}

// dot bounds a sum of products, as its middle and radius, both doubled. A product of two
// float32 values is exact in float64.
type dot struct{ middle, radius, size float64 }

func (d dot) plus(x Interval, weight float32) dot {
	a, b := float64(float64(x.Lo)*float64(weight)), float64(float64(x.Hi)*float64(weight))
	middle, radius := a+b, math.Abs(a-b)
	return dot{d.middle + middle, d.radius + radius, d.size + (math.Abs(middle) + radius)}
}

// bound allows for the rounding of n steps in float32, and for overflow on the way.
func (d dot) bound(n int) Interval {
	const ulp, tiny = 0x1p-23, 0x1p-149
	steps := float64(n + 2)
	slack := float64(steps * (float64(d.size*ulp) + 2*tiny))
	if !(d.size+slack < 2*math.MaxFloat32) {
		return unknown
	}
	return Interval{float32((d.middle - d.radius - slack) / 2), float32((d.middle + d.radius + slack) / 2)}
}
