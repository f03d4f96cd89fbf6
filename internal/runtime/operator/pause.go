package operator

import (
	"errors"
	"sync/atomic"
	"time"
)

const (
	// MaxPause is how long a run may stand still, as under SIGSTOP or a debugger, and then obey what has waited.
	// After longer, whoever asked may have given up and walked over to the robot.
	MaxPause = 500 * time.Millisecond
	// What the kernel kept for a source during a pause, such as a gamepad's buttons, arrives within this time.
	settleTime = 100 * time.Millisecond
)

// ErrPaused refuses a request that may have waited through a pause.
var ErrPaused = errors.New("the run was paused for over 0.5 s, so this request may be old; send it again")

// pauseWatch notices gaps between ticks.
type pauseWatch struct {
	period time.Duration
	// Requests are taken between these times. Both are 0 until the first tick.
	from, until atomic.Int64
}

// tick reports whether a pause has just ended.
func (w *pauseWatch) tick(now time.Duration) (resumed bool) {
	resumed = w.overdue(now)
	if resumed {
		w.from.Store(int64(now + settleTime))
	}
	w.until.Store(int64(now + w.period + MaxPause))
	return resumed
}

func (w *pauseWatch) overdue(now time.Duration) bool {
	until := time.Duration(w.until.Load())
	return until != 0 && now > until
}

// Paused reports that the ticks have stopped, or have only just resumed. Only a stop is taken then.
func (d *Desk) Paused() bool {
	now := d.clock.Now()
	return d.pauses.overdue(now) || now < time.Duration(d.pauses.from.Load())
}
