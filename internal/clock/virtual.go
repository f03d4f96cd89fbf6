package clock

import "time"

// Virtual is a clock that moves only while somebody sleeps on it. The zero
// value is ready. It belongs to one goroutine.
type Virtual struct {
	now    time.Duration
	timers []timer
}

type timer struct {
	next, period time.Duration
	fire         func(now time.Duration)
}

// Every calls fire once per period from now on, as sleeps pass over those times.
// Timers that fall due together fire in the order they were added. fire must not sleep.
func (v *Virtual) Every(period time.Duration, fire func(now time.Duration)) {
	v.timers = append(v.timers, timer{v.now + period, period, fire})
}

// Now is the virtual time.
func (v *Virtual) Now() time.Duration { return v.now }

// SleepUntil moves time to t, firing every timer on the way.
func (v *Virtual) SleepUntil(t time.Duration) {
	for {
		var due *timer
		for i := range v.timers {
			if c := &v.timers[i]; c.next <= t && (due == nil || c.next < due.next) {
				due = c
			}
		}
		if due == nil {
			v.now = max(v.now, t)
			return
		}
		v.now = due.next
		due.next += due.period
		due.fire(v.now)
	}
}
