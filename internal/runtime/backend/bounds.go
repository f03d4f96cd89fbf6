package backend

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
)

// The bounds of the numbers under `hardware`. They are far wider than any real device needs, and serve to refuse a
// zero, a wrong sign or a wrong unit.
const (
	minBaud, maxBaud = 9600, 100_000_000
	minGain, maxGain = 1e-3, 1e6
	minGear, maxGear = 0.01, 1000
	// minRange and maxRange bound the end of a range that a CAN frame is scaled to, in rad, rad/s or N m.
	minRange, maxRange = 0.01, 10_000
	// maxZero is two turns, in rad.
	maxZero = 4 * math.Pi

	minReplyTimeout = 100 * time.Microsecond
)

// longestPeriod is the longest that a run may have: three ticks must fit within the watchdog's timeout.
const longestPeriod = hal.WatchdogTimeout / 3
