package bench

import (
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
)

func TestPacedRunsAreTimedWithoutTheSleep(t *testing.T) {
	var c clock.Virtual
	work := func(d time.Duration) *Variant { return &Variant{Run: func() { c.SleepUntil(c.Now() + d) }} }
	times := Schedule{Clock: &c, RateHz: 50, Runs: 25}.Time(work(10*time.Microsecond), work(30*time.Microsecond))
	for i, want := range []float64{10, 30} {
		if len(times[i]) != 25 || times[i].Percentile(0) != want || times[i].Percentile(100) != want {
			t.Errorf("function %d took %v", i, times[i])
		}
	}
	if elapsed := c.Now(); elapsed < time.Second || elapsed > time.Second+time.Millisecond {
		t.Errorf("50 runs at 50 Hz took %v", elapsed)
	}
}

func TestARehearsalIsNotTimedAndIsCountedOnlyIfItFits(t *testing.T) {
	const cold, warm = 100 * time.Microsecond, 20 * time.Microsecond
	for _, want := range []struct {
		rate, median float64
		rehearsed    int
	}{{50, 20, 25}, {2000, 100, 0}} {
		var c clock.Virtual
		var last time.Duration
		work := func() {
			took := cold
			if c.Now()-last < cold {
				took = warm
			}
			c.SleepUntil(c.Now() + took)
			last = c.Now()
		}
		rehearsed := &Variant{Run: work, Rehearse: work, Slice: func() {}}
		times := Schedule{Clock: &c, RateHz: want.rate, Runs: 25}.Time(rehearsed, &Variant{Run: work})
		median, plainMedian := times[0].Percentile(50), times[1].Percentile(50)
		if rehearsed.Rehearsed != want.rehearsed || median != want.median || plainMedian != 100 {
			t.Errorf("at %g Hz, %d runs were rehearsed, and the times are %v", want.rate, rehearsed.Rehearsed, times)
		}
	}
}

func TestPercentile(t *testing.T) {
	var times Times
	for i := range 200 {
		times = append(times, time.Duration(i+1)*time.Microsecond)
	}
	for p, want := range map[int]float64{0: 1, 50: 100, 99: 198, 100: 200} {
		if got := times.Percentile(p); got != want {
			t.Errorf("percentile %d is %g, want %g", p, got, want)
		}
	}
}

var sink []byte

func TestAllocationsAreCounted(t *testing.T) {
	if n := allocations(func() { sink = make([]byte, 100) }, 1000); n != 1 || sink == nil {
		t.Errorf("counted %d", n)
	}
}
