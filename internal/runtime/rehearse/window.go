package rehearse

import (
	"slices"
	"time"
)

// windowSize is enough for a median that a few stalls do not move, and forgets them within a second.
const windowSize = 16

// window holds the latest durations. Until it is full, the rest count as zero.
type window struct {
	values [windowSize]time.Duration
	next   int
}

func (w *window) add(d time.Duration) {
	w.values[w.next] = d
	w.next = (w.next + 1) % windowSize
}

func (w *window) least() time.Duration  { return slices.Min(w.values[:]) }
func (w *window) low() time.Duration    { return w.ranked(windowSize / 4) }
func (w *window) median() time.Duration { return w.ranked(windowSize / 2) }

// high leaves out the two longest, which may be stalls of the machine.
func (w *window) high() time.Duration { return w.ranked(windowSize - 3) }

func (w *window) ranked(rank int) time.Duration {
	sorted := w.values
	slices.Sort(sorted[:])
	return sorted[rank]
}
