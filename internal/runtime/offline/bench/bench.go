// Package bench times inference, back to back or paced like a control loop.
package bench

import (
	"math/rand/v2"
	"runtime"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/rehearse"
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
	// RehearsedRuns is less than Runs if a rehearsal was asked for and did not always fit.
	RehearsedRuns int `json:"rehearsed_runs"`
}

// Measure times m on fixed, non-zero input, beside a loop that only reads its weights.
func Measure(m *model.Model, schedule Schedule, rehearsed bool) Result {
	s := Session(m)
	inference, read := &Variant{Run: s.Run}, &Variant{Run: m.ReadWeights}
	if rehearsed {
		inference = Rehearsed(m, s)
		read.Rehearse, read.Slice = m.ReadWeights, inference.Slice
	}
	times := schedule.Time(inference, read)
	return Result{
		Kernel: model.Kernel(), Runs: schedule.Runs, RateHz: schedule.RateHz,
		P50: times[0].Percentile(50), P99: times[0].Percentile(99), Max: times[0].Percentile(100),
		AllocsPerRun: allocations(s.Run, min(schedule.Runs, 100)),
		WeightRead:   times[1].Percentile(50), WeightBytes: m.Summary().WeightBytes,
		RehearsedRuns: inference.Rehearsed,
	}
}

// Rehearsed runs s after the networks' part of the control loop's rehearsal: runs of a spare session and of s itself,
// and then slices of the weights.
func Rehearsed(m *model.Model, s *model.Session) *Variant {
	spare := Session(m)
	both := func() {
		spare.Run()
		s.Run()
	}
	return &Variant{Run: s.Run, Rehearse: both, Slice: rehearse.NewWeights(m).ReadSlice}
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
	each := Schedule{Clock: c, Runs: 1}.Time(&Variant{Run: Session(m).Run})[0][0].Seconds()
	if rateHz > 0 {
		each = max(each, 1/rateHz)
	}
	return int(min(max(2/each, 5), 20_000))
}
