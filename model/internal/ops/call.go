package ops

import (
	"math"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// call is one node on its way to primitives.
type call struct {
	*lowering
	node   *ir.Node
	in     []value
	also   []value        // the outputs after the first
	unread map[string]any // an attribute that nobody reads could change the result, so it is refused
}

// optional is the i-th input, which may not be given.
func (c *call) optional(i int) value {
	if i < len(c.in) {
		return c.in[i]
	}
	return value{}
}

// attr reads an attribute, and notes that it has been read.
func attr[T any](c *call, name string, otherwise T) T {
	given, ok := c.node.Attrs[name]
	if !ok {
		return otherwise
	}
	v, ok := given.(T)
	if !ok {
		prim.Refusef("attribute %q has the wrong type: %T, where %T was expected", name, given, otherwise)
	}
	delete(c.unread, name)
	return v
}

func (c *call) has(name string) bool { return c.node.Attrs[name] != nil }

func (c *call) require(name string) {
	if !c.has(name) {
		prim.Refusef("lacks its attribute %q", name)
	}
}

// ignore accepts attributes that mean nothing to inference in float32.
func (c *call) ignore(names ...string) {
	for _, name := range names {
		delete(c.unread, name)
	}
}

func (c *call) integer(name string, otherwise int) int {
	return ir.Size(attr(c, name, int64(otherwise)))
}

func (c *call) flag(name string) bool { return c.integer(name, 0) != 0 }

func (c *call) float(name string, otherwise float32) float32 {
	x := attr(c, name, otherwise)
	if math.IsNaN(float64(x)) {
		prim.Refusef("attribute %q is NaN", name)
	}
	return x
}

// choice is a string attribute, and the first of the choices by default.
func (c *call) choice(name string, choices ...string) string {
	s := attr(c, name, choices[0])
	if !slices.Contains(choices, s) {
		prim.Refusef("attribute %q is %s, not one of %s", name, ir.Quote(s), ir.QuoteAll(choices))
	}
	return s
}

// list is a list attribute, or nil.
func (c *call) list(name string) (list []int) {
	for _, n := range attr[[]int64](c, name, nil) {
		list = append(list, ir.Size(n))
	}
	return list
}

// known is the values of an input that decides a shape.
func (c *call) known(i int, what string) []float32 {
	if !c.in[i].Known() {
		prim.Refusef("its %s (%s) is not a constant, but every shape must be known at load; export with fixed sizes",
			what, ir.Quote(c.g.Names[c.node.Inputs[i]]))
	}
	return c.in[i].Data()
}

func (c *call) scalar(i int, what string) float32 {
	wantScalar(what, c.in[i])
	return c.known(i, what)[0]
}

// parameter is a list that old opsets have as an attribute and new ones as input i. It may be nil.
func (c *call) parameter(i int, name string) (list []int) {
	if !c.optional(i).Given() {
		return c.list(name)
	}
	values := c.known(i, name)
	if len(values) > max(2*ir.MaxRank, len(c.node.Outputs)) {
		prim.Refusef("its %s has %d entries, which is too many", name, len(values))
	}
	for _, x := range values {
		list = append(list, whole(x))
	}
	return list
}

// whole makes an int of a constant. Huge ones, such as the end of an open slice, stay huge.
func whole(x float32) int { return int(max(-1<<30, min(x, 1<<30))) }

// axisOf checks an axis, and counts a negative one from the end.
func axisOf(axis, rank int) int {
	if axis < -rank || axis >= rank {
		prim.Refusef("axis %d is out of range for a tensor of %d axes", axis, rank)
	}
	return (axis + rank) % rank
}

func axesOf(list []int, rank int) []int {
	var axes []int
	for _, a := range list {
		a = axisOf(a, rank)
		if slices.Contains(axes, a) {
			prim.Refusef("axis %d is listed twice", a)
		}
		axes = append(axes, a)
	}
	return axes
}

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func wantShape(what string, v value, shape ...int) {
	if v.Given() && !slices.Equal(v.Shape, shape) {
		prim.Refusef("its %s is %v, where %v was expected", what, v.Shape, ir.Shape(shape))
	}
}

func wantRank(what string, v value, least, most int) {
	if v.Rank() < least {
		prim.Refusef("its %s is %v, which has too few axes", what, v.Shape)
	}
	if v.Rank() > most {
		prim.Refusef("its %s is %v, which has too many axes", what, v.Shape)
	}
}

func wantScalar(what string, v value) value {
	if v.Len != 1 {
		prim.Refusef("its %s is %v, where one value was expected", what, v.Shape)
	}
	return v.Reshape()
}

func number(x float32) value { return prim.Scalar(ir.Float, x) }

func (c *call) add(x, y value) value { return c.Zip(prim.Add, x, y) }
func (c *call) sub(x, y value) value { return c.Zip(prim.Sub, x, y) }
func (c *call) mul(x, y value) value { return c.Zip(prim.Mul, x, y) }
func (c *call) div(x, y value) value { return c.Zip(prim.Div, x, y) }
