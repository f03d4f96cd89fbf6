package preflight

import (
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
)

// settlingTicks is enough for an observation to pass through every slow network in turn. With none it is 0.
func settlingTicks(p *policy.Policy) (ticks int) {
	for _, n := range p.Spec().Networks {
		ticks += n.Every + n.Lag()
	}
	return ticks
}

// standUntilSettled says what goes non-finite once the slow networks' outputs arrive, which the first tick lacks.
func standUntilSettled(p *policy.Policy) (problem string) {
	ticks := settlingTicks(p)
	if ticks == 0 {
		return ""
	}
	pipe, readings := p.NewPipeline(), p.NewReadings()
	for range ticks {
		pipe.Observe(readings)
		pipe.Infer()
		if !pipe.Finite() {
			return nonFinite(pipe)
		}
		// With no share for the action: the robot does not move, and a policy that saw it act might wind up.
		pipe.Commit(0)
	}
	return ""
}

// slowPace judges whether each slow network is done within its delay.
func (f *Findings) slowPace(p *policy.Policy, clk clock.Clock) {
	const advice = "use a smaller model or a faster computer, or a longer `delay_ticks` if training had one"
	spec := p.Spec()
	for i, n := range spec.Networks {
		if !n.Slow() {
			continue
		}
		allowed := time.Duration(n.Lag()) * p.Period()
		took := Quickest(p.Model(i).NewSession().Run, clk, allowed/2)
		const figures = "on this computer network %s of policy %s takes %.1f ms, and its delay allows %.4g"
		args := []any{n.Name, spec.Name, took.Seconds() * 1e3, allowed.Seconds() * 1e3}
		switch {
		case took > allowed:
			f.add("pace", Failure, figures+"\n  "+advice, args...)
		case took > allowed/2:
			f.add("pace", Warning, figures+", so other work may make it late\n  "+advice, args...)
		default:
			f.add("pace", OK, figures, args...)
		}
	}
}
