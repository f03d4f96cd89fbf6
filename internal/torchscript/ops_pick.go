package torchscript

import (
	"slices"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// pickOps copy values into a new tensor, from places that do not depend on the input.
var pickOps = operations{
	"cat": cat, "concat": cat, "concatenate": cat,
	"hstack": func(c *call) any {
		parts := c.parts()
		return c.concat(min(1, len(parts[0].shape)-1), parts...)
	},
	"stack": func(c *call) any {
		parts, axis := c.parts(), c.integer(1, "dim", 0)
		for i := range parts {
			parts[i] = parts[i].unsqueeze(axis)
		}
		return c.concat(axis, parts...)
	},
	"index": func(c *call) any {
		places, shape := c.indexed()
		return c.pick(c.tensor(0), places, shape)
	},
	"index_put_": func(c *call) any {
		if c.flag(3, "accumulate") {
			c.refuse("accumulate")
		}
		t := c.tensor(0)
		places, shape := c.indexed()
		c.writeAt(t, places, c.cast(c.operand(2).broadcast(shape), t.kind))
		return t
	},
	"index_select": func(c *call) any {
		t := c.tensor(0)
		return c.take(t, c.axis(t, 1, 0), c.indices(c.tensor(2)))
	},
	"flip": func(c *call) any {
		t := c.tensor(0)
		for _, axis := range c.axes(t, 1) {
			c.spendValues(placePrice * t.shape[axis])
			order := upTo(t.shape[axis])
			slices.Reverse(order)
			t = c.take(t, axis, order)
		}
		return t
	},
	"roll":   roll,
	"repeat": repeat,
	"pad": func(c *call) any {
		if mode := c.arg(2, "mode"); mode != nil && mode != "constant" {
			c.refuse("the mode " + c.text(mode))
		}
		return c.pad(c.float(3, "value", 0))
	},
	"constant_pad_nd": func(c *call) any { return c.pad(c.float(2, "value", 0)) },
}

func (c *call) parts() []*tensor {
	parts := c.tensors(0)
	if len(parts) == 0 {
		mismatchf("%s has nothing to join", c.name)
	}
	return parts
}

func cat(c *call) any { return c.concat(c.integer(1, "dim", 0), c.parts()...) }

func (r *run) concat(axis int, parts ...*tensor) *tensor {
	filled := slices.DeleteFunc(slices.Clone(parts), func(t *tensor) bool { return count(t.shape) == 0 })
	if len(filled) == 0 {
		return r.clone(parts[0])
	}
	axis = position(axis, len(filled[0].shape))
	shape := slices.Clone(filled[0].shape)
	shape[axis] = 0
	k := booleans
	allKnown := true
	var inputs []any
	for _, t := range filled {
		if len(t.shape) != len(shape) ||
			!slices.Equal(t.shape[:axis], shape[:axis]) || !slices.Equal(t.shape[axis+1:], shape[axis+1:]) {
			mismatchf("%v and %v cannot be joined along axis %d", filled[0].shape, t.shape, axis)
		}
		shape[axis] += t.shape[axis]
		checkShape(shape)
		k = max(k, t.kind)
		allKnown = allKnown && r.isKnown(t)
		inputs = append(inputs, t)
	}
	if !allKnown || count(shape[:axis]) > 1 {
		return r.node("Concat", onnxwrite.Attrs{"axis": axis}, shape, inputs...).of(k)
	}
	var data []float32 // the result may serve as indices
	for _, t := range filled {
		data = append(data, r.values(t)...)
	}
	return known(k, shape, data...)
}

// indices reads known integers, or the places where a known mask is set.
func (r *run) indices(t *tensor) (indices []int) {
	for i, v := range r.values(t) {
		if t.kind != booleans {
			indices = append(indices, r.asInt(float64(v)))
		} else if v != 0 {
			indices = append(indices, i)
		}
	}
	return indices
}

// indexed is the places and the shape of t[:, ..., index].
func (c *call) indexed() (places, shape []int) {
	t, all := c.tensor(0), c.members(c.arg(1, ""))
	axis := slices.IndexFunc(all, isTensor)
	if axis < 0 || slices.ContainsFunc(all[axis+1:], isTensor) {
		c.refuse("indices for several axes")
	}
	axis = position(axis, len(t.shape))
	index := as[*tensor](all[axis])
	indices := c.indices(index)
	places, shape = c.along(t, axis, indices)
	switch {
	case index.kind != booleans:
		return places, slices.Concat(shape[:axis], index.shape, shape[axis+1:])
	case len(index.shape) != 1:
		c.refuse("a mask of several axes")
	case index.shape[0] != t.shape[axis]:
		mismatchf("a mask of shape %v does not fit axis %d of %v", index.shape, axis, t.shape)
	}
	return places, shape
}

// along is the places and the shape of t with some indices of one axis.
func (r *run) along(t *tensor, axis int, indices []int) (places, shape []int) {
	shape = slices.Clone(t.shape)
	shape[axis] = len(indices)
	r.spendValues(placePrice * (count(shape) + len(indices)))
	inner := r.places(t.view(0, t.shape[axis+1:], t.strides[axis+1:]))
	if count(shape) == 0 {
		return nil, shape
	}
	for _, outer := range r.places(t.view(t.offset, t.shape[:axis], t.strides[:axis])) {
		for _, index := range indices {
			start := outer + position(index, t.shape[axis])*t.strides[axis]
			for _, place := range inner {
				places = append(places, start+place)
			}
		}
	}
	return places, shape
}

func (r *run) take(t *tensor, axis int, indices []int) *tensor {
	places, shape := r.along(t, axis, indices)
	return r.pick(t, places, shape)
}

func roll(c *call) any {
	t, shifts, axes := c.tensor(0), c.ints(1, "shifts"), c.ints(2, "dims")
	if len(shifts) != len(axes) {
		c.refuse("no axis")
	}
	for i, axis := range axes {
		axis = position(axis, len(t.shape))
		c.spendValues(placePrice * t.shape[axis])
		order := upTo(t.shape[axis])
		for j := range order {
			order[j] = (j + len(order) - shifts[i]%len(order)) % len(order)
		}
		t = c.take(t, axis, order)
	}
	return t
}

func repeat(c *call) any {
	t, times := c.tensor(0), c.ints(1, "")
	checkShape(times)
	for len(t.shape) < len(times) {
		t = t.unsqueeze(0)
	}
	if len(t.shape) != len(times) {
		mismatchf("%v cannot be repeated %v times", t.shape, times)
	}
	for axis, n := range times {
		c.spendValues(placePrice * count([]int{n, t.shape[axis]}))
		t = c.take(t, axis, slices.Repeat(upTo(t.shape[axis]), n))
	}
	return t
}

// pad reads the amounts before and after each axis, from the last axis backwards.
func (c *call) pad(value float64) *tensor {
	t, amounts := c.tensor(0), c.ints(1, "")
	for i, amount := range amounts {
		if amount < 0 {
			c.refuse("a negative amount")
		}
		axis := position(-1-i/2, len(t.shape))
		shape := slices.Clone(t.shape)
		shape[axis] = amount
		parts := []*tensor{c.cast(scalar(value), t.kind).broadcast(shape), t}
		t = c.concat(axis, parts[i%2], parts[1-i%2])
	}
	return t
}
