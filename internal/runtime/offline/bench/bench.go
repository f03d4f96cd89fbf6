// Package bench times inference, back to back or paced like a control loop.
package bench

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/model"
)

// Result is the latency of one inference.
type Result struct {
	Kernel       string  `json:"kernel"`
	Runs         int     `json:"runs"`
	RateHz       float64 `json:"rate_hz"` // 0 is back to back
	P50          float64 `json:"p50_us"`
	P99          float64 `json:"p99_us"`
	Max          float64 `json:"max_us"`
	AllocsPerRun uint64  `json:"allocs_per_run"`
	WeightRead   float64 `json:"weight_read_us"`
	WeightBytes  int64   `json:"weight_bytes"`
}

// Schedule says how to time.
type Schedule struct {
	Clock  clock.Clock
	RateHz float64 // 0 is back to back
	Runs   int     // timed calls of each function
}

// Measure times m on fixed, non-zero input, beside a loop that only reads its weights.
func Measure(m *model.Model, schedule Schedule) Result {
	s := Session(m)
	times := schedule.Time(s.Run, m.ReadWeights)
	return Result{
		Kernel: model.Kernel(), Runs: schedule.Runs, RateHz: schedule.RateHz,
		P50: times[0].Percentile(50), P99: times[0].Percentile(99), Max: times[0].Percentile(100),
		AllocsPerRun: allocations(s.Run, min(schedule.Runs, 100)),
		WeightRead:   times[1].Percentile(50), WeightBytes: m.Summary().WeightBytes,
	}
}

// Session is a session of m whose inputs are the same values in (-1, 1) every time.
func Session(m *model.Model) *model.Session {
	s := m.NewSession()
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range m.Inputs() {
		for j := range s.Input(i) {
			s.Input(i)[j] = (float32(rng.IntN(2000)) - 999.5) / 1000
		}
	}
	return s
}

// Times is a sorted list of durations.
type Times []time.Duration

// Percentile is in microseconds, by nearest rank.
func (t Times) Percentile(p int) float64 {
	return float64(t[max((len(t)*p+99)/100-1, 0)]) / float64(time.Microsecond)
}

// Time times each function. They take turns, so that a change in the machine's load
// meets them all. A turn begins with untimed calls, so that no function is
// charged for what another pushed out of the caches.
func (s Schedule) Time(functions ...func()) []Times {
	pacer := clock.Pacer{Clock: s.Clock}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	warm, turn, period := 3, 50, time.Duration(0)
	if s.RateHz > 0 {
		turn, period = 10, time.Duration(float64(time.Second)/s.RateHz)
	}
	times := make([]Times, len(functions))
	for i := range times {
		times[i] = make(Times, 0, s.Runs)
	}
	for done := 0; done < s.Runs; done += turn {
		for i, f := range functions {
			for range warm {
				f()
			}
			due := s.Clock.Now()
			for range min(turn, s.Runs-done) {
				if period > 0 {
					due = max(due+period, s.Clock.Now())
					pacer.SleepUntil(due)
				}
				start := s.Clock.Now()
				f()
				times[i] = append(times[i], s.Clock.Now()-start)
			}
		}
	}
	for _, t := range times {
		slices.Sort(t)
	}
	return times
}

// allocations rounds down, since the count includes the odd one by the rest of the process.
func allocations(f func(), runs int) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range runs {
		f()
	}
	runtime.ReadMemStats(&after)
	return (after.Mallocs - before.Mallocs) / uint64(runs)
}

// DefaultRuns is a number of runs that takes a few seconds at most.
func DefaultRuns(m *model.Model, c clock.Clock, rateHz float64) int {
	each := Schedule{Clock: c, Runs: 1}.Time(Session(m).Run)[0][0].Seconds()
	if rateHz > 0 {
		each = max(each, 1/rateHz)
	}
	return int(min(max(2/each, 5), 20_000))
}
