package rehearse

import (
	"time"

	"github.com/trotrt/trot/internal/clock"
)

const (
	// wakeSlack covers a late wake-up: about the 99th percentile of an ordinary kernel on a core that idles lightly.
	wakeSlack = 100 * time.Microsecond
	// hiccup is what an interrupt, or a neighbour in the caches, often adds to a run of any length.
	hiccup = 30 * time.Microsecond
	// longestLead keeps a tick clear of Go's preemption, for which clock.Pacer leaves it 5 ms.
	longestLead = 3 * time.Millisecond
	// longestSlice is what a slice of the weights takes if it comes from the memory of a slow board.
	longestSlice = 10 * time.Microsecond
	// longestSpin is a wait too short to sleep through: that would end late, and cool the caches again.
	longestSpin = 2 * wakeSlack
)

// Timer repeats a piece of work up to a deadline, and begins no run that it expects to end later.
// That leaves a gap in which the caches would cool again, so it fills the gap with slices, which are far shorter.
type Timer struct {
	clock  clock.Clock
	period time.Duration
	work   func()
	slice  func()

	cold         window        // runs that followed a sleep
	late         window        // how late those sleeps ended
	next         time.Duration // what the next run should take
	runs         int           // since Begin
	slowestSlice time.Duration // since Begin
}

// NewTimer is for work that is due once a period. It runs none until it has been told of a few Cold runs.
func NewTimer(c clock.Clock, period time.Duration, work, slice func()) *Timer {
	return &Timer{clock: c, period: period, work: work, slice: slice}
}

// Cold tells the timer how long the real work took with no rehearsal.
func (t *Timer) Cold(took time.Duration) { t.cold.add(took) }

// Begin starts a period's rehearsal. It returns how long before the deadline to wake, or 0 if no run would fit.
func (t *Timer) Begin() (lead time.Duration) {
	t.next, t.runs, t.slowestSlice = t.cold.high(), 0, 0
	// A core that sleeps deeply, or a virtual one, may wake so late that no time would be left for the runs.
	waking := max(wakeSlack, t.late.high())
	// The first run is cold, and the caches settle over the next two, which together take less.
	// Three quarters of the period stay free for the tick itself and for other programs.
	lead = min(waking+2*padded(t.next), t.period/4, longestLead)
	if t.next == 0 || lead < wakeSlack+padded(t.next) {
		return 0
	}
	return lead
}

// padded allows for a run that is slower than the one before.
func padded(d time.Duration) time.Duration { return d + d/4 + hiccup }

// Disturbed says that other code is about to push some of the work out of the caches.
func (t *Timer) Disturbed() { t.next = max(t.next, t.cold.high()/2) }

// Runs counts those since Begin.
func (t *Timer) Runs() int { return t.runs }

// RunBefore does the work once if that should end by the deadline, and reports whether it did.
func (t *Timer) RunBefore(deadline time.Duration) bool {
	start := t.clock.Now()
	if start+padded(t.next) > deadline {
		return false
	}
	t.work()
	t.next = t.clock.Now() - start
	if t.runs == 0 {
		t.cold.add(t.next)
	}
	t.runs++
	return true
}

// SliceBefore does one slice if that should end by the deadline, and reports whether to go on with another.
func (t *Timer) SliceBefore(deadline time.Duration) bool {
	start := t.clock.Now()
	if t.runs == 0 || start+t.roomForSlice() > deadline {
		return false
	}
	t.slice()
	took := t.clock.Now() - start
	t.slowestSlice = max(t.slowestSlice, took)
	// On a virtual clock, slices that take no time would never reach the deadline.
	return took > 0
}

// roomForSlice is the time that must be left for another slice. It follows the slices so far, since a core that
// idles for even 10 µs before the tick runs it more slowly.
func (t *Timer) roomForSlice() time.Duration {
	if t.slowestSlice == 0 {
		return longestSlice
	}
	return min(2*t.slowestSlice, longestSlice)
}

// SleepUntil returns at due, having spent the last lead before it on runs. lead is what Begin gave.
// It reports whether a run or a slice took so much longer than expected that it ended after due.
func (t *Timer) SleepUntil(pacer *clock.Pacer, due, lead time.Duration) (overran bool) {
	wake := due - lead
	sleeps := t.clock.Now() < wake
	pacer.SleepUntil(wake)
	if sleeps {
		t.late.add(t.clock.Now() - wake)
	}
	for lead > 0 && t.RunBefore(due) {
		overran = t.clock.Now() > due
	}
	for t.SliceBefore(due) {
		overran = t.clock.Now() > due
	}
	_, live := t.clock.(clock.Real)
	if !live || due-t.clock.Now() > longestSpin {
		t.clock.SleepUntil(due)
	}
	for t.clock.Now() < due { // spin
	}
	return overran
}
