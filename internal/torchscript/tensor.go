package torchscript

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// kind is what a tensor's numbers stand for. In the graph they are all floats. Arithmetic gives the larger kind.
type kind int

const (
	booleans kind = iota
	integers
	floats
)

// tensor is a view of a storage.
type tensor struct {
	storage        *storage
	kind           kind
	offset         int
	shape, strides []int
	stored         bool // in the file, and so shared by all runs
}

// storage is a block of memory. What a run writes to it is in run.written.
type storage struct {
	first  *content
	source *storage // what it is a plain copy of, if anything
	// standsIn marks a copy of what in PyTorch may be a view. A write would have to reach both.
	standsIn bool
}

// content is what a storage holds at one time, and never changes. It is known data, or else a value in the graph.
type content struct {
	data   []float32
	name   string
	shape  []int
	random string // the random operation that it depends on, if any
}

// count is the number of values in a shape, which it checks.
func count(shape []int) int {
	if len(shape) > maxAxes {
		overLimit(maxAxes, "axes in a tensor")
	}
	n, bound := 1, 1
	for _, size := range shape {
		if size < 0 {
			mismatchf("%v is not a shape", shape)
		}
		if size > maxValues/bound {
			overLimit(maxValues, "values in a tensor")
		}
		n *= size
		bound *= max(1, size) // an empty tensor's other axes are bounded too
	}
	return n
}

// checkShape refuses sizes that are negative, or over the limits.
func checkShape(shape []int) { count(shape) }

func rowMajor(shape []int) []int {
	checkShape(shape)
	strides, stride := make([]int, len(shape)), 1
	for i, size := range slices.Backward(shape) {
		strides[i] = stride
		stride *= size
	}
	return strides
}

func newTensor(k kind, c *content) *tensor {
	return &tensor{storage: &storage{first: c}, kind: k, shape: c.shape, strides: rowMajor(c.shape)}
}

func known(k kind, shape []int, data ...float32) *tensor {
	if data == nil {
		data = []float32{}
	}
	return newTensor(k, &content{data: data, shape: shape})
}

func scalar(x float64) *tensor { return known(floats, nil, float32(x)) }

func (t *tensor) view(offset int, shape, strides []int) *tensor {
	checkShape(shape)
	return &tensor{storage: t.storage, kind: t.kind, offset: offset, shape: shape, strides: strides}
}

func (t *tensor) isContiguous() bool {
	for i, stride := range rowMajor(t.shape) {
		if t.shape[i] > 1 && t.strides[i] != stride {
			return false
		}
	}
	return true
}

// isWhole reports whether the view is all of its storage, in order.
func (t *tensor) isWhole() bool {
	return t.offset == 0 && t.isContiguous() && count(t.shape) == count(t.storage.first.shape)
}

// origin sees through copies.
func (t *tensor) origin() *storage {
	if t.storage.source != nil {
		return t.storage.source
	}
	return t.storage
}

func (r *run) content(t *tensor) *content {
	if c := r.written[t.storage]; c != nil {
		return c
	}
	return t.storage.first
}

func (r *run) isKnown(t *tensor) bool { return r.content(t).data != nil }

// places lists where each of a view's values lies in its storage.
func (r *run) places(t *tensor) []int {
	n := count(t.shape)
	r.spendValues(placePrice * n)
	places := make([]int, n)
	index := make([]int, len(t.shape))
	at := t.offset
	for i := range places {
		places[i] = at
		for axis := len(index) - 1; axis >= 0; axis-- {
			index[axis]++
			at += t.strides[axis]
			if index[axis] < t.shape[axis] {
				break
			}
			at -= index[axis] * t.strides[axis]
			index[axis] = 0
		}
	}
	return places
}

// values are those of a tensor that must be known.
func (r *run) values(t *tensor) []float32 {
	if !r.isKnown(t) {
		refusef("forward takes a condition, a size or an index from a tensor that changes from tick to tick")
	}
	r.spendValues(count(t.shape))
	return r.content(r.clone(t)).data
}

func (r *run) number(t *tensor) any {
	if count(t.shape) != 1 {
		mismatchf("a tensor of shape %v is used as a number", t.shape)
	}
	x := float64(r.values(t)[0])
	if t.kind == floats {
		return x
	}
	return r.asInt(x)
}

// clone is a contiguous copy, which later writes to t do not reach.
func (r *run) clone(t *tensor) *tensor {
	c := r.content(t)
	var out *tensor
	if t.isWhole() {
		out = newTensor(t.kind, c).view(0, t.shape, rowMajor(t.shape))
	} else if n := count(t.shape); c.data != nil && n > 0 && t.isContiguous() {
		out = known(t.kind, t.shape, c.data[t.offset:t.offset+n]...)
	} else {
		out = r.pick(t, r.places(t), t.shape)
	}
	out.storage.source = t.origin()
	return out
}

// pick makes a tensor of the values at some places in t's storage.
func (r *run) pick(t *tensor, places, shape []int) *tensor {
	c := r.content(t)
	if c.data != nil || len(places) == 0 {
		data := make([]float32, len(places))
		for i, place := range places {
			data[i] = c.data[place]
		}
		return known(t.kind, shape, data...)
	}
	out := r.computed(t.kind, shape, t)
	if r.graph != nil {
		indices := onnxwrite.IntTensor(places, shape...)
		name := r.graph.Initializer(r.graph.Fresh("places"), indices)
		out.storage.first.name = r.graph.Op("Gather", r.valueName(t.flatStorage()), name)
	}
	return out
}

func (t *tensor) flatStorage() *tensor {
	return t.view(0, []int{count(t.storage.first.shape)}, []int{1})
}

// write is target[...] = source.
func (r *run) write(target, source *tensor) {
	source = r.cast(source.broadcast(target.shape), target.kind)
	if target.isWhole() && !target.storage.standsIn {
		r.written[target.storage] = r.content(r.clone(source))
		return
	}
	r.writeAt(target, r.places(target), source)
}

// writeAt puts source's values at some places in target's storage.
func (r *run) writeAt(target *tensor, places []int, source *tensor) {
	if target.storage.standsIn {
		refusef("forward writes to a reshaped part of a tensor")
	}
	if len(places) == 0 {
		return
	}
	old := target.flatStorage()
	from := r.places(old)
	for i, place := range places {
		from[place] = len(from) + i
	}
	both := r.concat(0, old, r.reshape(source, len(places)))
	r.written[target.storage] = r.content(r.pick(both, from, old.shape))
}

// computed is the result of a node, which its caller names unless the run is dry.
func (r *run) computed(k kind, shape []int, from ...*tensor) *tensor {
	r.nodes++
	if r.nodes > maxNodes {
		overLimit(maxNodes, "operations")
	}
	c := &content{shape: shape}
	for _, t := range from {
		if t != nil && r.content(t).random != "" {
			c.random = r.content(t).random
		}
	}
	if count(shape) == 0 {
		mismatchf("an operation gives the empty shape %v", shape)
	}
	return newTensor(k, c)
}

// node adds an ONNX node with a result in floats. An input is a *tensor, which may be nil, or a list of integers.
func (r *run) node(op string, attrs onnxwrite.Attrs, shape []int, inputs ...any) *tensor {
	var tensors []*tensor
	var names []string
	for _, input := range inputs {
		t, _ := input.(*tensor)
		tensors = append(tensors, t)
		if t != nil && count(t.shape) == 0 {
			mismatchf("an operation takes the empty shape %v", t.shape)
		}
		numbers, isList := input.([]int)
		switch {
		case r.graph == nil:
		case isList:
			names = append(names, r.graph.Ints(numbers...))
		default:
			names = append(names, r.valueName(t))
		}
	}
	out := r.computed(floats, shape, tensors...)
	if r.graph != nil {
		for len(names) > 0 && names[len(names)-1] == "" {
			names = names[:len(names)-1]
		}
		out.storage.first.name = r.graph.With(op, attrs, names...)
	}
	return out
}

// viewKey tells views apart, so that none is written to the graph twice.
type viewKey struct {
	content *content
	layout  string
}

// valueName is the name in the graph of a value with t's shape and numbers.
func (r *run) valueName(t *tensor) string {
	if t == nil {
		return ""
	}
	c := r.content(t)
	key := viewKey{c, fmt.Sprint(t.offset, t.shape, t.strides)}
	if r.emitted[key] != "" {
		return r.emitted[key]
	}
	switch {
	case c.data != nil:
		r.emitted[key] = r.graph.Floats(r.values(t), t.shape...)
	case !t.isWhole():
		r.emitted[key] = r.valueName(r.clone(t))
	case slices.Equal(t.shape, c.shape):
		r.emitted[key] = c.name
	default:
		r.emitted[key] = r.graph.Op("Reshape", c.name, r.graph.Ints(t.shape...))
	}
	return r.emitted[key]
}
