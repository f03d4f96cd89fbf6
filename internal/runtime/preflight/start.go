// Package preflight finds what can be known about a policy before a motor moves.
package preflight

import (
	"errors"
	"fmt"

	"github.com/trotrt/trot/control/policy"
)

// ErrUnsafe marks a policy that loads, but fails a check.
var ErrUnsafe = errors.New("the policy must not run")

// Start is what every run checks first.
func Start(p *policy.Policy) (warnings []string, err error) {
	for i, n := range p.Spec().Networks {
		for _, w := range p.Model(i).Warnings() {
			warnings = append(warnings, n.File+": "+w)
		}
	}
	return warnings, standing(p)
}

// standing runs one tick on a robot that stands level and still.
func standing(p *policy.Policy) error {
	pipe := p.NewPipeline()
	pipe.Observe(p.NewReadings())
	if pipe.Infer(); pipe.Finite() {
		return nil
	}
	file, node := pipe.FirstNonFinite()
	return fmt.Errorf("%w: on a robot that stands still, %s gives NaN or infinity, first at %s", ErrUnsafe, file, node)
}
