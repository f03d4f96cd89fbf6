package torchscript

import (
	"math"
	"slices"
)

// makeOps make tensors, convert them, and ask about them.
var makeOps = operations{
	"dim":   func(c *call) any { return len(c.tensor(0).shape) },
	"numel": func(c *call) any { return count(c.tensor(0).shape) },
	"len":   func(c *call) any { return c.tensor(0).shape[position(0, len(c.tensor(0).shape))] },
	"size": func(c *call) any {
		t := c.tensor(0)
		if len(c.args) > 1 {
			return t.shape[c.axis(t, 1, 0)]
		}
		return listOf(t.shape)
	},
	"dtype":             func(c *call) any { return dtypes[c.tensor(0).kind] },
	"is_floating_point": func(c *call) any { return c.tensor(0).kind == floats },
	"item":              func(c *call) any { return c.number(c.tensor(0)) },
	"NumToTensor":       func(c *call) any { return c.operand(0) },

	"detach": first, "data": first, "cpu": first, "cuda": first, "alias": first, "lift_fresh": first,
	"clone": func(c *call) any { return c.clone(c.tensor(0)) },
	"contiguous": func(c *call) any {
		if t := c.tensor(0); !t.isContiguous() {
			return c.clone(t)
		}
		return c.tensor(0)
	},
	"to":      to,
	"type_as": to,
	"copy":    func(c *call) any { return c.clone(c.operand(1)) },
	"fill":    func(c *call) any { return c.clone(c.operand(1)) },
	"zero":    func(*call) any { return scalar(0) },

	"zeros":      func(c *call) any { return c.full(c.ints(0, ""), scalar(0)) },
	"empty":      func(c *call) any { return c.full(c.ints(0, ""), scalar(0)) },
	"ones":       func(c *call) any { return c.full(c.ints(0, ""), scalar(1)) },
	"full":       func(c *call) any { return c.full(c.ints(0, ""), c.operand(1)) },
	"zeros_like": func(c *call) any { return c.fullLike(c.tensor(0).shape, 0) },
	"empty_like": func(c *call) any { return c.fullLike(c.tensor(0).shape, 0) },
	"ones_like":  func(c *call) any { return c.fullLike(c.tensor(0).shape, 1) },
	"full_like":  func(c *call) any { return c.fullLike(c.tensor(0).shape, c.float(1, "", 0)) },
	"new_zeros":  func(c *call) any { return c.fullLike(c.ints(1, ""), 0) },
	"new_ones":   func(c *call) any { return c.fullLike(c.ints(1, ""), 1) },
	"new_full":   func(c *call) any { return c.fullLike(c.ints(1, ""), c.float(2, "", 0)) },
	"tensor":     literal, "as_tensor": literal, "scalar_tensor": literal,
	"arange": arange,

	"randn_like": func(c *call) any { return c.random(c.tensor(0).shape) },
	"rand_like":  func(c *call) any { return c.random(c.tensor(0).shape) },
	"randn":      func(c *call) any { return c.random(c.ints(0, "")) },
}

// dtypes are PyTorch's numbers for bool, int64 and float32.
var dtypes = map[kind]int{booleans: 11, integers: 4, floats: 6}

// kindFor reads a dtype, or gives the default for None.
func (c *call) kindFor(dtype any, otherwise kind) kind {
	switch dtype {
	case nil:
		return otherwise
	case 11: // bool
		return booleans
	case 0, 1, 2, 3, 4: // uint8, int8, int16, int32, int64
		return integers
	case 5, 6, 7, 15: // float16, float32, float64, bfloat16
		return floats
	}
	c.refuse("complex or quantised numbers")
	return otherwise
}

// typed casts to the argument dtype, if there is one.
func (c *call) typed(t *tensor) *tensor { return c.cast(t, c.kindFor(c.arg(byName, "dtype"), t.kind)) }

// to takes another tensor, a dtype, or a device and perhaps a dtype. Then come non_blocking and copy.
func to(c *call) any {
	t := c.tensor(0)
	flags := slices.IndexFunc(c.args, func(v any) bool { return v == true || v == false })
	if c.flag(byName, "copy") || flags >= 0 && c.flag(flags+1, "") {
		t = c.clone(t)
	}
	for _, arg := range c.args[1:] {
		switch arg := arg.(type) {
		case *tensor:
			return c.cast(t, arg.kind)
		case int:
			return c.cast(t, c.kindFor(arg, t.kind))
		}
	}
	return c.typed(t)
}

func (r *run) cast(t *tensor, k kind) *tensor {
	switch {
	case k == t.kind:
		return t
	case k > t.kind:
		return r.clone(t).of(k)
	case k == booleans:
		return r.binary("ne", t, scalar(0))
	}
	return r.truncate(t).of(integers)
}

// of sets the kind of a tensor that has just been made.
func (t *tensor) of(k kind) *tensor {
	t.kind = k
	return t
}

func (c *call) full(shape []int, value *tensor) *tensor {
	return c.clone(c.typed(value).broadcast(shape))
}

func (c *call) fullLike(shape []int, value float64) *tensor {
	return c.full(shape, c.cast(scalar(value), c.kindFor(c.arg(byName, "dtype"), c.tensor(0).kind)))
}

func literal(c *call) any { return c.typed(c.nested(c.arg(0, ""))) }

// nested makes a tensor of a number, or of lists of them.
func (r *run) nested(v any) *tensor {
	r.enter()
	defer r.leave()
	items, ok := sequence(v)
	if !ok {
		return r.asTensor(v)
	}
	if len(items) == 0 {
		return known(floats, []int{0})
	}
	rows := make([]*tensor, len(items))
	for i, item := range items {
		rows[i] = r.nested(item).unsqueeze(0)
	}
	return r.concat(0, rows...)
}

func arange(c *call) any {
	start, end, step := c.float(0, "", 0), c.float(1, "", 0), c.float(2, "", 1)
	if len(c.args) == 1 {
		start, end = 0, start
	}
	n := count([]int{c.asInt(math.Ceil((end - start) / step))})
	c.spendValues(n)
	data := make([]float32, n)
	for i := range data {
		data[i] = float32(start + float64(float64(i)*step))
	}
	k := integers
	if slices.ContainsFunc(c.args, func(v any) bool { return c.asTensor(v).kind == floats }) {
		k = floats
	}
	return c.typed(known(k, []int{n}, data...))
}

// random stands for noise, which is refused only if it reaches the action or the state.
func (c *call) random(shape []int) *tensor {
	noise := c.node("Identity", nil, shape, scalar(0).broadcast(shape))
	noise.storage.first.random = c.name
	return noise
}
