//go:build linux

package socket

import (
	"time"

	"github.com/trotrt/trot/internal/latest"
	"github.com/trotrt/trot/internal/runtime/loop"
)

// timing is an observer that sums up each second, so that a client polling slowly misses no late tick.
type timing struct {
	start time.Duration
	now   second
	last  *latest.Value[second]
}

type second struct {
	span                  time.Duration
	wakeLate, step, delay spread
}

type spread struct {
	count      int
	sum, worst time.Duration
}

func (s *spread) add(d time.Duration) {
	s.count++
	s.sum += d
	s.worst = max(s.worst, d)
}

func newTiming() *timing { return &timing{last: latest.New(func() second { return second{} })} }

func (w *timing) Observe(t *loop.Tick) {
	if w.now.wakeLate.count == 0 {
		w.start = t.In.Time
	}
	w.now.span = t.In.Time - w.start
	if w.now.span >= time.Second {
		*w.last.Draft() = w.now
		w.last.Publish()
		w.start = t.In.Time
		w.now = second{}
	}
	w.now.wakeLate.add(t.WakeLate)
	w.now.step.add(t.Step)
	w.now.delay.add(t.Delay)
}

// rate is in ticks a second.
func (s *second) rate() float64 { return float64(s.wakeLate.count) / max(s.span.Seconds(), 1) }
