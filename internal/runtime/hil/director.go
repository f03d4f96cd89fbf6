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
	// startPatience covers arming and standing up, which take under 4 s.
	startPatience = 8 * time.Second
	// The body stops swaying before the policy takes over.
	standTime = 500 * time.Millisecond
	// sitPatience ends a robot's last sit-down in damping if it goes on for longer.
	sitPatience = 20 * time.Second
)

type act uint8

const (
	starting act = iota // on the way to the scenario's first mode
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

	act          act
	since        time.Duration // when the act began, on the clock
	stood        time.Duration
	interrupts   int32
	done         int // orders
	source       *operator.Source
	client       *order // the socket client that is repeating its command
	last         tick
	sent         hal.Command // on the tick before
	externals    []lastExternal
	refusal      control.Fault
	ticks        []tick
	breach, stop string // stop is why the timeline was not played to its end
}

func newDirector(r *Runner, sc *Scenario, k *link, s *session.Session) *director {
	d := &director{Scenario: sc, link: k, session: s, runner: r, period: sc.policy.Period(), since: k.clock.Now()}
	for _, o := range s.Loop.Operators {
		if pilot, ok := o.(*operator.Pilot); ok {
			d.pilot = pilot
		}
	}
	d.externals = make([]lastExternal, len(s.Inputs))
	supplies := &supplier{d, make([]time.Duration, len(sc.supplies))}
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
	const every = math.MaxUint32
	switch {
	case d.has(d.timeOf(in.Time), ofKind(lateNetwork)):
		in.LateNetworks = every
	case in.LateNetworks == every:
		in.LateNetworks = 0
	}
}

// after takes each tick, prepares the next, and reports whether the run is over.
func (d *director) after(t *loop.Tick) bool {
	d.breach = cmp.Or(d.breach, checkTick(t, d.session.Control.Robot.Joints))
	d.last = d.last.next(d.timeOf(t.In.Time), t, holds(&d.sent, t.Out))
	d.sent, d.last.exited = t.Out.Command, d.pilot.Done()
	next := t.In.Time + d.period

	for ; d.interrupts < d.runner.interrupts.Load(); d.interrupts++ {
		if d.act == leaving && d.interrupts == 0 {
			continue // it is sitting down already
		}
		if d.act != leaving {
			d.stop = interrupted
			d.leave()
		} else {
			d.session.Quit()
		}
	}
	switch d.act {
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
		if d.clock.Now()-d.since > sitPatience {
			d.session.Quit()
		}
	}
	if d.act == playing {
		d.prepare(next)
	}
	return d.act == leaving && (d.last.exited || !d.runner.real())
}

func (d *director) leave() {
	d.suspend()
	d.act, d.since = leaving, d.clock.Now()
	if !d.signalled() {
		d.session.Quit()
	}
}

// signalled reports whether the timeline has asked to quit, so that asking again would drop the robot.
func (d *director) signalled() bool {
	for _, o := range d.orders[:d.done] {
		if o.verb == verbSignal {
			return true
		}
	}
	return false
}

func (d *director) approach(t *loop.Tick, next time.Duration) {
	if t.Out.Warning.Code != control.FaultNone {
		d.refusal = t.Out.Warning
	}
	switch mode := t.Out.Mode; {
	case mode == d.start:
		d.begin(next)
		d.act, d.last.at, d.last.warning = playing, -d.period, control.Fault{}
		d.ticks = append(make([]tick, 0, d.duration/d.period+3), d.last)
	case mode == control.ModeDamping || t.In.Time-d.since > startPatience:
		d.stop = fmt.Sprintf("the robot never got to %v, where the scenario starts: it is %v", d.start, status{mode, cmp.Or(t.Out.Fault, d.refusal)})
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
	for stalled := true; stalled && d.timeOf(next) < d.duration && d.runner.interrupts.Load() == 0; {
		stalled, next = false, max(next, d.clock.Now())
		at := d.timeOf(next)
		for _, f := range d.on(at, ofKind(stall)) {
			// In short naps, since Ctrl-C must be heard.
			stalled, next = true, next+min(f.left(at), d.period)
			d.sleepUntil(next)
			break
		}
	}
	if len(d.late) > 0 {
		d.sleepUntil(next)
	}
	at := d.timeOf(max(next, d.clock.Now()))
	for ; d.done < len(d.orders) && d.orders[d.done].at <= at; d.done++ {
		d.give(&d.orders[d.done])
	}
	if c := d.client; c != nil && at < c.at+c.repeats {
		d.source.SetVelocity(c.velocity)
	}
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
			d.client, timeout = o, operator.Deadman
		}
		d.source = d.session.Desk.NewSource(timeout)
		d.source.SetVelocity(o.velocity)
	}
}
