package hil

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Sweep is how much of a fault a scenario survives.
type Sweep struct {
	Scenario string `json:"scenario"`
	Unit     string `json:"unit"`
	// Survives is the last level at which every run passed. It is nil if even level 0 failed.
	Survives *int `json:"survives"`
	// FailsAt is the next level, Inject its timeline entry, and Failure its first run that did not pass.
	// They are unset if the highest level passed.
	FailsAt *int    `json:"fails_at"`
	Inject  string  `json:"inject,omitempty"`
	Failure *Result `json:"failure,omitempty"`
}

// scale is the levels of one kind of sweep.
type scale struct {
	unit           string
	step, maxLevel int
	fault          func(level int) (f fault, entry string)
}

var scales = map[string]scale{
	// Late frames would only measure how long the driver waits for them. A lag is what reaches the policy.
	"delay": {unit: "ms", step: 2, maxLevel: 200, fault: func(ms int) (fault, string) {
		entry := fmt.Sprintf("{inject: lag, delay_s: %g}", float64(ms)/1000)
		return fault{kind: lag, delay: time.Duration(ms) * time.Millisecond}, entry
	}},
	"loss": {unit: "%", step: 1, maxLevel: 100, fault: func(percent int) (fault, string) {
		rate := float64(percent) / 100
		return fault{kind: drop, rate: rate}, fmt.Sprintf("{inject: drop, rate: %g}", rate)
	}},
}

// Sweep adds ever more "delay" or "loss" to the whole of a scenario until one of its runs, with seeds from seed up,
// does not pass. It goes step by step, since a level that passes says nothing of those below it.
func (r *Runner) Sweep(s *Scenario, what string, seed, runs int) (Sweep, error) {
	scale, known := scales[what]
	switch {
	case !known:
		return Sweep{}, fmt.Errorf("cannot sweep %q; expected delay or loss", what)
	case r.real():
		return Sweep{}, errors.New("a sweep goes on until the robot fails, so it runs only on a simulated one")
	case s.refusal != "":
		return Sweep{}, fmt.Errorf("%s expects a refusal, so it has no run to sweep", s.Path)
	}

	sweep := Sweep{Scenario: s.Path, Unit: scale.unit}
	for level := 0; level <= scale.maxLevel; level += scale.step {
		harder := *s
		entry := ""
		if level > 0 {
			var f fault
			f, entry = scale.fault(level)
			f.length = forever
			f.where = s.Path
			harder.faults = append(slices.Clone(s.faults), f)
		}
		for run := range harder.runsNeeded(runs) {
			runSeed := int((int64(seed) + int64(run)) & MaxSeed) // which wraps to 0
			result := r.Run(&harder, runSeed)
			if result.Status != Passed {
				sweep.FailsAt = &level
				sweep.Inject = entry
				sweep.Failure = &result
				return sweep, nil
			}
		}
		sweep.Survives = new(level)
	}
	return sweep, nil
}

// runsNeeded is 1 for a scenario that leaves nothing to chance.
func (s *Scenario) runsNeeded(asked int) int {
	isRandom := func(f fault) bool {
		return f.kind == corrupt || f.kind == noisySensor || f.kind.hitsSomeFrames() && f.rate < 1
	}
	if s.noisy || slices.ContainsFunc(s.faults, isRandom) {
		return asked
	}
	return 1
}
