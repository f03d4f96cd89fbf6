package policy

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"time"

	"github.com/trotrt/trot/model"
)

// Policy is a checked Spec with its models loaded. It never changes, so
// goroutines may share it; each runs its own Pipeline.
type Policy struct {
	spec       Spec
	fsys       fs.FS
	groups     []group
	slots      []Slot
	width      int // of all observations together
	networks   []network
	action     action
	feet       []string
	externals  []External
	suppliedTo []*Term // the first that reads each of those
	delays     int     // how many past actions the terms look at
	clocks     int     // gait clocks
	norms      []norm
}

// New checks spec, and loads its models from fsys. The Policy keeps both, so
// spec must not change afterwards. A mistake in spec is an *Error.
func New(spec Spec, fsys fs.FS) (*Policy, error) {
	p := &Policy{spec: spec, fsys: fsys, delays: 1}
	for _, stage := range []func() error{p.spec.validate, p.compileAction, p.compileObservations, p.compileNetworks} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	p.findNorms()
	p.findEarly()
	return p, nil
}

// Spec is what the policy was made from. Its slices are the policy's own: copy before changing them.
func (p *Policy) Spec() Spec { return p.spec }

// Period is the time between ticks.
func (p *Policy) Period() time.Duration { return time.Duration(math.Round(1e9 / p.spec.RateHz)) }

// Model is the model of Spec.Networks[i].
func (p *Policy) Model(i int) *model.Model { return p.networks[i].model }

// Files lists every file that the models were read from.
func (p *Policy) Files() (fs.FS, []string) {
	var names []string
	for i, n := range p.networks {
		for _, name := range n.model.Files() {
			names = append(names, path.Join(path.Dir(p.spec.Networks[i].File), name))
		}
	}
	slices.Sort(names)
	return p.fsys, slices.Compact(names)
}

// Slot is where one frame of one term lies in Pipeline.Observation.
type Slot struct {
	Observation int // index into Spec.Observations
	Term        int // index into its Terms
	Age         int
	Start, Len  int
}

// Layout maps Pipeline.Observation, from its start to its end.
func (p *Policy) Layout() []Slot { return slices.Clone(p.slots) }

// Uses reports whether any observation has a term of this kind.
func (p *Policy) Uses(kind Kind) bool {
	return slices.ContainsFunc(p.spec.Observations, func(o Observation) bool {
		return slices.ContainsFunc(o.Terms, func(t Term) bool { return t.Kind == kind })
	})
}

// Feet is the order of Readings.FootForce.
func (p *Policy) Feet() []string { return slices.Clone(p.feet) }

// Externals is the order of Readings.External.
func (p *Policy) Externals() []External { return slices.Clone(p.externals) }
