package preflight

import (
	"math"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
)

const (
	// timingTime and timingSteps end the timing of a policy that never has a quick step.
	timingTime  = time.Second
	timingSteps = 20
)

// pace judges whether a tick has time for the policy. A command is taken to last as long as a reading, which errs
// on the long side. So that counts towards the warning, and only what was measured towards the failure.
func (f *Findings) pace(p *policy.Policy, clk clock.Clock, reading, maxDelay time.Duration) {
	const advice = "use a smaller model or a faster computer; `trot bench` shows where the time goes"
	name, period := p.Spec().Name, p.Period()
	longest := min(period, maxDelay)
	// Half of the period is kept for wake-ups that come late and for other work.
	comfortable := min(period/2-2*reading, longest-reading)
	step := quickestStep(p, clk, comfortable)
	ms := func(d time.Duration) float64 { return d.Seconds() * 1e3 }
	switch {
	case step+reading > longest:
		f.add("pace", Failure, "on this computer a step of policy %s takes %.1f ms, and reading the robot %.1f; "+
			"its period and max_delay_s allow %.4g in all\n  "+advice, name, ms(step), ms(reading), ms(longest))
	case step > comfortable:
		f.add("pace", Warning, "on this computer a step of policy %s takes %.1f ms, and a cycle of the bus about "+
			"%.1f: over half of the period's %.4g\n  "+advice+", and `trot doctor` times the bus",
			name, ms(step), ms(2*reading), ms(period))
	default:
		f.add("pace", OK, "on this computer policy %s leaves over half of its period free", name)
	}
	f.slowPace(p, clk)
}

// quickestStep times a first tick, which leaves the slow networks out as the loop does.
func quickestStep(p *policy.Policy, clk clock.Clock, enough time.Duration) time.Duration {
	pipe, readings := p.NewPipeline(), p.NewReadings()
	return Quickest(func() {
		pipe.Observe(readings)
		pipe.Infer()
	}, clk, enough)
}

// Quickest stops at the first run that is quick enough, so a normal start pays for one. A stall of the machine
// only ever adds time, so the quickest run is the true one; and no single one, however long, is the verdict.
func Quickest(run func(), clk clock.Clock, enough time.Duration) time.Duration {
	least := time.Duration(math.MaxInt64)
	began := clk.Now()
	for n := 1; ; n++ {
		start := clk.Now()
		run()
		end := clk.Now()
		least = min(least, end-start)
		if least <= enough || n >= timingSteps || n > 1 && end-began >= timingTime {
			return least
		}
	}
}
