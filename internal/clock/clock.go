// Package clock lets the loop, the drivers and their emulators run in real or virtual time.
package clock

import "time"

// Clock tells monotonic time, as the span since an arbitrary start.
type Clock interface {
	Now() time.Duration
	// SleepUntil returns at once for a time that has passed.
	SleepUntil(t time.Duration)
}

// Real is the machine's monotonic clock. All values of it share one start.
type Real struct{}
