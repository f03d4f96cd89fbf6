package session_test

import (
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/session"
)

// BenchmarkRehearsalOverPty times one walk, whose ticks are rehearsed and plain in turns.
// An iteration is a turn of each, and takes a second at 50 Hz.
func BenchmarkRehearsalOverPty(b *testing.B) {
	const (
		turn     = 25
		learning = 100 // ticks before the first turn, in which the rehearsal finds out whether it pays
	)
	priority := realtime.Default
	priority.Process = true
	s := openBench(b, session.SimulatedOnPort(nil), priority)
	rehearser, observers := s.Loop.Rehearser, s.Loop.Observers
	plainObservers := slices.DeleteFunc(slices.Clone(observers), func(o loop.Observer) bool {
		return any(o) == any(rehearser)
	})

	var fromState, fromDue [2][]time.Duration
	ticks := -learning
	b.Loop()
	err := s.RunUntil(func(t *loop.Tick) bool {
		if !walking(t) {
			return false
		}
		if ticks >= 0 {
			side := ticks / turn % 2
			fromState[side] = append(fromState[side], t.Response)
			fromDue[side] = append(fromDue[side], t.Wait+t.Response)
		}
		ticks++
		s.Loop.Rehearser, s.Loop.Observers = rehearser, observers
		if ticks > 0 && ticks/turn%2 == 1 {
			s.Loop.Rehearser, s.Loop.Observers = nil, plainObservers
		}
		return ticks > 0 && ticks%(2*turn) == 0 && !b.Loop()
	})
	summary := s.Summary()
	if err != nil || summary.Fault != nil {
		b.Fatal(err, summary.Fault)
	}

	report := func(name string, times []time.Duration, percent int) {
		slices.Sort(times)
		b.ReportMetric(times[len(times)*percent/100].Seconds()*1e6, name+"-us")
	}
	for side, name := range []string{"rehearsed", "plain"} {
		report(name+"-from-state-p50", fromState[side], 50)
		report(name+"-from-due-p50", fromDue[side], 50)
		report(name+"-from-due-p99", fromDue[side], 99)
	}
	b.ReportMetric(float64(summary.Rehearsal.Overruns), "overruns")
}
