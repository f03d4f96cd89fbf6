package ops

import (
	"math"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

var constants = map[string]operator{
	"Constant": {lower: constant},
	"Range":    {least: 3, most: 3, lower: arange},
	"NonZero":  {least: 1, most: 1, takesInf: true, lower: nonZero},
	"ConstantOfShape": {least: 1, most: 1, lower: func(c *call) value {
		filler := number(0)
		if c.has("value") {
			filler = wantScalar("value", c.tensor("value"))
		}
		return c.Expand(filler, c.parameter(0, "shape"))
	}},
	"Shape": {least: 1, most: 1, takesInf: true, lower: func(c *call) value {
		shape := c.in[0].Shape
		rank := len(shape)
		from := clampIndex(c.integer("start", 0), rank, 0, rank)
		to := clampIndex(c.integer("end", rank), rank, 0, rank)
		return c.Table(ir.Int64, ir.Shape{max(0, to-from)}, func(i int) float32 { return float32(shape[from+i]) })
	}},
	"Size": {least: 1, most: 1, takesInf: true, lower: func(c *call) value {
		if n := c.in[0].Len; n > ir.MaxExact {
			prim.Refusef("a size of %d is over the limit of %d", n, ir.MaxExact)
		}
		return prim.Scalar(ir.Int64, float32(c.in[0].Len))
	}},
}

// clampIndex counts a negative index from the end of an axis, and keeps it between lo and hi.
func clampIndex(i, size, lo, hi int) int {
	if i < 0 {
		i += size
	}
	return min(max(i, lo), hi)
}

// tensor gives one value for a tensor however often a function that holds it is called, so that it
// is checked and packed once.
func (c *call) tensor(name string) value {
	t := attr[*ir.Tensor](c, name, nil)
	if _, ok := c.tensors[t]; !ok {
		c.tensors[t] = prim.Constant(supported(t.Type), t.Shape, t.Data)
	}
	return c.tensors[t]
}

func constant(c *call) value {
	switch {
	case c.has("value"):
		return c.tensor("value")
	case c.has("sparse_value"):
		return c.tensor("sparse_value")
	case c.has("value_float"):
		return number(attr[float32](c, "value_float", 0))
	case c.has("value_int"):
		return prim.Scalar(ir.Int64, float32(attr[int64](c, "value_int", 0)))
	case c.has("value_floats"):
		list := attr[[]float32](c, "value_floats", nil)
		return prim.Constant(ir.Float, ir.Shape{len(list)}, list)
	case c.has("value_ints"):
		list := attr[[]int64](c, "value_ints", nil)
		return c.Table(ir.Int64, ir.Shape{len(list)}, func(i int) float32 { return float32(list[i]) })
	}
	prim.Refusef("has no numeric value")
	return value{}
}

func arange(c *call) value {
	start := float64(c.scalar(0, "start"))
	limit := float64(c.scalar(1, "limit"))
	delta := float64(c.scalar(2, "delta"))
	if delta == 0 {
		prim.Refusef("its delta is 0")
	}
	n := max(0, whole(float32(math.Ceil((limit-start)/delta))))
	return c.Table(c.in[0].Type, ir.Shape{n}, func(i int) float32 { return float32(start + float64(float64(i)*delta)) })
}

func nonZero(c *call) value {
	x, data := c.in[0], c.known(0, "input")
	if x.Rank() == 0 {
		x = x.Reshape(1)
	}
	c.Spend(len(data))
	var found []int32
	for i, v := range data {
		if v != 0 {
			found = append(found, int32(i))
		}
	}
	strides := x.Shape.Strides()
	return c.Table(ir.Int64, ir.Shape{x.Rank(), len(found)}, func(i int) float32 {
		axis := i / len(found)
		return float32(int(found[i%len(found)]) / strides[axis] % x.Shape[axis])
	})
}
