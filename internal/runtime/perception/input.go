package perception

import (
	"reflect"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/safetext"
)

// Input is one entry of control.Input.External.
type Input struct {
	policy.External
	// Grid is set for a height scan, and Image for a depth image.
	Grid  *policy.Grid
	Image *policy.Image
}

// Inputs lists those of a run, in the order of its controller's Externals. Each has the shortest of its age limits.
// One name stands for one stream of values, so it is an error if two policies take it to have different shapes.
func Inputs(policies ...*policy.Policy) (inputs []Input, err error) {
	for _, p := range policies {
		spec := p.Spec()
		for _, in := range InputsOf(&spec) {
			i := slices.IndexFunc(inputs, func(other Input) bool { return other.Name == in.Name })
			if i < 0 {
				inputs = append(inputs, in)
				continue
			}
			if !reflect.DeepEqual(in.Grid, inputs[i].Grid) || !sameShape(in.Image, inputs[i].Image) {
				return nil, safetext.Errorf(
					"policy %s gives the term %q other points or pixels than an earlier policy does\n"+
						"  give one of them a `name` of its own in policy.yaml", spec.Name, in.Name)
			}
			inputs[i].MaxAge = min(inputs[i].MaxAge, in.MaxAge)
		}
	}
	return inputs, nil
}

func sameShape(a, b *policy.Image) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Width == b.Width && a.Height == b.Height
}

// InputsOf lists those of one policy, in the order of its Externals.
func InputsOf(spec *policy.Spec) (inputs []Input) {
	for _, o := range spec.Observations {
		for i := range o.Terms {
			t := &o.Terms[i]
			e, supplied := t.Supplied()
			if !supplied || slices.ContainsFunc(inputs, func(in Input) bool { return in.Name == e.Name }) {
				continue
			}
			in := Input{External: e}
			if t.Kind == policy.HeightScan {
				in.Grid = &t.Grid
			}
			if t.Kind == policy.DepthImage {
				in.Image = &t.Image
			}
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// IsScan reports whether Trot itself can give the input its values.
func (in Input) IsScan() bool { return in.Grid != nil }

// Unsupplied lists the inputs that a program must supply. measured says that the scans need none.
func Unsupplied(inputs []Input, measured bool) []Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return measured && in.IsScan() })
}
