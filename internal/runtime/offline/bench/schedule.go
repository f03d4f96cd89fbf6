package bench

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/rehearse"
)

// Schedule says how to time.
type Schedule struct {
	Clock  clock.Clock
	RateHz float64 // 0 is back to back
	Runs   int     // timed calls of each variant
}

// Variant is one thing to time.
type Variant struct {
	Run func()
	// Rehearse, unless nil, is repeated untimed until each paced run is due.
	Rehearse func()
	// Slice goes with Rehearse, and is repeated in the time that is too short for another of those.
	Slice func()
	// Rehearsed counts the timed runs before which there was time for that.
	Rehearsed int

	timer *rehearse.Timer
	times Times
}

// Times is a sorted list of durations.
type Times []time.Duration

// Percentile is in microseconds, by nearest rank.
func (t Times) Percentile(p int) float64 {
	return float64(t[max((len(t)*p+99)/100-1, 0)]) / float64(time.Microsecond)
}

const (
	// The runs of one turn.
	backToBackTurn, pacedTurn = 50, 10
	// untimed calls begin a turn, so that no variant is charged for what another pushed out of the caches.
	untimed = 3
	// coldRuns teach a timer how long a rehearsal takes. It ignores the two longest.
	coldRuns = 4
)

// Time times each variant. They take turns in random order, so that a change in the machine's load meets them all.
func (s Schedule) Time(variants ...*Variant) []Times {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	pacer := &clock.Pacer{Clock: s.Clock}
	turn := backToBackTurn
	if s.RateHz > 0 {
		turn = pacedTurn
	}
	for _, v := range variants {
		s.prepare(v, pacer)
	}
	order, random := slices.Clone(variants), rand.New(rand.NewPCG(1, 1))
	for done := 0; done < s.Runs; done += turn {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, v := range order {
			s.takeTurn(v, pacer, min(turn, s.Runs-done))
		}
	}
	var times []Times
	for _, v := range variants {
		slices.Sort(v.times)
		times = append(times, v.times)
	}
	return times
}

func (s Schedule) period() time.Duration { return time.Duration(float64(time.Second) / s.RateHz) }

func (s Schedule) prepare(v *Variant, pacer *clock.Pacer) {
	v.times, v.timer, v.Rehearsed = make(Times, 0, s.Runs), nil, 0
	if v.Rehearse == nil || s.RateHz == 0 {
		return
	}
	v.timer = rehearse.NewTimer(s.Clock, s.period(), v.Rehearse, v.Slice)
	for range coldRuns {
		pacer.SleepUntil(s.Clock.Now() + s.period())
		v.timer.Cold(s.timed(v.Rehearse))
	}
}

func (s Schedule) takeTurn(v *Variant, pacer *clock.Pacer, runs int) {
	for range untimed {
		v.Run()
	}
	due := s.Clock.Now()
	for range runs {
		if s.RateHz > 0 {
			due = max(due+s.period(), s.Clock.Now())
			v.sleepUntil(pacer, due)
		}
		took := s.timed(v.Run)
		v.times = append(v.times, took)
		if v.timer == nil {
			continue
		}
		if v.timer.Runs() > 0 {
			v.Rehearsed++
		} else {
			v.timer.Cold(took)
		}
	}
}

func (v *Variant) sleepUntil(pacer *clock.Pacer, due time.Duration) {
	if v.timer == nil {
		pacer.SleepUntil(due)
		return
	}
	v.timer.SleepUntil(pacer, due, v.timer.Begin())
}

func (s Schedule) timed(f func()) time.Duration {
	start := s.Clock.Now()
	f()
	return s.Clock.Now() - start
}
