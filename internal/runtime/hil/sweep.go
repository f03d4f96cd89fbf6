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
	unit       string
	step, most int
	fault      func(level int) (f fault, entry string)
}

var scales = map[string]scale{
	// Late frames would only measure how long the driver waits for them. A lag is what reaches the policy.
	"delay": {"ms", 2, 200, func(ms int) (fault, string) {
		return fault{kind: lag, delay: time.Duration(ms) * time.Millisecond}, fmt.Sprintf("{inject: lag, delay_s: %g}", float64(ms)/1000)
	}},
	"loss": {"%", 1, 100, func(percent int) (fault, string) {
		return fault{kind: drop, rate: float64(percent) / 100}, fmt.Sprintf("{inject: drop, rate: %g}", float64(percent)/100)
	}},
}

// Sweep adds ever more "delay" or "loss" to the whole of a scenario until one of its runs, with seeds from seed up, does not pass.
// It goes step by step, since a level that passes says nothing of those below it.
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
	for level := 0; level <= scale.most; level += scale.step {
		f, entry := scale.fault(level)
		f.length, f.where = forever, s.Path
		harder := *s
		harder.faults = append(slices.Clone(s.faults), f)
		if level == 0 {
			harder, entry = *s, ""
		}
		for run := range harder.runsNeeded(runs) {
			if result := r.Run(&harder, int((int64(seed)+int64(run))&MaxSeed)); result.Status != Passed {
				sweep.FailsAt, sweep.Inject, sweep.Failure = &level, entry, &result
				return sweep, nil
			}
		}
		sweep.Survives = new(level)
	}
	return sweep, nil
}

// runsNeeded is 1 for a scenario that leaves nothing to chance.
func (s *Scenario) runsNeeded(asked int) int {
	if s.noisy || slices.ContainsFunc(s.faults, func(f fault) bool { return f.kind == corrupt || f.kind == noisySensor || f.kind <= delay && f.rate < 1 }) {
		return asked
	}
	return 1
}
