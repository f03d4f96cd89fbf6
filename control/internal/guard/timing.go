package guard

import (
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
)

// Streak is how long a condition has held without a break.
type Streak time.Duration

// Tick counts one period during which the condition held, or did not, and returns the streak.
func (s *Streak) Tick(held bool, period time.Duration) time.Duration {
	if held {
		*s += Streak(period)
	} else {
		*s = 0
	}
	return time.Duration(*s)
}

// Leak is Tick for a condition that comes and goes. A break takes back twice its own length,
// so the time grows while the condition holds on over two ticks in three.
func (s *Streak) Leak(held bool, period time.Duration) time.Duration {
	if !held {
		period *= -2
	}
	*s = max(*s+Streak(period), 0)
	return time.Duration(*s)
}

// Seconds converts a time.
func Seconds(d time.Duration) float32 { return float32(float64(d) / 1e9) }

// fade is what is left of v after elapsed, if it is forgotten over memory.
func fade(v float32, elapsed, memory time.Duration) float32 {
	return float32(v * (Seconds(memory) / Seconds(memory+elapsed)))
}

// Window counts the marked ticks among the most recent ones.
type Window struct {
	marks       []bool
	next, count int
}

// NewWindow looks back over span.
func NewWindow(span, period time.Duration) Window {
	return Window{marks: make([]bool, max(1, span/period))}
}

// Add records n ticks.
func (w *Window) Add(marked bool, n int) {
	for range min(n, len(w.marks)) {
		if w.marks[w.next] {
			w.count--
		}
		w.marks[w.next] = marked
		if marked {
			w.count++
		}
		w.next = (w.next + 1) % len(w.marks)
	}
}

// Count is the number of marked ticks in the window.
func (w *Window) Count() int { return w.count }

// Share is the part of the window that is marked.
func (w *Window) Share() float32 { return float32(w.count) / float32(len(w.marks)) }

// Mostly reports whether more than half of the window is marked.
func (w *Window) Mostly() bool { return 2*w.count > len(w.marks) }

// Reset forgets every mark.
func (w *Window) Reset() { w.Add(false, len(w.marks)) }

// Visit saves or restores the window.
func (w *Window) Visit(c *snapshot.Codec) {
	snapshot.Below(c, &w.next, len(w.marks))
	snapshot.Int(c, &w.count)
	for i := range w.marks {
		c.Bool(&w.marks[i])
	}
}
