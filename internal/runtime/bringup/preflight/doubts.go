package preflight

import "github.com/trotrt/trot/control/policy"

// doubts repeats what the import left unsettled.
func (f *Findings) doubts(p *policy.Policy) {
	spec := p.Spec()
	for _, doubt := range spec.Doubts {
		f.add("doubts", Warning, "policy %s: %s\n  once that is settled, delete it from `doubts` in policy.yaml",
			spec.Name, doubt.String())
	}
}
