package torchscript

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// operations maps a name in PyTorch, without "torch." or the underscore of an in-place form, to its conversion.
type operations map[string]func(*call) any

// tensorOps is filled in by init, from the tables of the other files.
var tensorOps = operations{}

func init() {
	tables := []operations{makeOps, viewOps, pickOps, mathOps, activationOps, reduceOps, layerOps, cellOps}
	for _, table := range tables {
		maps.Copy(tensorOps, table)
	}
	addElementwise(tensorOps)
}

// harmless are named arguments that change no value, or that the operations which need them read.
var harmless = []string{
	"dtype", "layout", "device", "pin_memory", "memory_format", "requires_grad", "non_blocking", "implicit",
}

// operate converts a call of anything that the file does not define.
func (r *run) operate(name string, args []any, keywords []string) any {
	given := len(args) - len(keywords)
	c := &call{run: r, name: name, args: args[:given], named: map[string]any{}}
	for i, keyword := range keywords {
		c.named[keyword] = args[given+i]
	}

	short := strings.TrimPrefix(strings.TrimPrefix(name, "torch."), "ops.prim.")
	whole, inPlace := strings.CutSuffix(short, "_")
	plain := plainOps[short]
	onTensor := slices.ContainsFunc(c.args[:min(2, given)], isTensor)
	var result any
	switch {
	case plain != nil && (!onTensor || tensorOps[short] == nil):
		result = plain(c)
	case tensorOps[short] != nil:
		result = tensorOps[short](c)
	case inPlace && tensorOps[whole] != nil:
		result = c.inPlace(tensorOps[whole])
	default:
		refusef("forward uses %.100s, which Trot cannot convert", name)
	}

	// A named argument that nothing has read could change the result.
	for _, keyword := range keywords {
		if c.named[keyword] != nil && !slices.Contains(harmless, keyword) {
			c.refuse("the argument " + keyword)
		}
	}
	return result
}

func isTensor(v any) bool {
	_, ok := v.(*tensor)
	return ok
}

// call is an operation and its arguments. An argument is asked for by its place, and by its name if it has one.
type call struct {
	*run
	name  string
	args  []any
	named map[string]any // those that nobody has read yet
}

func (c *call) refuse(what string) {
	refusef("forward uses %.100s with %.200s, which Trot cannot convert", c.name, what)
}

func (c *call) inPlace(op func(*call) any) *tensor {
	target := c.tensor(0)
	result := as[*tensor](op(c))
	switch {
	case result == target:
	case result.storage != target.storage:
		c.write(target, result)
	case target.stored:
		c.refuse("a stored tensor")
	default: // such as unsqueeze_, which changes only the view
		*target = *result
	}
	return target
}

// byName is the place of an argument that can only be named.
const byName = math.MaxInt

// arg is nil for an argument that is None or absent.
func (c *call) arg(place int, name string) any {
	if place < len(c.args) {
		return c.args[place]
	}
	v := c.named[name]
	delete(c.named, name)
	return v
}

func (c *call) tensor(place int) *tensor { return as[*tensor](c.arg(place, "")) }

func (c *call) optional(place int, name string) *tensor {
	if v := c.arg(place, name); v != nil {
		return c.asTensor(v)
	}
	return nil
}

// operand takes a number for a tensor of no axes.
func (c *call) operand(place int) *tensor { return c.asTensor(c.arg(place, "")) }

func (c *call) tensors(place int) (out []*tensor) {
	for _, v := range itemsOf(c.arg(place, "")) {
		c.spend(1)
		out = append(out, as[*tensor](v))
	}
	return out
}

func (c *call) integer(place int, name string, otherwise int) int {
	if v := c.arg(place, name); v != nil {
		return c.asInt(v)
	}
	return otherwise
}

func (c *call) float(place int, name string, otherwise float64) float64 {
	if v := c.arg(place, name); v != nil {
		return c.asFloat(v)
	}
	return otherwise
}

func (c *call) flag(place int, name string) bool { return c.float(place, name, 0) != 0 }

// ints takes one number for a list of one.
func (c *call) ints(place int, name string) (out []int) {
	v := c.arg(place, name)
	items, ok := sequence(v)
	if !ok && v != nil {
		items = []any{v}
	}
	c.spend(len(items))
	for _, item := range items {
		out = append(out, c.asInt(item))
	}
	return out
}

// axis reads an argument that is an axis of t.
func (c *call) axis(t *tensor, place, otherwise int) int {
	return position(c.integer(place, "dim", otherwise), len(t.shape))
}

func (r *run) asFloat(v any) float64 {
	switch v := v.(type) {
	case *tensor:
		return r.asFloat(r.number(v))
	case int:
		return float64(v)
	case bool:
		return truth(v)
	}
	return as[float64](v)
}

func (r *run) asInt(v any) int {
	if n, ok := v.(int); ok {
		return n
	}
	x := r.asFloat(v)
	if !(math.Abs(x) <= math.MaxInt32) {
		mismatchf("%g is used as an integer", x)
	}
	return int(x)
}

func (r *run) asTensor(v any) *tensor {
	switch v := v.(type) {
	case bool:
		return known(booleans, nil, float32(truth(v)))
	case int:
		return known(integers, nil, float32(v))
	case float64:
		return scalar(v)
	}
	return as[*tensor](v)
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
