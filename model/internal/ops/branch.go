package ops

import (
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// An If is decided at load, as it can be when it asks about shapes. Only the side that is taken is lowered.
var branching = map[string]operator{
	"If": rearranging(3, variadic, func(c *call) value {
		c.also = c.in[2:]
		return c.in[1]
	}),
}

// decided tells which way a condition goes, if that is known.
func (l *lowering) decided(condition ir.ID) (holds, known bool) {
	v := l.values[condition]
	if !v.Given() || !v.Known() || v.Len != 1 {
		return false, false
	}
	return v.Data()[0] != 0, true
}

// taken reports whether the nodes of a branch run. Neither side of an undecided If does, which is then refused.
func (l *lowering) taken(b *ir.Branch) bool {
	for ; b != nil; b = b.Outer {
		if holds, known := l.decided(b.Condition); !known || holds != b.When {
			return false
		}
	}
	return true
}

// operands is the inputs of a node, without the results of the side that an If does not take.
func (l *lowering) operands(n *ir.Node) []ir.ID {
	if n.Op != "If" {
		return n.Inputs
	}
	condition, results := n.Inputs[0], n.Inputs[1:]
	wantScalar("condition", l.operand(condition, true))
	holds, known := l.decided(condition)
	if !known {
		prim.Refusef("its condition (%s) is not a constant: a branch may depend on shapes, but not on "+
			"an input's values\n  compute both sides and choose between them, as torch.where does",
			ir.Quote(l.g.Names[condition]))
	}
	if holds {
		return n.Inputs[:1+len(results)/2]
	}
	return slices.Concat(n.Inputs[:1], results[len(results)/2:])
}
