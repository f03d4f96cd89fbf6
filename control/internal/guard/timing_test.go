package guard

import (
	"math"
	"testing"
	"time"
)

func TestStreak(t *testing.T) {
	var s Streak
	for i, c := range []struct {
		held bool
		want time.Duration
	}{{true, tick}, {true, 2 * tick}, {false, 0}, {true, tick}} {
		if got := s.Tick(c.held, tick); got != c.want {
			t.Errorf("tick %d: got %v", i, got)
		}
	}
}

func TestWindow(t *testing.T) {
	w := NewWindow(4*tick, tick)
	for i, c := range []struct {
		marked   bool
		n, count int
		mostly   bool
	}{{true, 2, 2, false}, {true, 1, 3, true}, {false, 1, 3, true}, {false, 1, 2, false},
		{true, math.MaxInt32, 4, true}, {false, 3, 1, false}} {
		w.Add(c.marked, c.n)
		if w.Count() != c.count || w.Mostly() != c.mostly {
			t.Errorf("step %d: count %d, mostly %t", i, w.Count(), w.Mostly())
		}
	}
	restored := NewWindow(4*tick, tick)
	copyState(t, w.Visit, restored.Visit)
	restored.Add(true, 1)
	if restored.Count() != 1 {
		t.Errorf("the restored window counts %d: its oldest mark should have made room", restored.Count())
	}
	w.Reset()
	if w.Count() != 0 {
		t.Errorf("%d marks outlive a reset", w.Count())
	}
}

func TestABreakTakesBackTwiceItsLength(t *testing.T) {
	var s Streak
	for i, c := range []struct {
		held  bool
		ticks time.Duration
	}{{true, 1}, {true, 2}, {true, 3}, {false, 1}, {false, 0}, {true, 1}} {
		if got := s.Leak(c.held, tick); got != c.ticks*tick {
			t.Errorf("tick %d: got %v", i, got)
		}
	}
}

func TestAWindowsShare(t *testing.T) {
	w := NewWindow(4*tick, tick)
	w.Add(true, 3)
	if w.Share() != 0.75 {
		t.Errorf("three of four is %g", w.Share())
	}
	restored := NewWindow(4*tick, tick)
	expectRestored(t, &w, &restored)
}
