package ops

import (
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// flaw is the worst value of a constant buffer. It is described at the buffer's first use, when
// it still has its own name and shape. The zero flaw is none.
type flaw struct {
	where string
	nan   bool
}

// checkFinite refuses a weight that is NaN, or that is infinite where that is no bound or mask.
func (l *lowering) checkFinite(v value, name string, takesInf bool) {
	f, seen := l.flaws[v.Buf]
	if !seen {
		f = findFlaw(v, name)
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
