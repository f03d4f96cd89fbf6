package torchscript

import (
	"slices"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// layerOps are products, normalisations, convolutions and pooling.
var layerOps = operations{
	"linear": func(c *call) any { return c.linear(c.tensor(0), c.tensor(1), c.optional(2, "bias")) },
	"matmul": matmul, "mm": matmul, "bmm": matmul,
	"addmm": func(c *call) any { // how PyTorch wrote a linear layer before 1.8
		product := c.scaled(c.matmul(c.tensor(1), c.tensor(2)), c.optional(4, "alpha"))
		return c.binary("add", product, c.scaled(c.tensor(0), c.optional(3, "beta")))
	},

	"layer_norm": func(c *call) any {
		x, axes := c.tensor(0), c.lastAxes()
		weight := c.optional(2, "weight")
		if weight == nil {
			weight = scalar(1)
		}
		bias, shape := c.optional(3, "bias"), x.shape[axes[0]:]
		if bias != nil {
			bias = bias.broadcast(shape)
		}
		attrs := onnxwrite.Attrs{"axis": axes[0], "epsilon": c.float(4, "eps", 1e-5)}
		return c.node("LayerNormalization", attrs, x.shape, x, weight.broadcast(shape), bias)
	},
	"rms_norm": func(c *call) any {
		const float32Epsilon = 0x1p-23
		y := c.overRMS(c.tensor(0), c.lastAxes(), c.float(3, "eps", float32Epsilon))
		if weight := c.optional(2, "weight"); weight != nil {
			return c.binary("mul", y, weight)
		}
		return y
	},
	"group_norm": func(c *call) any {
		x, axes := c.tensor(0), []int{2}
		groups := c.reshape(x, x.shape[position(0, len(x.shape))], c.integer(1, "", 1), -1)
		y := c.overRMS(c.centred(groups, axes), axes, c.float(4, "eps", 1e-5))
		return c.affine(c.reshape(y, x.shape...), c.optional(2, "weight"), c.optional(3, "bias"))
	},
	"batch_norm": func(c *call) any {
		if c.flag(5, "training") {
			c.refuse("the batch's own statistics, as when it is traced without eval()")
		}
		x := c.tensor(0)
		deviation := c.unary("Sqrt", c.binary("add", c.perChannel(c.tensor(4), x), scalar(c.float(7, "eps", 1e-5))))
		y := c.binary("div", c.binary("sub", x, c.perChannel(c.tensor(3), x)), deviation)
		return c.affine(y, c.optional(1, ""), c.optional(2, ""))
	},

	"conv1d": conv, "conv2d": conv,
	"_convolution": func(c *call) any { // as a trace has it
		if c.flag(6, "transposed") {
			c.refuse("transposition")
		}
		return c.convolve(c.integer(8, "groups", 1))
	},
	"_convolution_mode": conv,
	"max_pool1d":        func(c *call) any { return c.maxPool(1) },
	"max_pool2d":        func(c *call) any { return c.maxPool(2) },
}

func (r *run) linear(x, weight, bias *tensor) *tensor {
	if len(x.shape) == 0 || len(weight.shape) != 2 {
		mismatchf("a linear layer of shape %v gets %v", weight.shape, x.shape)
	}
	last := len(x.shape) - 1
	if x.shape[last] != weight.shape[1] {
		mismatchf("a linear layer takes %d values and gets %d", weight.shape[1], x.shape[last])
	}
	rows := r.reshape(x, count(x.shape[:last]), x.shape[last])
	if bias != nil {
		bias = bias.broadcast(weight.shape[:1])
	}
	y := r.node("Gemm", onnxwrite.Attrs{"transB": 1}, []int{rows.shape[0], weight.shape[0]}, rows, weight, bias)
	return r.reshape(y, append(slices.Clone(x.shape[:last]), weight.shape[0])...)
}

func matmul(c *call) any { return c.matmul(c.tensor(0), c.tensor(1)) }

func (r *run) matmul(a, b *tensor) *tensor {
	m, n := len(a.shape), len(b.shape)
	switch {
	case m == 0 || n == 0 || a.shape[m-1] != b.shape[max(0, n-2)]:
		mismatchf("%v and %v cannot be multiplied", a.shape, b.shape)
	case n == 1:
		product := r.matmul(a, b.unsqueeze(1))
		return product.at(len(product.shape)-1, 0)
	case m == 1:
		product := r.matmul(a.unsqueeze(0), b)
		return product.at(len(product.shape)-2, 0)
	}
	shape := append(broadcastShape(a.shape[:m-2], b.shape[:n-2]), a.shape[m-2], b.shape[n-1])
	return r.node("MatMul", nil, shape, a, b)
}

// lastAxes are those of the first argument that the second, a shape, covers.
func (c *call) lastAxes() []int {
	x, shape := c.tensor(0), c.ints(1, "")
	checkShape(shape)
	from := len(x.shape) - len(shape)
	if len(shape) == 0 || from < 0 || !slices.Equal(x.shape[from:], shape) {
		mismatchf("a normalisation over %v gets %v", shape, x.shape)
	}
	return upTo(len(x.shape))[from:]
}

func (r *run) overRMS(x *tensor, axes []int, epsilon float64) *tensor {
	meanSquare := r.reduce("ReduceMean", r.square(x), axes, true)
	return r.binary("div", x, r.unary("Sqrt", r.binary("add", meanSquare, scalar(epsilon))))
}

func (r *run) affine(x, weight, bias *tensor) *tensor {
	if weight != nil {
		x = r.binary("mul", x, r.perChannel(weight, x))
	}
	if bias != nil {
		x = r.binary("add", x, r.perChannel(bias, x))
	}
	return x
}

func conv(c *call) any { return c.convolve(c.integer(6, "groups", 1)) }

func (c *call) convolve(groups int) *tensor {
	x, weight := c.tensor(0), c.tensor(1)
	if len(weight.shape) < 3 {
		mismatchf("a convolution has weights of shape %v", weight.shape)
	}
	w := c.window(weight.shape[2:], 3, []int{1})
	batched := w.batch(x)
	if groups < 1 || batched.shape[1] != groups*weight.shape[1] {
		mismatchf("a convolution takes %d channels and gets %v", groups*weight.shape[1], x.shape)
	}
	attrs := w.attrs()
	attrs["group"] = groups
	y := c.node("Conv", attrs, w.result(batched, weight.shape[0]), batched, weight, c.optional(2, "bias"))
	return c.reshape(y, y.shape[len(y.shape)-len(x.shape):]...)
}

func (c *call) maxPool(axes int) *tensor {
	x, kernel := c.tensor(0), perAxis(c.ints(1, "kernel_size"), axes, nil)
	w := c.window(kernel, 2, kernel)
	if c.flag(5, "ceil_mode") {
		c.refuse("ceil_mode")
	}
	batched := w.batch(x)
	y := c.node("MaxPool", w.attrs(), w.result(batched, batched.shape[1]), batched)
	return c.reshape(y, y.shape[len(y.shape)-len(x.shape):]...)
}

// window slides over the last axes of a tensor. Each list has a number for each of those axes.
type window struct{ kernel, strides, before, after, dilations []int }

// window reads the stride, the padding and the dilation from a place onwards.
func (c *call) window(kernel []int, place int, stride []int) window {
	n := len(kernel)
	w := window{kernel: kernel, strides: perAxis(c.ints(place, "stride"), n, stride)}
	w.dilations = perAxis(c.ints(place+2, "dilation"), n, []int{1})
	mode, named := c.arg(place+1, "").(string)
	if !named {
		w.before = perAxis(c.ints(place+1, "padding"), n, []int{0})
		w.after = w.before
		return w
	}
	for i := range kernel {
		total := 0
		if mode == "same" {
			total = w.dilations[i] * (kernel[i] - 1)
		}
		w.before = append(w.before, total/2)
		w.after = append(w.after, total-total/2)
	}
	return w
}

// perAxis lets one number stand for all the axes.
func perAxis(numbers []int, axes int, otherwise []int) []int {
	if len(numbers) == 0 {
		numbers = otherwise
	}
	if len(numbers) == 1 {
		numbers = slices.Repeat(numbers, axes)
	}
	checkShape(numbers)
	if len(numbers) != axes {
		mismatchf("a window over %d axes has the setting %v", axes, numbers)
	}
	return numbers
}

func (w window) attrs() onnxwrite.Attrs {
	return onnxwrite.Attrs{
		"kernel_shape": w.kernel, "strides": w.strides, "dilations": w.dilations,
		"pads": slices.Concat(w.before, w.after),
	}
}

// batch adds the batch's axis where x lacks it.
func (w window) batch(x *tensor) *tensor {
	if len(x.shape) == len(w.kernel)+1 {
		return x.unsqueeze(0)
	}
	if len(x.shape) != len(w.kernel)+2 {
		mismatchf("a window of %v gets %v", w.kernel, x.shape)
	}
	return x
}

func (w window) result(x *tensor, channels int) []int {
	shape := []int{x.shape[0], channels}
	for i, size := range x.shape[2:] {
		room := size + w.before[i] + w.after[i] - w.dilations[i]*(w.kernel[i]-1) - 1
		if room < 0 || w.strides[i] < 1 {
			mismatchf("a window of %v does not fit %v", w.kernel, x.shape)
		}
		shape = append(shape, room/w.strides[i]+1)
	}
	return shape
}
