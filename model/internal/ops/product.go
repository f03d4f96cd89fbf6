package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

var products = map[string]operator{
	"Gemm":      {least: 2, most: 3, lower: gemm},
	"MatMul":    {least: 2, most: 2, lower: func(c *call) value { return c.matMul(c.in[0], c.in[1]) }},
	"Einsum":    {least: 1, most: 8, lower: einsum},
	"Attention": {least: 3, most: 7, takesInf: true, lower: attention},
}

func gemm(c *call) value {
	x, w, bias := c.in[0], c.in[1], c.optional(2)
	wantRank("first operand", x, 2, 2)
	wantRank("second operand", w, 2, 2)
	c.ignore("broadcast") // before opset 7, it allowed what is now the rule
	if c.flag("transA") {
		x = c.Permute(x, 1, 0)
	}
	alpha, beta, transposed := c.float("alpha", 1), c.float("beta", 1), c.flag("transB")
	if bias.Given() && beta != 1 {
		bias = c.mul(bias, number(beta))
	}
	n := w.Shape[1]
	if transposed {
		n = w.Shape[0]
	}
	if alpha == 1 && (slices.Equal(bias.Shape, ir.Shape{n}) || slices.Equal(bias.Shape, ir.Shape{1, n})) {
		return c.Linear(x, w, bias, transposed)
	}
	y := c.Linear(x, w, value{}, transposed)
	if alpha != 1 {
		y = c.mul(y, number(alpha))
	}
	if bias.Given() {
		y = c.add(y, c.Expand(bias, y.Shape))
	}
	return y
}

// matMul follows NumPy: a vector is a matrix of one row on the left, and of one column on the right.
func (c *call) matMul(x, w value) value {
	wantRank("first operand", x, 1, ir.MaxRank)
	wantRank("second operand", w, 1, ir.MaxRank)
	var matrix ir.Shape // the result's last axes
	if x.Rank() == 1 {
		x = x.Reshape(1, x.Len)
	} else {
		matrix = append(matrix, x.Shape[x.Rank()-2])
	}
	if w.Rank() == 1 {
		w = w.Reshape(w.Len, 1)
	} else {
		matrix = append(matrix, w.Shape[w.Rank()-1])
	}
	xs, ws := x.Rank()-2, w.Rank()-2
	shape := slices.Concat(prim.Broadcast(x.Shape[:xs], w.Shape[:ws]), matrix)
	if w.Shape[:ws].Len() != 1 || x.Shape[xs+1] != w.Shape[ws] {
		return c.MatMul(x, w).Reshape(shape...)
	}
	return c.Linear(rows(x, xs+1), w.Reshape(w.Shape[ws:]...), value{}, false).Reshape(shape...)
}

// rows is x as a matrix whose columns are the axes from the given one on.
func rows(x value, axis int) value { return x.Reshape(x.Shape[:axis].Len(), x.Shape[axis:].Len()) }
