package rehearse

import (
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
)

// drowsy is a clock whose sleeps end late.
type drowsy struct {
	clock.Virtual
	late time.Duration
}

func (d *drowsy) SleepUntil(t time.Duration) {
	if t > d.Now() {
		d.Virtual.SleepUntil(t + d.late)
	}
}

func (d *drowsy) spend(took time.Duration) { d.Virtual.SleepUntil(d.Now() + took) }

// settled lets a timer learn a machine. It returns the last period's runs, and how long before the deadline its
// last slice ended.
func settled(late, slice time.Duration) (runs int, idle time.Duration) {
	const period, run = 20 * time.Millisecond, 40 * us
	clk := &drowsy{late: late}
	var sliced time.Duration
	timer := NewTimer(clk, period, func() { clk.spend(run) }, func() {
		clk.spend(slice)
		sliced = clk.Now()
	})
	for range windowSize {
		timer.Cold(run)
	}
	pacer := &clock.Pacer{Clock: clk}
	for tick := range time.Duration(windowSize) {
		due := (tick + 1) * period
		timer.SleepUntil(pacer, due, timer.Begin())
		runs, idle = timer.Runs(), due-sliced
	}
	return runs, idle
}

func TestLateWakesCostNoRuns(t *testing.T) {
	want, _ := settled(wakeSlack, us)
	for _, late := range []time.Duration{150 * us, 400 * us, 1500 * us} {
		if runs, _ := settled(late, us); runs != want || runs < 2 {
			t.Errorf("%d runs when it wakes %v late, want %d", runs, late, want)
		}
	}
}

func TestSlicesEndJustBeforeTheDeadline(t *testing.T) {
	for _, slice := range []time.Duration{300 * time.Nanosecond, 2 * us, longestSlice} {
		if _, idle := settled(0, slice); idle < 0 || idle > 2*slice {
			t.Errorf("slices of %v end %v before the deadline", slice, idle)
		}
	}
}
