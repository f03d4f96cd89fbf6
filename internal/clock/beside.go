package clock

import (
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/internal/spawn"
)

// Beside calls f once per period until stop has returned: as a timer of a Virtual clock, and otherwise on a
// goroutine of its own. A call that is missed is skipped. f must not sleep.
func Beside(c Clock, period time.Duration, f func(now time.Duration)) (stop func()) {
	var stopped atomic.Bool
	if virtual, ok := c.(*Virtual); ok {
		virtual.Every(period, func(now time.Duration) {
			if !stopped.Load() {
				f(now)
			}
		})
		return func() { stopped.Store(true) }
	}
	done := spawn.Go(func() {
		var pacer Pacer
		for next := c.Now(); !stopped.Load(); {
			now := c.Now()
			f(now)
			missed := (now - next) / period
			next += (missed + 1) * period
			if period > yieldEvery {
				time.Sleep(next - c.Now()) // Go's timers are cheaper, and their lateness is little of such a period
			} else {
				pacer.Yield(now)
				c.SleepUntil(next)
			}
		}
	})
	return func() {
		stopped.Store(true)
		<-done
	}
}
