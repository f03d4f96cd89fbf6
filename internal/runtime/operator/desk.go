package operator

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/latest"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/perception"
)

// queueLength holds more requests than a person makes at once. A longer queue would only obey older ones.
const queueLength = 8

// Made once, as a client that floods the desk must not fill the heap.
var errQueueFull = fmt.Errorf("%d requests are waiting already; one is taken each tick", queueLength)

// Desk is where every source of commands meets. It is a loop.Operator and a loop.Observer.
type Desk struct {
	clock     clock.Clock
	policies  int
	extras    []string
	externals []*external

	mu     sync.Mutex // among the sources; the tick never takes it
	wanted levels
	levels *latest.Value[levels]

	queue        [queueLength]atomic.Uint32
	pushed, took atomic.Uint32 // how many requests have been queued, and taken
	stop         atomic.Bool
	pauses       pauseWatch
	hold         hold

	ended atomic.Uint64 // the number of the last velocity command that the tick gave up

	// The tick's own.
	mode control.Mode
}

// levels hold until they are changed.
type levels struct {
	velocity [3]float32
	source   *Source // of the velocity
	number   uint64  // of the velocity command, from 1
	policy   int
	extra    []float32
}

// NewDesk serves a controller with the given number of policies and their inputs, which ticks on clk.
func NewDesk(c *control.Controller, policies int, inputs []perception.Input, clk clock.Clock) *Desk {
	blank := func() levels { return levels{extra: c.NewInput().Extra} }
	d := &Desk{clock: clk, policies: policies, extras: c.Extras(), wanted: blank(), levels: latest.New(blank)}
	d.pauses.period = c.Period()
	for _, in := range inputs {
		d.externals = append(d.externals, newExternal(in))
	}
	return d
}

// Request asks for a change of mode; one is taken each tick. A stop overtakes and cancels all that wait.
func (d *Desk) Request(r control.Request) error {
	if r == control.RequestStop {
		d.stop.Store(true)
		return nil
	}
	if d.Paused() {
		return ErrPaused
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.pushed.Load()
	if n-d.took.Load() >= queueLength {
		return errQueueFull
	}
	d.queue[n%queueLength].Store(uint32(r))
	d.pushed.Store(n + 1)
	return nil
}

// Select chooses a policy by its index.
func (d *Desk) Select(policy int) error {
	if policy < 0 || policy >= d.policies {
		return fmt.Errorf("there is no policy %d; they are numbered 0 to %d", policy, d.policies-1)
	}
	d.change(func(l *levels) { l.policy = policy })
	return nil
}

// SelectNext chooses the next policy, and after the last the first.
func (d *Desk) SelectNext() { d.change(func(l *levels) { l.policy = (l.policy + 1) % d.policies }) }

// SetExtra sets a command other than the velocity.
func (d *Desk) SetExtra(name string, value float32) error {
	i := slices.Index(d.extras, name)
	if i < 0 {
		return fmt.Errorf("no policy has an extra command %q; they have %q", name, d.extras)
	}
	if !fmath.Finite(value) {
		return errors.New("the value is not finite")
	}
	d.change(func(l *levels) { l.extra[i] = value })
	return nil
}

// change edits the levels, and publishes a copy of them for the tick.
func (d *Desk) change(edit func(*levels)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	edit(&d.wanted)
	draft := d.levels.Draft()
	extra := draft.extra // each copy keeps a slice of its own
	copy(extra, d.wanted.extra)
	*draft = d.wanted
	draft.extra = extra
	d.levels.Publish()
}

// Poll gives the tick the latest of everything.
func (d *Desk) Poll(in *control.Input) {
	if resumed := d.pauses.tick(d.clock.Now()); resumed {
		d.took.Store(d.pushed.Load()) // what waited through the pause is dropped
	}
	took, pushed := d.took.Load(), d.pushed.Load()
	if d.stop.Swap(false) {
		in.Request = control.RequestStop
		d.took.Store(pushed)
	} else if took != pushed {
		in.Request = control.Request(d.queue[took%queueLength].Load())
		d.took.Store(took + 1)
	} else {
		in.Request = d.hold.request(d.mode)
	}

	l := d.levels.Load()
	in.Policy = l.policy
	copy(in.Extra, l.extra)
	d.pollVelocity(l, in)
	for i, e := range d.externals {
		e.poll(in.Time, &in.External[i])
	}
}

// Observe follows the modes.
func (d *Desk) Observe(t *loop.Tick) { d.mode = t.Out.Mode }
