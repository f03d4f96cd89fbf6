package ops

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// flaw is the worst value of a constant buffer. It is described at the buffer's first use, when
// it still has its own name and shape. The zero flaw is none.
type flaw struct {
	where string
	nan   bool
}

// origin is the node that made a constant, and the flaw of one of its operands, if any had one.
type origin struct{ node, flawed string }

func (c *call) noteOrigin(v value) {
	if _, noted := c.origins[v.Buf]; noted || !v.Known() {
		return
	}
	from := origin{node: c.subject()}
	for _, in := range c.in {
		from.flawed = cmp.Or(from.flawed, c.flaws[in.Buf].where)
	}
	c.origins[v.Buf] = from
}

// findMasks marks the values that are on their way into a softmax, to which -Inf may be added.
func findMasks(nodes []*ir.Node) map[ir.ID]bool {
	masks := map[ir.ID]bool{}
	for _, n := range slices.Backward(nodes) {
		softmax := strings.HasSuffix(n.Op, "Softmax") || n.Op == "Attention" || n.Op == "ReduceLogSumExp"
		if softmax || masks[n.Outputs[0]] && (n.Op == "Add" || table[n.Op].takesInf) {
			for _, id := range n.Inputs {
				masks[id] = id != ir.Absent
			}
		}
	}
	return masks
}

// checkFinite refuses a weight that is NaN, or that is infinite where that is no bound or mask.
func (l *lowering) checkFinite(v value, name string, takesInf bool) {
	f, seen := l.flaws[v.Buf]
	if !seen {
		f = findFlaw(v, name)
		from := l.origins[v.Buf]
		switch {
		case f.where == "":
		case from.flawed != "" && !f.nan:
			f.where = from.flawed
		case from.node != "":
			f.where += "; it comes from " + from.node
		}
		l.flaws[v.Buf] = f
	}
	if f.nan || f.where != "" && !takesInf {
		prim.Refusef("%s\n  weights must be finite: if training diverged, export an earlier checkpoint", f.where)
	}
}

func findFlaw(v value, name string) flaw {
	data := v.Buf.Data
	i := prim.NonFinite(data)
	if i < 0 {
		return flaw{}
	}
	nan := slices.IndexFunc(data, func(x float32) bool { return math.IsNaN(float64(x)) })
	if nan >= 0 {
		i = nan
	}
	where := fmt.Sprintf("tensor %s has %v at index %d", ir.Quote(name), data[i], i)
	if v.IsWhole() && v.Rank() > 1 {
		where += fmt.Sprintf(", which is %v of %v", v.Shape.Position(i), v.Shape)
	}
	return flaw{where, nan >= 0}
}
