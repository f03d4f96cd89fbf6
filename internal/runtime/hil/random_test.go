package hil

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
)

var (
	randomRuns = flag.Int("runs", 60,
		"how many seeded runs TestRandomFaults makes, on direct buses and behind a bridge")
	firstSeed = flag.Int("first", 0, "the first seed, there and in TestNoFalseStop")
)

// fallenTime is how long a robot that has truly fallen may still be driven.
const fallenTime = 500 * time.Millisecond

// TestRandomFaults holds every run to three things: no bad command, damping in
// time that then stays, and no fallen robot that goes on being driven.
func TestRandomFaults(t *testing.T) {
	casts := randomCasts(t)
	var next, driven, fell atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := next.Add(1); n <= int64(*randomRuns); n = next.Add(1) {
				wasDriven, hasFallen := randomRun(t, *firstSeed+int(n)-1, casts)
				if wasDriven {
					driven.Add(1)
				}
				if hasFallen {
					fell.Add(1)
				}
			}
		})
	}
	workers.Wait()
	t.Logf("of %d robots, %d were still driven when their lasting fault began, and %d fell while driven",
		*randomRuns, driven.Load(), fell.Load())
	if *randomRuns >= 60 && (driven.Load() < int64(*randomRuns/2) || fell.Load() == 0) {
		t.Error("too few for the test to mean much")
	}
}

func randomRun(t *testing.T, seed int, casts []cast) (driven, fell bool) {
	round := 3 * len(buses)
	c, w := casts[seed/round%len(casts)], bridged
	if k := seed % round; k < len(buses) && c.robots[buses[k].example] != "" {
		w = buses[k]
	}
	w.wheels = c.wheels
	text, onset := randomScenario(seed, w)
	text += fmt.Sprintf("robot: %q\npolicy: %q\n", c.robots[w.example], c.policy)
	s, err := tryParse(text)
	if err != nil {
		t.Errorf("%v in:\n%s", err, text)
		return false, false
	}
	o := (&Runner{Target: Sim}).play(s, seed)
	o.idle = nil // one random fault may well cover another
	var last tick
	for _, tick := range o.ticks {
		if tick.at.Seconds() < onset {
			last = tick
		}
	}
	if last.mode == control.ModePassive {
		s.checks = nil // it was refused, or cleared: a limp robot has nothing to damp
	}
	if status, reasons := s.judge(&o, Sim); status != Passed {
		t.Errorf("%s: %s\n%s", status, strings.Join(reasons, "\n"), text)
	}
	down := drivenWhileDown(o.truths)
	if down > fallenTime {
		t.Errorf("driven for %v after it fell\n%s", down, text)
	}
	return last.mode != control.ModePassive && last.mode != control.ModeDamping, down > 0
}

// drivenWhileDown is the longest time for which the robot lay, or leant past 1 rad, with its motors driven.
func drivenWhileDown(truths []truth) (longest time.Duration) {
	var since time.Duration
	for _, t := range truths {
		if t.safe || t.limp || !t.down || t.at < 0 {
			since = max(t.at, 0)
		}
		longest = max(longest, t.at-since)
	}
	return longest
}
