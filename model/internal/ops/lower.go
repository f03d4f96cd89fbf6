package ops

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

type value = prim.Value

// operator is an entry of the table.
type operator struct {
	least, most int               // inputs; those past the least are optional
	lower       func(*call) value // the first output; any others go to call.also
	takesInf    bool              // it selects or moves values, so an infinite constant is no mistake
}

const variadic = ir.MaxEdges

var table = join(activations, functions, arithmetic, logic, products, windows, resizing, recurrent, norms, reductions,
	constants, shapes, moves, indexing, branching)

func join(parts ...map[string]operator) map[string]operator {
	all := map[string]operator{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// Names lists the operators.
func Names() []string { return slices.Sorted(maps.Keys(table)) }

// Lowered is a graph in primitives.
type Lowered struct {
	Program  prim.Program
	Nodes    []*ir.Node // without those in branches that are not taken
	Warnings []string
}

// Lower makes the program that computes outputs with nodes, which are in order.
// The graph's inputs have the given shapes.
func Lower(g *ir.Graph, nodes []*ir.Node, inputs []ir.Shape, outputs []ir.Port) (result Lowered, err error) {
	// A branch may hold any operator as long as it is not taken, which is only known later.
	certain := slices.DeleteFunc(slices.Clone(nodes), func(n *ir.Node) bool { return n.Branch != nil })
	if err := missing(g, certain...); err != nil {
		return result, err
	}
	l := newLowering(g, nodes)
	defer func() {
		switch r := recover().(type) {
		case nil:
		case prim.Refusal:
			err = fmt.Errorf("%s: %w", l.subject(), r.Err)
		default:
			panic(r)
		}
	}()
	for i, in := range g.Inputs {
		l.Begin("input " + ir.Quote(in.Name))
		l.values[in.ID] = l.Input(supported(in.Type), inputs[i])
	}
	for _, n := range nodes {
		if !l.taken(n.Branch) {
			continue
		}
		if err := missing(g, n); err != nil {
			return result, err
		}
		l.Begin(g.Describe(n))
		l.node(n)
		result.Nodes = append(result.Nodes, n)
	}
	for _, out := range outputs {
		l.Begin("output " + ir.Quote(out.Name))
		l.Outputs = append(l.Outputs, l.operand(out.ID, false))
	}
	result.Program = l.Pruned()
	l.warnOfLostMemory(result.Program)
	result.Warnings = l.warnings
	return result, nil
}

type lowering struct {
	*prim.Builder
	g        *ir.Graph
	values   []value              // by ID
	tensors  map[*ir.Tensor]value // of attributes
	masks    map[ir.ID]bool
	flaws    map[*prim.Buffer]flaw
	origins  map[*prim.Buffer]origin
	memory   memory
	warnings []string
}

func newLowering(g *ir.Graph, nodes []*ir.Node) *lowering {
	l := &lowering{
		Builder: prim.NewBuilder(g.Values),
		g:       g,
		values:  make([]value, len(g.Names)),
		tensors: map[*ir.Tensor]value{},
		masks:   findMasks(nodes),
		flaws:   map[*prim.Buffer]flaw{},
		origins: map[*prim.Buffer]origin{},
	}
	for id, t := range g.Constants {
		l.values[id] = prim.Constant(t.Type, t.Shape, t.Data)
	}
	return l
}

// subject names what is being lowered, for a message.
func (l *lowering) subject() string { return l.Nodes[len(l.Nodes)-1] }

func (l *lowering) warnf(format string, args ...any) {
	l.warn(l.subject() + " " + fmt.Sprintf(format, args...))
}

func (l *lowering) warn(text string) {
	const most = 20
	if len(l.warnings) < most {
		l.warnings = append(l.warnings, text)
	}
}

func supported(t ir.Type) ir.Type {
	if t.Bytes() == 0 {
		prim.Refusef("%v is not supported; use tensors of floats, integers or booleans", t)
	}
	return t
}

// node lowers one node, whose operands have been lowered already.
func (l *lowering) node(n *ir.Node) {
	op := table[n.Op]
	if len(n.Inputs) < op.least || len(n.Inputs) > op.most {
		prim.Refusef("has %d inputs, which is not a number that %s takes", len(n.Inputs), n.Op)
	}
	c := &call{lowering: l, node: n, unread: maps.Clone(n.Attrs)}
	takesInf := op.takesInf || n.Op == "Add" && l.masks[n.Outputs[0]]
	for i, id := range l.operands(n) {
		if id == ir.Absent && (i < op.least || op.most == variadic) {
			prim.Refusef("lacks its input %d", i)
		}
		c.in = append(c.in, l.operand(id, takesInf))
	}

	first := op.lower(c)
	// A name that begins with two underscores is an exporter's own note.
	maps.DeleteFunc(c.unread, func(name string, _ any) bool { return strings.HasPrefix(name, "__") })
	if len(c.unread) > 0 {
		prim.Refusef("has attributes that are not supported: %s", ir.QuoteAll(slices.Sorted(maps.Keys(c.unread))))
	}
	for i, v := range append([]value{first}, c.also...) {
		if i < len(n.Outputs) && n.Outputs[i] != ir.Absent {
			l.values[n.Outputs[i]] = v
			c.noteOrigin(v)
		}
	}
}

func (l *lowering) operand(id ir.ID, takesInf bool) value {
	v := l.values[id]
	if id == ir.Absent {
		return v
	}
	if !v.Given() {
		prim.Refusef("reads %s, an extra output of an operator that is only supported for inference",
			ir.Quote(l.g.Names[id]))
	}
	supported(v.Type)
	if v.Known() {
		l.checkFinite(v, l.g.Names[id], takesInf)
	}
	return v
}
