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
		if w.marks[w.next] = marked; marked {
			w.count++
		}
		w.next = (w.next + 1) % len(w.marks)
	}
}

// Count is the number of marked ticks in the window.
func (w *Window) Count() int { return w.count }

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
