package ops

import (
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
	"github.com/trotrt/trot/model/internal/prim"
)

// The inputs of Attention.
const (
	inQuery = iota
	inKey
	inValue
	inMask
	inPastKey
	inPastValue
	inKeyCounts
)

// attention is scaled dot-product attention.
func attention(c *call) value {
	c.ignore("softmax_precision")
	q := c.heads(inQuery, "q_num_heads")
	k := c.afterPast(inPastKey, c.heads(inKey, "kv_num_heads"))
	v := c.afterPast(inPastValue, c.heads(inValue, "kv_num_heads"))
	batch, heads, queries := q.Shape[0], q.Shape[1], q.Shape[2]
	groups, keys := k.Shape[1], k.Shape[2]
	if q.Len == 0 || k.Len == 0 || heads%groups != 0 {
		prim.Refusef("cannot apply queries of %v to keys of %v", q.Shape, k.Shape)
	}
	wantShape("key", k, batch, groups, keys, q.Shape[3])
	wantShape("value", v, batch, groups, keys, v.Shape[3])

	// Heads that share keys are more rows of one product.
	stacked := func(x value) value { return x.Reshape(batch, groups, heads/groups*queries, x.Shape[3]) }
	scores := c.MatMul(stacked(q), c.Permute(k, 0, 1, 3, 2)).Reshape(batch, heads, queries, keys)
	scores = c.mul(scores, number(c.float("scale", 1/fmath.Sqrt(float32(q.Shape[3])))))
	masked := c.withMasks(scores)
	capped := masked
	if limit := c.float("softcap", 0); limit > 0 {
		capped = c.mul(c.Map(vector(kernel.Tanh), c.div(masked, number(limit))), number(limit))
		if masked.Span != scores.Span {
			c.warnf("applies softcap after its mask, as ONNX defines it, so the mask hides no key entirely")
		}
	}
	weights := c.softmax(capped, []int{3})

	stages := []value{scores, masked, capped, weights}
	stage := c.integer("qk_matmul_output_mode", 0)
	if stage < 0 || stage >= len(stages) {
		prim.Refusef("its qk_matmul_output_mode is %d, and must be from 0 to 3", stage)
	}
	c.also = []value{k, v, stages[stage]}

	y := c.MatMul(stacked(weights), v).Reshape(batch, heads, queries, v.Shape[3])
	if c.in[inQuery].Rank() == 3 {
		return c.Permute(y, 0, 2, 1, 3).Reshape(batch, queries, heads*v.Shape[3])
	}
	return y
}

// afterPast puts the cache that is input i, if there is one, before the new keys or values.
func (c *call) afterPast(i int, x value) value {
	past := c.optional(i)
	if !past.Given() {
		return x
	}
	wantRank("cache", past, 4, 4)
	return c.Concat(2, past, x)
}

// withMasks applies every kind of mask that the node has to scores of [batch, heads, queries, keys].
func (c *call) withMasks(scores value) value {
	batch, queries, keys := scores.Shape[0], scores.Shape[2], scores.Shape[3]
	if mask := c.optional(inMask); mask.Given() {
		scores = c.masked(scores, mask)
	}
	if c.flag("is_causal") {
		past := 0
		if cache := c.optional(inPastKey); cache.Given() {
			past = cache.Shape[2]
		}
		scores = c.masked(scores, c.triangle(ir.Shape{queries, keys}, past, false))
	}
	if counts := c.optional(inKeyCounts); counts.Given() {
		wantShape("nonpad_kv_seqlen", counts, batch)
		positions := c.Table(ir.Int64, ir.Shape{keys}, func(i int) float32 { return float32(i) })
		scores = c.masked(scores, c.Zip(relation(less), positions, counts.Reshape(batch, 1, 1, 1)).As(ir.Bool))
	}
	return scores
}

// heads is an input as [batch, heads, time, features].
func (c *call) heads(i int, count string) value {
	x, n := c.in[i], c.integer(count, 0)
	wantRank("input", x, 3, 4)
	if x.Rank() == 4 {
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
	// A mask that is too short hides the rest of the keys, unless it is one value for them all.
	if last := mask.Rank() - 1; last >= 0 && mask.Shape[last] != 1 {
		mask = c.pad(mask, last, 0, max(0, scores.Shape[3]-mask.Shape[last]), "constant", number(-prim.Inf))
	}
	return c.add(scores, c.Expand(mask, scores.Shape))
}
