package hil

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// check is one expectation.
type check struct {
	where, key string
	// needsTruth marks what only a simulated robot can tell.
	needsTruth bool
	// judge says what happened instead, or is "" if the expectation held.
	judge func(*trace) string
}

// window is when an expectation applies: from from until just before to.
type window struct {
	from, to time.Duration
	// With reach, a condition has until from+within to come true. It must then stay so until to.
	reach  bool
	within time.Duration
}

type sample interface{ time() time.Duration }

// watch judges a condition. Each sample stands until the next. look says whether it is as wanted, and what it is.
func watch[S sample](samples []S, w window, want string, look func(S) (ok bool, found any)) string {
	samples = startingAt(samples, w.from)
	if w.reach {
		deadline := w.from + w.within
		first := slices.IndexFunc(samples, func(s S) bool {
			ok, _ := look(s)
			return ok
		})
		switch {
		case first < 0:
			_, found := look(startingAt(samples, deadline)[0])
			return fmt.Sprintf("expected %s by %s, found %v", want, seconds(deadline), found)
		case samples[first].time() > deadline:
			return fmt.Sprintf("expected %s by %s, but that came at %s",
				want, seconds(deadline), seconds(samples[first].time()))
		}
		samples = samples[first:]
	}
	for i, s := range samples {
		if i > 0 && s.time() >= w.to {
			break
		}
		if ok, found := look(s); !ok {
			return fmt.Sprintf("expected %s until %s, found %v at %s",
				want, seconds(w.to), found, seconds(max(s.time(), w.from)))
		}
	}
	return ""
}

// startingAt drops the samples before the one that stands at time t.
func startingAt[S sample](samples []S, t time.Duration) []S {
	for len(samples) > 1 && samples[1].time() <= t {
		samples = samples[1:]
	}
	return samples
}

// total sums what each sample in the window adds to the one before it.
func total[S sample](samples []S, w window, adds func(before, s S) float64) (sum float64, count int) {
	for i := 1; i < len(samples); i++ {
		if at := samples[i].time(); at >= w.from && at < w.to {
			sum += adds(samples[i-1], samples[i])
			count++
		}
	}
	return sum, count
}

// bounds are the values that pass, both ends included.
type bounds struct{ lo, hi float64 }

// has compares as float32, which most of the values were.
func (b bounds) has(v float64) bool {
	return float32(v) >= float32(b.lo) && float32(v) <= float32(b.hi)
}

func (b bounds) String() string {
	switch {
	case b.lo == b.hi:
		return fmt.Sprint(b.lo)
	case math.IsInf(b.hi, 1):
		return fmt.Sprint("at least ", b.lo)
	case math.IsInf(b.lo, -1):
		return fmt.Sprint("at most ", b.hi)
	}
	return fmt.Sprint(b.lo, " to ", b.hi)
}

func (b bounds) judge(what string, v float64, w window) string {
	if b.has(v) {
		return ""
	}
	return fmt.Sprintf("expected %s %v from %s to %s, found %v", what, b, seconds(w.from), seconds(w.to), rounded(v))
}

// rounded is a number that prints short.
type rounded float64

func (r rounded) String() string { return fmt.Sprintf("%g", math.Round(float64(r)*1e4)/1e4) }

func seconds(d time.Duration) string { return rounded(d.Seconds()).String() + " s" }

func (s *Scenario) judge(o *outcome, target Target) (Status, []string) {
	switch {
	case o.breaches != nil:
		return Failed, o.breaches
	case o.err != nil:
		return Broken, []string{o.err.Error()}
	case o.skip != "" || o.stop == interrupted:
		return Skipped, []string{cmp.Or(o.skip, o.stop)}
	case s.refusal == "" && o.refusal != nil:
		return Broken, []string{o.refusal.Error()}
	case s.refusal != "" && o.refusal == nil:
		return Failed, []string{fmt.Sprintf("expected a refusal with %q, but the run would have started", s.refusal)}
	case s.refusal != "" && !strings.Contains(o.refusal.Error(), s.refusal):
		return Failed, []string{fmt.Sprintf("expected a refusal with %q, found: %v", s.refusal, o.refusal)}
	}

	if o.stop != "" {
		return Failed, o.explain([]string{o.stop})
	}
	return s.judgeExpectations(o, target)
}

// explain adds to a run's failures what may have caused them.
func (o *outcome) explain(failures []string) []string {
	if o.unplanned == 0 {
		return failures
	}
	return append(failures, fmt.Sprintf("this machine missed %d ticks, which may be the cause", o.unplanned))
}

// judgeExpectations is for a run that was played to its end.
func (s *Scenario) judgeExpectations(o *outcome, target Target) (Status, []string) {
	var failures, unseen []string
	held := 0
	for _, c := range s.checks {
		if c.needsTruth && target == Port || c.key == watchdogTrips && target == Firmware {
			unseen = append(unseen, c.key)
		} else if miss := c.judge(&o.trace); miss != "" {
			failures = append(failures, c.where+": "+miss)
		} else {
			held++
		}
	}
	for _, f := range o.idle {
		failures = append(failures, fmt.Sprintf("%s: %v never acted: "+
			"it falls between ticks, after the runtime's exit, or on no line of this robot", f.where, f.kind))
	}

	switch {
	case failures != nil:
		return Failed, o.explain(failures)
	case unseen != nil:
		slices.Sort(unseen)
		return Skipped, []string{fmt.Sprintf("target %s cannot see %s; the other %d of %d expectations held",
			target, strings.Join(slices.Compact(unseen), ", "), held, len(s.checks))}
	}
	return Passed, nil
}
