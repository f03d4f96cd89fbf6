package hil

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/session"
)

const (
	// startTimeout covers arming and standing up, which take under 4 s.
	startTimeout = 8 * time.Second
	// In standTime the body stops swaying, before the policy takes over.
	standTime = 500 * time.Millisecond
	// sitTimeout ends a robot's last sit-down in damping if it goes on for longer.
	sitTimeout = 20 * time.Second
)

// phase is how far a run is.
type phase uint8

const (
	starting phase = iota // on the way to the scenario's first mode
	playing
	leaving // sitting a real robot down
)

// director plays the operator. It works between ticks, on their goroutine.
type director struct {
	*Scenario
	*link
	session *session.Session
	pilot   *operator.Pilot
	runner  *Runner
	period  time.Duration

	phase      phase
	since      time.Duration // when the phase began, on the clock
	stood      time.Duration // how long the robot has stood, before the policy starts
	interrupts int32         // how many of the runner's have been acted on
	refusal    control.Fault // the latest, on the way to the first mode

	given  int // how many of the orders
	source *operator.Source
	client *order // the socket client that is repeating its command

	last      tick
	sent      hal.Command // on the tick before
	externals []lastExternal

	ticks  []tick
	breach string // the first command that the host should not have sent
	stop   string // why the timeline was not played to its end
}

func newDirector(r *Runner, sc *Scenario, k *link, s *session.Session) *director {
	d := &director{Scenario: sc, link: k, session: s, runner: r, period: sc.policy.Period(), since: k.clock.Now()}
	for _, o := range s.Loop.Operators {
		if pilot, ok := o.(*operator.Pilot); ok {
			d.pilot = pilot
		}
	}
	d.externals = make([]lastExternal, len(s.Inputs))
	supplies := &supplier{director: d, due: make([]time.Duration, len(sc.supplies))}
	s.Loop.Operators = slices.Concat([]loop.Operator{supplies}, s.Loop.Operators, []loop.Operator{d})
	return d
}

// Poll makes the director a loop.Operator.
func (d *director) Poll(in *control.Input) {
	in.SpoilAction = d.has(d.timeOf(in.Time), ofKind(nanAction))
	d.withhold(in)
	d.delayNetworks(in)
}

// delayNetworks calls every slow network late while that fault lasts, and takes that back afterwards.
func (d *director) delayNetworks(in *control.Input) {
	const allNetworks = math.MaxUint32
	switch {
	case d.has(d.timeOf(in.Time), ofKind(lateNetwork)):
		in.LateNetworks = allNetworks
	case in.LateNetworks == allNetworks:
		in.LateNetworks = 0
	}
}

// afterTick takes each tick, prepares the next, and reports whether the run is over.
func (d *director) afterTick(t *loop.Tick) bool {
	d.breach = cmp.Or(d.breach, checkTick(t, d.session.Control.Robot.Joints))
	d.last = d.last.next(d.timeOf(t.In.Time), t, holds(&d.sent, t.Out))
	d.last.exited = d.pilot.Done()
	d.sent = t.Out.Command
	next := t.In.Time + d.period

	d.takeInterrupts()
	switch d.phase {
	case starting:
		d.approach(t, next)
	case playing:
		d.ticks = append(d.ticks, d.last)
		if d.last.exited || d.last.at >= d.duration {
			if d.last.exited || !d.runner.real() {
				return true
			}
			d.leave()
		}
	case leaving:
		if d.clock.Now()-d.since > sitTimeout {
			d.session.Quit()
		}
	}
	if d.phase == playing {
		d.prepare(next)
	}
	return d.phase == leaving && (d.last.exited || !d.runner.real())
}

// takeInterrupts has the first interrupt sit the robot down, and any later one damp it.
func (d *director) takeInterrupts() {
	for ; d.interrupts < d.runner.interrupts.Load(); d.interrupts++ {
		switch {
		case d.phase != leaving:
			d.stop = interrupted
			d.leave()
		case d.interrupts == 0: // it is sitting down already
		default:
			d.session.Quit()
		}
	}
}

// leave ends the faults, and sits the robot down.
func (d *director) leave() {
	d.suspend()
	d.phase = leaving
	d.since = d.clock.Now()
	if !d.signalled() {
		d.session.Quit()
	}
}

// signalled reports whether the timeline has asked to quit, so that asking again would drop the robot.
func (d *director) signalled() bool {
	for _, o := range d.orders[:d.given] {
		if o.verb == verbSignal {
			return true
		}
	}
	return false
}

// approach stands the robot up and walks it, as far as the scenario's first mode.
func (d *director) approach(t *loop.Tick, next time.Duration) {
	if t.Out.Warning.Code != control.FaultNone {
		d.refusal = t.Out.Warning
	}
	mode := t.Out.Mode
	switch {
	case mode == d.start:
		d.begin(next)
		d.phase = playing
		// The trace starts with this tick, as its sample from before time 0.
		d.last.at = -d.period
		d.last.warning = control.Fault{}
		d.ticks = append(make([]tick, 0, d.duration/d.period+3), d.last)
	case mode == control.ModeDamping || t.In.Time-d.since > startTimeout:
		d.stop = fmt.Sprintf("the robot never got to %v, where the scenario starts: it is %v",
			d.start, status{mode, cmp.Or(t.Out.Fault, d.refusal)})
		d.leave()
	case mode == control.ModePassive:
		d.request(control.RequestStand)
	case mode == control.ModeStand:
		d.stood += d.period
		if d.stood > standTime {
			d.request(control.RequestWalk)
		}
	}
}

func (d *director) request(r control.Request) {
	// A request that waited through a long stall is refused, as an operator's is. The expectations judge that.
	if err := d.session.Desk.Request(r); err != nil && !errors.Is(err, operator.ErrPaused) {
		d.stop = err.Error()
	}
}

// prepare waits out any stall, and gives the orders that the next tick is to see.
func (d *director) prepare(next time.Duration) {
	next = d.waitOutStalls(next)
	if len(d.late) > 0 {
		d.sleepUntil(next)
	}
	at := d.timeOf(max(next, d.clock.Now()))
	for ; d.given < len(d.orders) && d.orders[d.given].at <= at; d.given++ {
		d.give(&d.orders[d.given])
	}
	if c := d.client; c != nil && at < c.at+c.repeats {
		d.source.SetVelocity(c.velocity)
	}
}

// waitOutStalls returns the time of the next tick that no stall holds up.
func (d *director) waitOutStalls(next time.Duration) time.Duration {
	for d.timeOf(next) < d.duration && d.runner.interrupts.Load() == 0 {
		next = max(next, d.clock.Now())
		at := d.timeOf(next)
		var left time.Duration
		for _, f := range d.on(at, ofKind(stall)) {
			left = f.left(at)
			break
		}
		if left == 0 {
			break
		}
		next += min(left, d.period) // a period at a time, since Ctrl-C must be heard
		d.sleepUntil(next)
	}
	return next
}

func (d *director) give(o *order) {
	switch o.verb {
	case verbRequest:
		d.request(o.request)
	case verbSignal:
		d.session.Quit()
	case verbDisconnect:
		d.client = nil
		if d.source != nil {
			d.source.Close()
		}
	case verbCommand:
		var timeout time.Duration
		d.client = nil
		if o.socket {
			d.client = o
			timeout = operator.Deadman
		}
		d.source = d.session.Desk.NewSource(timeout)
		d.source.SetVelocity(o.velocity)
	}
}
