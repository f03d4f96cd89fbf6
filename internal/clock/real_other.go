//go:build !linux

package clock

import "time"

var start = time.Now()

// Now reads the clock.
func (Real) Now() time.Duration { return time.Since(start) }

// SleepUntil sleeps on Go's timers.
func (r Real) SleepUntil(t time.Duration) { time.Sleep(t - r.Now()) }
