package decode

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
)

// The attributes of an If.
const thenBranch, elseBranch = "then_branch", "else_branch"

// branch is the graph of one side of an If.
type branch struct {
	nodes   []*node
	outputs []string
}

// branch reads a GraphProto. Its tensors become Constant nodes, which are its own like any other node.
func (r *reader) branch(data []byte) *branch {
	count(&r.nesting, ir.MaxCallDepth, "nested branches")
	b := new(branch)
	for f := range fields(data) {
		switch f.num {
		case graphNode:
			b.nodes = append(b.nodes, r.node(f.data))
		case graphInitializer, graphSparse:
			count(&r.parsed, ir.MaxNodes, "nodes")
			t := r.tensor(f.data, f.num == graphSparse)
			value := []attribute{{name: "value", tensor: &t.Tensor}}
			b.nodes = append(b.nodes, &node{op: functionKey{name: "Constant"}, outputs: []string{t.name}, attrs: value})
		case graphOutput:
			b.outputs = append(b.outputs, r.operand(field{data: last(f.data, valueName)}))
		}
	}
	r.nesting--
	return b
}

// inlineBranches emits the nodes of both sides of an If, and returns its inputs as [ir.Branch] has them.
func (r *reader) inlineBranches(outer *scope, n *node, inputs []ir.ID) []ir.ID {
	if len(inputs) != 1 || inputs[0] == ir.Absent {
		refusef("the If node %s must have one input, its condition", ir.Quote(n.name))
	}
	if outer.depth >= ir.MaxCallDepth {
		refusef("the model is over the limit of %d nested branches and functions", ir.MaxCallDepth)
	}
	for _, side := range []string{thenBranch, elseBranch} {
		i := slices.IndexFunc(n.attrs, func(a attribute) bool { return a.name == side && a.branch != nil })
		if i < 0 || len(n.attrs[i].branch.outputs) != len(n.outputs) {
			refusef("the If node %s lacks a %s with %d outputs", ir.Quote(n.name), side, len(n.outputs))
		}
		b := n.attrs[i].branch
		s := &scope{
			outer:  outer,
			branch: &ir.Branch{Condition: inputs[0], When: side == thenBranch, Outer: outer.branch},
			ids:    map[string]ir.ID{},
			attrs:  outer.attrs,
			prefix: outer.prefix,
			opset:  outer.opset,
			depth:  outer.depth + 1,
		}
		for _, inner := range b.nodes {
			for _, name := range inner.outputs {
				r.declare(s, name)
			}
		}
		r.inline(s, b.nodes)
		r.flat.charge(b.outputs, n.outputs, nil)
		inputs = append(inputs, r.ids(s, b.outputs)...)
	}
	return inputs
}
