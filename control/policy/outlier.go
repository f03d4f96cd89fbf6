package policy

import (
	"math"

	"github.com/trotrt/trot/internal/control/terms"
)

// norm is what a model's own normaliser says about one value of the observation.
type norm struct {
	at        int
	mean, std float32
	label     string
}

// findNorms keeps the current frame's measured values. Commands, clocks and the
// past after a reset can be far from their training means with nothing wrong.
func (p *Policy) findNorms() {
	for _, n := range p.networks {
		for _, f := range n.feeds {
			mean, std, ok := n.model.Normalizer(f.input)
			if !ok || f.from.network != observations {
				continue
			}
			for _, s := range p.slots {
				t := &p.groups[s.Observation].terms[s.Term]
				if s.Age != 0 || t.row.Reads&(terms.Commands|terms.Clock|terms.External) != 0 {
					continue
				}
				start, end := max(s.Start, f.from.start), min(s.Start+s.Len, f.from.start+f.from.len)
				for at := start; at < end; at++ {
					i := f.at + at - f.from.start
					p.norms = append(p.norms, norm{at, mean[i], std[i], t.name + " " + t.elements[at-s.Start]})
				}
			}
		}
	}
}

// FarOut is the score above which a standing robot's observation is probably wired wrongly.
// Correct policies score up to about 3; a wrong joint order, pose or gravity 10 and more.
const FarOut = 6

// Outlier scores Observation against the normalisers inside the models. It names the term and element
// that is furthest out, in standard deviations; the name is empty where no model has a normaliser.
func (p *Pipeline) Outlier() (name string, score float32) {
	for _, n := range p.policy.norms {
		z := float32(math.Abs(float64((p.observation[n.at] - n.mean) / n.std)))
		if name == "" || z > score {
			name, score = n.label, z
		}
	}
	return name, score
}
