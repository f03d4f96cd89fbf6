package rehearse

import (
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/loop"
)

// longestSlicing bounds the slices of one wait. It covers the jitter of a UART or a pty. That of a USB adapter is
// longer, and not worth the processor's time.
const longestSlicing = 500 * time.Microsecond

// Rehearsal is a loop's Rehearser and one of its Observers. Its methods belong to the loop's goroutine.
//
// Where the driver lends out its wait for the state, the runs end just before the state is expected.
// Where it does not, or that wait is too short, they begin before the tick is due.
// After the last run, slices of the weights keep those in the cache until the state comes.
type Rehearsal struct {
	clock  clock.Clock
	spare  *spare
	timer  *Timer
	trial  trial
	counts Counts

	weights []*Weights // by policy
	policy  int        // that of the last tick

	lent  bool   // the driver calls Work
	waits window // from when each tick was due to its state's arrival

	// Of the tick under way.
	due       time.Duration // of the next Work
	runsEnd   time.Duration
	slicesEnd time.Duration
	running   time.Duration // when a run began, until the line has been found empty after it; else port.Never
}

// Counts say what a Rehearsal has done.
type Counts struct {
	// Ticks were rehearsed.
	Ticks int64 `json:"ticks"`
	// Overruns are runs, or interrupted slices, that were still going when their tick fell due or its state came.
	Overruns int64 `json:"overruns"`
	// Pays is the verdict of the last trial.
	Pays bool `json:"pays"`
}

// New rehearses for a controller that was made from cfg. driver is nil if the robot cannot lend out its wait.
func New(c *control.Controller, cfg control.Config, clk clock.Clock, driver port.Waiter) (*Rehearsal, error) {
	s, err := newSpare(c, cfg)
	if err != nil {
		return nil, err
	}
	r := &Rehearsal{clock: clk, spare: s, trial: newTrial(), lent: driver != nil, due: port.Never, running: port.Never}
	for _, p := range cfg.Policies {
		r.weights = append(r.weights, tickWeights(p))
	}
	r.timer = NewTimer(clk, c.Period(), s.step, func() { r.weights[r.policy].ReadSlice() })
	if r.lent {
		driver.WhileWaiting(r)
	}
	return r, nil
}

// HasPriority says that the loop's thread runs at real-time priority.
func (r *Rehearsal) HasPriority() { r.trial.mostOverruns = realTimeOverruns }

// Counts are those so far.
func (r *Rehearsal) Counts() Counts { return r.counts }

// SleepUntil waits for the tick that is due then, and plans its rehearsal.
func (r *Rehearsal) SleepUntil(pacer *clock.Pacer, due time.Duration) {
	lead := r.timer.Begin()
	if lead == 0 || !r.trial.on() || !r.spare.ready() {
		pacer.SleepUntil(due)
		return
	}
	wait := r.sureWait()
	if wait >= lead {
		pacer.SleepUntil(due)
	} else {
		if r.timer.SleepUntil(pacer, due, lead) {
			r.overran()
		}
		r.timer.Disturbed() // by the system call that polls
	}
	if r.lent {
		r.planWait(due, wait, lead)
	}
}

// planWait shares out the wait for the state: runs while that surely has not come, and slices while it usually does.
func (r *Rehearsal) planWait(due, sure, lead time.Duration) {
	r.runsEnd = due + sure
	r.due = r.runsEnd - lead
	// Plain ticks give the usual wait, for the reason that sureWait gives.
	usual := due + r.trial.without.wait.high()
	r.slicesEnd = min(usual+longestSlice, r.runsEnd+min(longestSlicing, r.timer.period/4))
}

// sureWait is how long after a tick is due its state will surely not have come.
func (r *Rehearsal) sureWait() time.Duration {
	if !r.lent {
		return 0
	}
	// Plain ticks bound it: if runs held the state up, each longer wait would otherwise make room for more of them.
	shortest := min(r.waits.least(), r.trial.without.wait.least())
	// A wait includes waking and reading the state, and the next one may be the shortest yet.
	return max(shortest-max(shortest/8, wakeSlack), 0)
}

// Due is when the driver should next call Work.
func (r *Rehearsal) Due() time.Duration { return r.due }

// Work does one run or one slice at most, so that the driver looks for the state between any two.
func (r *Rehearsal) Work() {
	r.running = r.clock.Now()
	if r.timer.RunBefore(r.runsEnd) {
		return
	}
	if !r.timer.SliceBefore(r.slicesEnd) {
		r.due = port.Never
	}
	// Only a slice that was interrupted can have kept a state waiting for long enough to matter.
	if r.clock.Now()-r.running <= hiccup {
		r.running = port.Never
	}
}

// Arrived ends the tick's rehearsal. A state that was found straight after a run is dated to that run's start,
// so that no figure hides a wait for it.
func (r *Rehearsal) Arrived(now time.Duration) time.Duration {
	if r.running != port.Never {
		r.overran()
	}
	arrived := min(now, r.running)
	r.due, r.running = port.Never, port.Never
	return arrived
}

func (r *Rehearsal) overran() {
	r.counts.Overruns++
	r.trial.overran()
}

// Observe learns from a tick, and keeps it to be repeated.
func (r *Rehearsal) Observe(t *loop.Tick) {
	r.policy = t.Out.Policy
	if r.timer.Runs() > 0 {
		r.counts.Ticks++
	} else if t.Out.Inferred {
		r.timer.Cold(t.Step)
	}
	if t.Out.Inferred {
		r.waits.add(t.Wait)
		r.trial.add(t.Wait, t.Response)
		r.counts.Pays = r.trial.pays
	}
	if r.trial.resting() {
		r.spare.forget()
	} else {
		r.spare.follow(t)
	}
}
