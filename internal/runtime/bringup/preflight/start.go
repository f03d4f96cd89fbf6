package preflight

import (
	"errors"
	"fmt"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/golden"
	"github.com/trotrt/trot/internal/safetext"
)

// ErrUnsafe marks a policy that loads, but fails a check.
var ErrUnsafe = errors.New("the policy must not run")

// StartAll is what every run checks before it opens a port: that the policies fit the robot, and Start for each.
func StartAll(cfg control.Config, warn func(string)) error {
	if _, err := control.New(cfg); err != nil {
		return err
	}
	for _, p := range cfg.Policies {
		warnings, err := Start(p)
		for _, w := range warnings {
			warn(w)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Start is what every run checks first. It refuses a policy that disagrees with its golden
// file, or is not finite on a standing robot. It searches for nothing, so it is quick.
func Start(p *policy.Policy) (warnings []string, err error) {
	for i, n := range p.Spec().Networks {
		for _, w := range p.Model(i).Warnings() {
			warnings = append(warnings, n.File+": "+w)
		}
		doubt, err := p.Model(i).Prove(Ranges(p, i))
		if err != nil {
			return warnings, err
		}
		if doubt != "" {
			warnings = append(warnings, safetext.Sprintf("%s: %s might not stay finite; "+
				"`trot check` looks for an input that makes it fail", n.File, doubt))
		}
		if _, err := verify(p, i); err != nil {
			return warnings, err
		}
	}
	if _, problem := stand(p); problem != "" {
		return warnings, fmt.Errorf("%w: %s", ErrUnsafe, problem)
	}
	return warnings, nil
}

// verify compares a network with its golden file. The report is nil where there is none, or it cannot be read.
func verify(p *policy.Policy, network int) (*golden.Report, error) {
	n := p.Spec().Networks[network]
	if n.Golden == "" {
		return nil, nil
	}
	const advice = "if the model was replaced, export a new golden file with it, or remove `golden` from policy.yaml"
	fsys, _ := p.Files()
	report, err := golden.CompareFS(p.Model(network), fsys, n.Golden)
	if err != nil {
		return nil, safetext.Errorf("the golden file of %s: %w\n  %s", n.File, err, advice)
	}
	if err := report.Err(); err != nil {
		return report, safetext.Errorf("%w: %s: %w\n  %s", ErrUnsafe, n.File, err, advice)
	}
	return report, nil
}

// stand runs one tick on a robot that stands level and still, and says what went non-finite, if anything did.
func stand(p *policy.Policy) (pipe *policy.Pipeline, problem string) {
	pipe = p.NewPipeline()
	pipe.Observe(p.NewReadings())
	pipe.Infer()
	if pipe.Finite() {
		return pipe, standUntilSettled(p)
	}
	return pipe, nonFinite(pipe)
}

// nonFinite explains a standing robot's tick that is not finite.
func nonFinite(pipe *policy.Pipeline) string {
	file, node := pipe.FirstNonFinite()
	if node == "" {
		return "on a robot that stands still, the observation is not finite; is a scale far too large?"
	}
	return fmt.Sprintf("on a robot that stands still, %s gives NaN or infinity, first at %s", file, node)
}
