package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// These pick or replace values by position, as x[:, joints] and x[:, :3] = y do in PyTorch.
var indexing = map[string]operator{
	"Trilu":           rearranging(1, 2, triangle),
	"GatherND":        rearranging(2, 2, gatherND),
	"GatherElements":  rearranging(2, 2, gatherElements),
	"ScatterND":       rearranging(3, 3, scatterND),
	"ScatterElements": rearranging(3, 3, scatterElements),
	"OneHot":          {least: 3, most: 3, lower: oneHot},
}

// position checks an index along an axis of x, and counts a negative one from the end.
func position(index float32, x value, axis int) int {
	at, size := whole(index), x.Shape[axis]
	if at < -size || at >= size {
		prim.Refusef("index %d is out of range for axis %d of %v", at, axis, x.Shape)
	}
	return (at + size) % size
}

func (c *call) fixedIndices() []float32 {
	if !c.in[1].Known() {
		prim.Refusef("its list of indices (%s) is not a constant; "+
			"docs/models.md says where indices may depend on the inputs", ir.Quote(c.g.Names[c.node.Inputs[1]]))
	}
	c.Spend(c.in[1].Len)
	return c.in[1].Data()
}

// pick is the values of x at some places in row-major order, as a tensor of the given shape.
// Each place stands for n values.
func (c *call) pick(x value, places []int, n int, shape ir.Shape) value {
	picked := c.Take(x.Reshape(x.Len/max(n, 1), n), 0, len(places), func(i int) int { return places[i] }, value{})
	return picked.Reshape(shape...)
}

// tuples reads input 1 as tuples of indices into the axes of input 0 that follow its batch axes.
// It returns which slice each names, and the shape of a slice.
func (c *call) tuples(batch int) (places []int, slice ir.Shape) {
	x, indices := c.in[0], c.in[1]
	wantRank("list of indices", indices, 1, ir.MaxRank)
	last := indices.Rank() - 1
	depth := indices.Shape[last]
	axesExist := batch >= 0 && batch <= last && depth >= 1 && batch+depth <= x.Rank()
	if !axesExist || !slices.Equal(x.Shape[:batch], indices.Shape[:batch]) {
		prim.Refusef("indices of %v, with %d batch axes, do not fit its input of %v", indices.Shape, batch, x.Shape)
	}
	each := indices.Shape[batch:last].Len()
	for tuple := range slices.Chunk(c.fixedIndices(), depth) {
		at := len(places) / each
		for i, index := range tuple {
			at = at*x.Shape[batch+i] + position(index, x, batch+i)
		}
		places = append(places, at)
	}
	return places, x.Shape[batch+depth:]
}

// elements reads input 1 as an index along one axis of input 0, for each position along the others.
func (c *call) elements() (places []int) {
	x, indices := c.in[0], c.in[1]
	axis, strides := axisOf(c.integer("axis", 0), x.Rank()), x.Shape.Strides()
	wantRank("list of indices", indices, x.Rank(), x.Rank())
	for i, index := range c.fixedIndices() {
		at := position(index, x, axis) * strides[axis]
		for a, n := range slices.Backward(indices.Shape) {
			if a != axis {
				at += position(float32(i%n), x, a) * strides[a]
			}
			i /= n
		}
		places = append(places, at)
	}
	return places
}

func gatherND(c *call) value {
	x, indices, batch := c.in[0], c.in[1], c.integer("batch_dims", 0)
	last := indices.Rank() - 1
	if !indices.Known() && batch == 0 && last >= 0 && indices.Shape[last] == 1 && x.Rank() > 0 {
		return c.Lookup(x, 0, indices.Reshape(indices.Shape[:last]...))
	}
	places, slice := c.tuples(batch)
	return c.pick(x, places, slice.Len(), slices.Concat(indices.Shape[:last], slice))
}

func gatherElements(c *call) value {
	x, indices := c.in[0], c.in[1]
	if indices.Known() {
		return c.pick(x, c.elements(), 1, indices.Shape)
	}
	axis := axisOf(c.integer("axis", 0), x.Rank())
	wantRank("list of indices", indices, x.Rank(), x.Rank())
	lines := indices.Shape.With(axis, x.Shape[axis])
	for a, n := range lines {
		if n > x.Shape[a] {
			prim.Refusef("indices of %v reach past axis %d of its input of %v", indices.Shape, a, x.Shape)
		}
	}
	return c.Pick(c.Strided(x, 0, lines, x.Shape.Strides()), axis, indices)
}

func scatterND(c *call) value {
	places, slice := c.tuples(0)
	wantShape("update", c.in[2], slices.Concat(c.in[1].Shape[:c.in[1].Rank()-1], slice)...)
	return c.replace(places, slice.Len())
}

func scatterElements(c *call) value {
	x, indices, updates := c.in[0], c.in[1], c.in[2]
	axis := axisOf(c.integer("axis", 0), x.Rank())
	wantRank("list of indices", indices, x.Rank(), x.Rank())
	wantShape("update", updates, indices.Shape...)
	if indices.Known() || !slices.Equal(indices.Shape.With(axis, 0), x.Shape.With(axis, 0)) {
		return c.replace(c.elements(), 1)
	}
	c.choice("reduction", "none")
	return c.Put(x, axis, indices, updates)
}

// replace is input 0 with the slices of input 2, of n values each, put in the given places.
func (c *call) replace(places []int, n int) value {
	c.choice("reduction", "none")
	x, updates := c.in[0], c.in[2]
	if x.Len == 0 {
		return x
	}
	count := x.Len / n
	c.Spend(2 * count)
	from := upTo(count)
	for i, at := range places {
		from[at] = count + i
	}
	return c.pick(c.Concat(0, x.Reshape(count, n), updates.Reshape(len(places), n)), from, n, x.Shape)
}

func triangle(c *call) value {
	x, diagonal, upper := c.in[0], 0, c.integer("upper", 1) != 0
	wantRank("input", x, 2, ir.MaxRank)
	if c.optional(1).Given() {
		diagonal = whole(c.scalar(1, "k"))
	}
	return c.Where(c.triangle(x.Shape[x.Rank()-2:], diagonal, upper), x, prim.Scalar(x.Type, 0)).As(x.Type)
}

// triangle is true on a diagonal of a matrix, and above or below it.
func (c *call) triangle(matrix ir.Shape, diagonal int, upper bool) value {
	return c.Table(ir.Bool, matrix, func(i int) float32 {
		at := i%matrix[1] - i/matrix[1]
		return truth(at == diagonal || (at > diagonal) == upper)
	})
}

// oneHot gives NaN for an index that is NaN, so that a broken choice cannot pass for no choice.
func oneHot(c *call) value {
	indices := c.Map(truncate, c.in[0])
	depth := whole(c.scalar(1, "depth"))
	values := c.in[2]
	wantShape("list of values", values, 2)
	axis := axisOf(c.integer("axis", -1), indices.Rank()+1)
	indices = indices.Reshape(slices.Insert(slices.Clone(indices.Shape), axis, 1)...)

	alongAxis := slices.Repeat(ir.Shape{1}, indices.Rank()).With(axis, depth)
	classes := c.Table(ir.Int64, alongAxis, func(i int) float32 { return float32(i) })
	names := func(index, class float32) bool { return index == class || index+float32(depth) == class }
	hot := c.Zip(relation(names), indices, classes)
	y := c.Where(hot, c.plane(values, 1), c.plane(values, 0))
	return c.sub(y, c.mul(c.Map(abs, indices), number(0)))
}
