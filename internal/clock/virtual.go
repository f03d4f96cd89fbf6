package clock

import (
	"sync/atomic"
	"time"
)

// Virtual is a clock that moves only while somebody sleeps on it. The zero
// value is ready. Any goroutine may call Now; the rest belongs to one.
type Virtual struct {
	now    atomic.Int64
	timers []timer
}

type timer struct {
	next, period time.Duration
	fire         func(now time.Duration)
	// when, if not nil, gives next afresh each time.
	when func() time.Duration
}

// Every calls fire once per period from now on, as sleeps pass over those times.
// Timers that fall due together fire in the order they were added. fire must not sleep.
func (v *Virtual) Every(period time.Duration, fire func(now time.Duration)) {
	v.timers = append(v.timers, timer{next: v.Now() + period, period: period, fire: fire})
}

// At calls fire whenever a sleep reaches the time that when gives, which fire must then move on.
func (v *Virtual) At(when func() time.Duration, fire func(now time.Duration)) {
	v.timers = append(v.timers, timer{when: when, fire: fire})
}

// Now is the virtual time.
func (v *Virtual) Now() time.Duration { return time.Duration(v.now.Load()) }

// SleepUntil moves time to t, firing every timer on the way.
func (v *Virtual) SleepUntil(t time.Duration) {
	for {
		var due *timer
		for i := range v.timers {
			c := &v.timers[i]
			if c.when != nil {
				c.next = max(c.when(), v.Now())
			}
			if c.next <= t && (due == nil || c.next < due.next) {
				due = c
			}
		}
		if due == nil {
			v.now.Store(int64(max(v.Now(), t)))
			return
		}
		v.now.Store(int64(due.next))
		due.next += due.period
		due.fire(v.Now())
	}
}
