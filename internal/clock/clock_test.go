package clock

import (
	"slices"
	"testing"
	"time"
)

func TestVirtualFiresTimersInOrder(t *testing.T) {
	var v Virtual
	var fired []time.Duration
	v.Every(2, func(now time.Duration) { fired = append(fired, now) })
	v.Every(3, func(now time.Duration) { fired = append(fired, -now) })
	v.SleepUntil(7)
	v.SleepUntil(1)
	if want := []time.Duration{2, -3, 4, 6, -6}; !slices.Equal(fired, want) || v.Now() != 7 {
		t.Errorf("fired at %d, and the time is %d", fired, v.Now())
	}
}

func TestRealNeverWakesEarly(t *testing.T) {
	var c Real
	for range 5 {
		deadline := c.Now() + 300*time.Microsecond
		c.SleepUntil(deadline)
		if c.Now() < deadline {
			t.Fatalf("woke %v early", deadline-c.Now())
		}
	}
}
