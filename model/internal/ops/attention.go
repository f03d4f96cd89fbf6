package ops

import (
	"slices"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// attention is scaled dot-product attention, without a cache of past keys.
func attention(c *call) value {
	c.ignore("softmax_precision", "qk_matmul_output_mode")
	if slices.ContainsFunc(c.in[min(4, len(c.in)):], value.Given) {
		prim.Refusef("a cache of past keys and values is not supported; export with an opset below 23")
	}
	q, k, v := c.heads(0, "q_num_heads"), c.heads(1, "kv_num_heads"), c.heads(2, "kv_num_heads")
	batch, heads, queries, groups, keys := q.Shape[0], q.Shape[1], q.Shape[2], k.Shape[1], k.Shape[2]
	if q.Len == 0 || k.Len == 0 || heads%groups != 0 {
		prim.Refusef("cannot apply queries of %v to keys of %v", q.Shape, k.Shape)
	}
	wantShape("key", k, batch, groups, keys, q.Shape[3])
	wantShape("value", v, batch, groups, keys, v.Shape[3])
	// Heads that share keys are more rows of one product.
	stacked := func(x value) value { return x.Reshape(batch, groups, heads/groups*queries, x.Shape[3]) }
	scores := c.MatMul(stacked(q), c.Permute(k, 0, 1, 3, 2)).Reshape(batch, heads, queries, keys)
	scores = c.mul(scores, number(c.float("scale", 1/fmath.Sqrt(float32(q.Shape[3])))))
	if c.float("softcap", 0) != 0 {
		prim.Refusef("softcap is not supported; export with an opset below 23")
	}
	if mask := c.optional(3); mask.Given() {
		scores = c.masked(scores, mask)
	}
	if c.flag("is_causal") {
		scores = c.masked(scores, c.triangle(ir.Shape{queries, keys}, 0, false))
	}
	y := c.MatMul(stacked(c.softmax(scores, []int{3})), v).Reshape(batch, heads, queries, v.Shape[3])
	if c.in[0].Rank() == 3 {
		return c.Permute(y, 0, 2, 1, 3).Reshape(batch, queries, heads*v.Shape[3])
	}
	return y
}

// heads is an input as [batch, heads, time, features].
func (c *call) heads(i int, count string) value {
	x, n := c.in[i], c.integer(count, 0)
	if wantRank("input", x, 3, 4); x.Rank() == 4 {
		return x
	}
	if n < 1 || x.Shape[2]%n != 0 {
		prim.Refusef("its %s is %d, which does not divide its input of %v", count, n, x.Shape)
	}
	return c.Permute(x.Reshape(x.Shape[0], x.Shape[1], n, x.Shape[2]/n), 0, 2, 1, 3)
}

func (c *call) masked(scores, mask value) value {
	if mask.Type == ir.Bool {
		mask = c.Where(mask, number(0), number(-prim.Inf))
	}
	return c.add(scores, c.Expand(mask, scores.Shape))
}
