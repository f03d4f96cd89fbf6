package torchscript

import (
	"math"
	"slices"
)

// viewOps give another view of a tensor's storage, and add no node.
var viewOps = operations{
	"view":       func(c *call) any { return c.reshape(c.tensor(0), c.sizes()...) },
	"reshape":    func(c *call) any { return c.reshape(c.tensor(0), c.sizes()...) },
	"view_as":    func(c *call) any { return c.reshape(c.tensor(0), c.tensor(1).shape...) },
	"reshape_as": func(c *call) any { return c.reshape(c.tensor(0), c.tensor(1).shape...) },
	"flatten": func(c *call) any {
		t := c.tensor(0)
		if len(t.shape) == 0 {
			return t.unsqueeze(0)
		}
		from, last := c.axis(t, 1, 0), c.axis(t, 2, -1)
		if from > last {
			mismatchf("flatten starts after its end")
		}
		return c.reshape(t, slices.Concat(t.shape[:from], []int{count(t.shape[from : last+1])}, t.shape[last+1:])...)
	},
	"unflatten": func(c *call) any {
		t := c.tensor(0)
		axis := c.axis(t, 1, 0)
		return c.reshape(t, slices.Concat(t.shape[:axis], c.ints(2, ""), t.shape[axis+1:])...)
	},
	"unsqueeze": func(c *call) any { return c.tensor(0).unsqueeze(c.integer(1, "", 0)) },
	"squeeze":   squeeze,
	"permute":   func(c *call) any { return c.tensor(0).permute(c.ints(1, "")...) },
	"transpose": func(c *call) any { return c.tensor(0).transpose(c.integer(1, "", 0), c.integer(2, "", 0)) },
	"t":         func(c *call) any { return c.tensor(0).transpose(0, -1) },
	"numpy_T":   func(c *call) any { return c.tensor(0).reverseAxes() },
	"expand":    expand,
	"expand_as": func(c *call) any { return c.tensor(0).broadcast(c.tensor(1).shape) },
	"select":    func(c *call) any { return c.tensor(0).at(c.axis(c.tensor(0), 1, 0), c.integer(2, "", 0)) },
	"slice": func(c *call) any {
		t := c.tensor(0)
		axis := c.axis(t, 1, 0)
		start, length, step := c.span(2, t.shape[axis])
		part := t.narrow(axis, start, length)
		part.strides[axis] *= step
		return part
	},
	"narrow": func(c *call) any {
		t := c.tensor(0)
		axis := c.axis(t, 1, 0)
		return t.narrow(axis, position(c.integer(2, "", 0), t.shape[axis]), c.integer(3, "", 0))
	},
	"split": split, "split_with_sizes": split, "chunk": chunk, "unsafe_chunk": chunk,
	"unbind": func(c *call) any {
		t, parts := c.tensor(0), &list{}
		axis := c.axis(t, 1, 0)
		for i := range t.shape[axis] {
			c.spend(1)
			parts.items = append(parts.items, t.at(axis, i))
		}
		return parts
	},
}

// sizes is the shape for view, which with a single number in its place would change the dtype.
func (c *call) sizes() []int {
	itemsOf(c.arg(1, "")) // refuses any but a list
	return c.ints(1, "")
}

// reshape works out a size of -1.
func (r *run) reshape(t *tensor, sizes ...int) *tensor {
	shape := slices.Clone(sizes)
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = 1
		shape[open] = count(t.shape) / max(1, count(shape))
	}
	if count(shape) != count(t.shape) {
		mismatchf("%v cannot be reshaped to %v", t.shape, sizes)
	}
	if !t.isContiguous() {
		t = r.clone(t)
		t.storage.standsIn = true
	}
	return t.view(t.offset, shape, rowMajor(shape))
}

func (t *tensor) unsqueeze(axis int) *tensor {
	axis = position(axis, len(t.shape)+1)
	shape, strides := slices.Clone(t.shape), slices.Clone(t.strides)
	return t.view(t.offset, slices.Insert(shape, axis, 1), slices.Insert(strides, axis, 0))
}

func squeeze(c *call) any {
	t := c.tensor(0)
	axes := c.axes(t, 1)
	for _, axis := range slices.Backward(axes) {
		if t.shape[axis] == 1 {
			t = t.at(axis, 0)
		}
	}
	return t
}

// axes reads a list of t's axes, in rising order. None means all.
func (c *call) axes(t *tensor, place int) []int {
	axes := c.ints(place, "dim")
	if len(axes) == 0 {
		return upTo(len(t.shape))
	}
	for i, axis := range axes {
		axes[i] = position(axis, len(t.shape))
	}
	slices.Sort(axes)
	return slices.Compact(axes)
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func (t *tensor) permute(order ...int) *tensor {
	var axes, shape, strides []int
	for _, axis := range order {
		axis = position(axis, len(t.shape))
		axes = append(axes, axis)
		shape = append(shape, t.shape[axis])
		strides = append(strides, t.strides[axis])
	}
	slices.Sort(axes)
	if !slices.Equal(axes, upTo(len(t.shape))) {
		mismatchf("%v is not an order of the axes of %v", order[:min(len(order), maxAxes)], t.shape)
	}
	return t.view(t.offset, shape, strides)
}

func (t *tensor) transpose(a, b int) *tensor {
	order := upTo(len(t.shape))
	a, b = position(a, len(order)), position(b, len(order))
	order[a], order[b] = b, a
	return t.permute(order...)
}

func (t *tensor) reverseAxes() *tensor {
	order := upTo(len(t.shape))
	slices.Reverse(order)
	return t.permute(order...)
}

func expand(c *call) any {
	t, shape := c.tensor(0), c.ints(1, "")
	for i, size := range shape {
		if own := i - (len(shape) - len(t.shape)); size == -1 && own >= 0 {
			shape[i] = t.shape[own]
		}
	}
	return t.broadcast(shape)
}

// broadcast also drops leading axes of size 1, as an assignment to a part of a tensor does.
func (t *tensor) broadcast(shape []int) *tensor {
	checkShape(shape)
	strides := make([]int, len(shape))
	for i, size := range t.shape {
		axis := i + len(shape) - len(t.shape)
		switch {
		case size == 1:
		case axis < 0 || size != shape[axis]:
			mismatchf("%v does not broadcast to %v", t.shape, shape)
		default:
			strides[axis] = t.strides[i]
		}
	}
	return t.view(t.offset, shape, strides)
}

func (t *tensor) narrow(axis, start, length int) *tensor {
	if start < 0 || length < 0 || length > t.shape[axis]-start {
		mismatchf("%d values from %d are out of range for axis %d of %v", length, start, axis, t.shape)
	}
	shape := slices.Clone(t.shape)
	shape[axis] = length
	return t.view(t.offset+start*t.strides[axis], shape, slices.Clone(t.strides))
}

// at takes one index of an axis, and drops that axis.
func (t *tensor) at(axis, index int) *tensor {
	part := t.narrow(axis, position(index, t.shape[axis]), 1)
	return t.view(part.offset, slices.Delete(part.shape, axis, axis+1), slices.Delete(part.strides, axis, axis+1))
}

// span reads the start, end and step of a slice of size items, and clamps them as Python does.
func (c *call) span(place, size int) (start, length, step int) {
	bound := func(index int) int {
		if index < 0 {
			return max(0, index+size)
		}
		return min(index, size)
	}
	start, end := c.integer(place, "start", 0), c.integer(place+1, "end", math.MaxInt)
	pastOneItem := start > 1 || start < -1 || end < -1 || 1 < end && end < math.MaxInt
	if size == 1 && pastOneItem {
		c.slicedBatch = true
	}
	start, end = bound(start), bound(end)
	step = min(c.integer(place+2, "step", 1), size+1)
	if step < 1 {
		c.refuse("a step that is not positive")
	}
	return start, max(0, end-start+step-1) / step, step
}

func split(c *call) any {
	t := c.tensor(0)
	axis := c.axis(t, 2, 0)
	if size, even := c.arg(1, "").(int); even {
		return c.splitEvenly(t, axis, size)
	}
	parts, start := &list{}, 0
	for _, size := range c.ints(1, "") {
		parts.items = append(parts.items, t.narrow(axis, start, size))
		start += size
	}
	if start != t.shape[axis] {
		mismatchf("axis %d of %v is split into parts that add up to %d", axis, t.shape, start)
	}
	return parts
}

func chunk(c *call) any {
	t := c.tensor(0)
	axis := c.axis(t, 2, 0)
	return c.splitEvenly(t, axis, c.asInt(math.Ceil(float64(t.shape[axis])/c.float(1, "", 1))))
}

func (r *run) splitEvenly(t *tensor, axis, size int) *list {
	if size < 1 {
		mismatchf("%v is split into parts of %d", t.shape, size)
	}
	parts := &list{}
	for start := 0; start < t.shape[axis]; start += size {
		r.spend(1)
		parts.items = append(parts.items, t.narrow(axis, start, min(size, t.shape[axis]-start)))
	}
	return parts
}
