package preflight

import (
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/perception"
)

// externals says what the policy needs that no motor bus gives.
func (f *Findings) externals(spec *policy.Spec) {
	for _, in := range perception.InputsOf(spec) {
		if in.IsScan() {
			f.add("signals", Warning, "the simulator measures %q, of %d x %d points, but no robot does\n"+
				"  there a program must supply it, or --flat-floor find it from the legs (docs/perception.md)",
				in.Name, len(in.Grid.X), len(in.Grid.Y))
			continue
		}
		f.add("signals", Warning, "no robot gives the external term %q: a program must supply its "+
			"%d values (docs/perception.md)",
			in.Name, in.Size)
	}
}
