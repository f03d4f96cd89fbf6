package replay

import (
	"fmt"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/safetext"
)

// DefaultTolerance applies to another policy, and to a log from other numerics. It is well above float32's rounding.
const DefaultTolerance = 1e-4

// Options change a replay. The zero value demands the same bits.
type Options struct {
	// Policy, if set, takes the place of the log's policies.
	Policy *policy.Policy
	// Tolerance, if set, is the largest difference that passes.
	Tolerance *float64
	// Observe, if set, sees every tick of the log.
	Observe func(*record.Tick)
}

// Result is the outcome for one log.
type Result struct {
	Match bool `json:"match"`
	// Ticks counts those compared, PolicyTicks those of them that ran a network, and Differing those that failed.
	Ticks       int64 `json:"ticks"`
	PolicyTicks int64 `json:"policy_ticks"`
	Differing   int64 `json:"differing_ticks"`
	// MaxAbsError is the largest float32 where only one side is finite, since JSON has no infinity.
	MaxAbsError float64 `json:"max_abs_error"`
	Causes      []Cause `json:"causes"`
	// Exact reports that the same bits were demanded; otherwise Tolerance applied.
	Exact     bool        `json:"exact"`
	Tolerance float64     `json:"tolerance"`
	First     *Difference `json:"first_difference,omitempty"`
	// Faults counts those of the recorded run. A replay matches if it has them too.
	Faults int64 `json:"logged_faults"`
	// Seconds is the time that the log spans.
	Seconds float64 `json:"seconds"`
	// Notes say what limited the replay.
	Notes  []string     `json:"notes,omitempty"`
	Cut    bool         `json:"cut"`
	Gaps   []record.Gap `json:"gaps,omitempty"`
	Damage []string     `json:"damage,omitempty"`
	// Omitted counts the idle ticks that a log with a budget left out.
	Omitted int64  `json:"omitted_idle_ticks,omitempty"`
	Other   *Other `json:"other_policy,omitempty"`

	// noPolicy marks the log of a jog, and driven says that a tick which was compared drove the motors.
	noPolicy, driven bool
}

// Cause is a reason why a replay does not match.
type Cause struct {
	Kind    string  `json:"kind"` // "network" or "unknown"
	Term    *string `json:"term"` // an observation term, "action", "target" or nil
	Message string  `json:"message"`
}

// Difference is one field of one tick.
type Difference struct {
	Tick     int64   `json:"tick"`
	Seconds  float64 `json:"seconds"`
	Field    string  `json:"field"`
	Logged   string  `json:"logged"`
	Replayed string  `json:"replayed"`
}

// player is one way to replay.
type player interface {
	play(*record.Tick)
	finish()
}

// Run reads the rest of log. A log that differs, is cut off or is damaged is a Result, not an error.
func Run(log *record.Log, o Options) (*Result, error) {
	r := &Result{Causes: []Cause{}}
	var p player
	var err error
	if o.Policy != nil {
		p, err = newShadow(log, o, r)
	} else {
		p, err = newRerun(log, o, r)
	}
	if err != nil {
		return nil, err
	}

	var mode control.Mode
	err = log.Each(func(t *record.Tick) error {
		if t.Out.Mode == control.ModeDamping && mode != control.ModeDamping {
			r.Faults++
		}
		mode = t.Out.Mode
		r.Seconds = (t.Elapsed + log.Period).Seconds()
		p.play(t)
		if o.Observe != nil {
			o.Observe(t)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	r.noteCondition(&log.Condition)
	p.finish()
	if log.NoPolicy && o.Policy == nil {
		r.noPolicy = true
		if !r.driven {
			r.fail("unknown", "", "no tick on which the motors were driven was compared, so the replay shows nothing")
		}
	} else if r.PolicyTicks == 0 {
		r.fail("unknown", "",
			"no tick on which a policy ran was compared, so the replay shows nothing about the policy")
	}
	r.Match = len(r.Causes) == 0
	return r, nil
}

func (r *Result) noteCondition(c *record.Condition) {
	r.Cut, r.Gaps, r.Damage = c.Cut, c.Gaps, c.Damage
	if c.Cut {
		r.notef("the log is cut off, or still being written; it was read up to the cut, at %.2f s", r.Seconds)
	}
	if c.End != nil && c.End.Stopped != "" {
		r.notef("recording stopped at %.2f s, before the run did: %s", r.Seconds, c.End.Stopped)
	}
	r.Omitted = c.Omitted
	if c.Omitted > 0 {
		r.notef("%d ticks in which the robot lay idle were left out to save space", c.Omitted)
	}
	if c.Lost > 0 {
		r.notef("the log lacks %d ticks; the first gap begins at tick %d", c.Lost, c.Gaps[0].First)
	}
	if len(c.Damage) > 0 {
		r.fail("unknown", "", "the log is "+c.Damage[0]+"; only its sound ticks were compared")
	}
}

func (r *Result) notef(format string, args ...any) {
	r.Notes = append(r.Notes, safetext.Sprintf(format, args...))
}

func (r *Result) fail(kind, term, message string) {
	c := Cause{Kind: kind, Message: message}
	if term != "" {
		c.Term = &term
	}
	r.Causes = append(r.Causes, c)
}

// differ records the first difference.
func (r *Result) differ(t *record.Tick, f *finding) {
	r.First = &Difference{t.Index, t.Elapsed.Seconds(), f.field, f.logged, f.replayed}
	r.fail(f.kind, f.term, fmt.Sprintf("tick %d (%.2f s): %s is %s in the log and %s in the replay",
		t.Index, t.Elapsed.Seconds(), f.field, f.logged, f.replayed))
}

// Verdict sums the result up in a line.
func (r *Result) Verdict() string {
	how := "bit for bit"
	if !r.Exact {
		how = fmt.Sprintf("within %g (largest difference %.3g)", r.Tolerance, r.MaxAbsError)
	}
	if r.Match && r.Faults > 0 && r.Other == nil {
		how += ", the run's " + faults(r.Faults) + " included"
	}
	switch {
	case r.Match && r.noPolicy:
		return fmt.Sprintf("match: %d ticks, with no policy, agree %s", r.Ticks, how)
	case r.Match:
		return fmt.Sprintf("match: %d ticks, %d of them with the policy, agree %s", r.Ticks, r.PolicyTicks, how)
	case r.Differing > 0:
		return fmt.Sprintf("no match: %d of %d ticks differ, by up to %.3g", r.Differing, r.Ticks, r.MaxAbsError)
	case r.Ticks > 0:
		return fmt.Sprintf("no match: %d ticks agree %s, but %s", r.Ticks, how, r.obstacle())
	}
	return "no match: nothing was compared"
}

// obstacle says why there is no match, where no tick differs. The Causes have the details.
func (r *Result) obstacle() string {
	switch {
	case r.noPolicy && !r.driven:
		return "the motors were driven on none of them"
	case !r.noPolicy && r.PolicyTicks == 0:
		return "no policy ran on any of them"
	case len(r.Damage) > 0:
		return "the log is damaged"
	case r.Other != nil:
		return "the other policy has other gains or faults"
	}
	return "the replay could not go on from a snapshot"
}

func faults(n int64) string {
	if n == 1 {
		return "fault"
	}
	return fmt.Sprintf("%d faults", n)
}
