package clock

import (
	"runtime"
	"time"
)

const (
	// Go preempts a goroutine that has not yielded for 10 ms, even one that spent them asleep in the
	// kernel, and so would strike just after a wake-up. Half of that is left for the work.
	yieldEvery = 5 * time.Millisecond
	// Having preempted a sleeper, Go's monitor wakes sixty times in quick succession, which costs far more than a
	// yield. So there is one this often while nothing is due.
	idleYieldEvery = 7 * time.Millisecond
)

// Pacer sleeps between the ticks of a loop, and yields to Go's scheduler while there is time to spare.
type Pacer struct {
	Clock   Clock
	yielded time.Duration
}

// Yield is for a loop that waits in the kernel by itself, for a few milliseconds at a time, and calls this in between.
func (p *Pacer) Yield(now time.Duration) {
	if now-p.yielded >= idleYieldEvery {
		runtime.Gosched()
		p.yielded = now
	}
}

// SleepUntil is that of the Clock. In real time it also yields on the way, the last time yieldEvery before due.
func (p *Pacer) SleepUntil(due time.Duration) {
	_, realTime := p.Clock.(Real)
	if realTime && due-p.yielded > yieldEvery {
		last := due - yieldEvery
		for p.yielded+idleYieldEvery < last && p.Clock.Now() < last {
			p.yieldAt(p.yielded + idleYieldEvery)
		}
		p.yieldAt(last)
	}
	p.Clock.SleepUntil(due)
}

func (p *Pacer) yieldAt(t time.Duration) {
	p.Clock.SleepUntil(t)
	runtime.Gosched()
	p.yielded = p.Clock.Now()
}
