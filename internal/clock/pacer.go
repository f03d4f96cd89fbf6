package clock

import (
	"runtime"
	"time"
)

// Go preempts a goroutine that has not yielded for 10 ms, even one that spent them asleep in the
// kernel, and so would strike just after a wake-up. Half of that is left for the work.
const yieldEvery = 5 * time.Millisecond

// Pacer sleeps between the ticks of a loop, and yields to Go's scheduler while there is time to spare.
type Pacer struct {
	Clock   Clock
	yielded time.Duration
}

// SleepUntil is that of the Clock.
func (p *Pacer) SleepUntil(due time.Duration) {
	if _, live := p.Clock.(Real); live && due-p.yielded > yieldEvery {
		p.Clock.SleepUntil(due - yieldEvery)
		runtime.Gosched()
		p.yielded = p.Clock.Now()
	}
	p.Clock.SleepUntil(due)
}
