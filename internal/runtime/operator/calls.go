package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/loop"
)

// ErrEnding answers a request that the end of the run has overtaken.
var ErrEnding = errors.New("the run is ending, or has ended")

// goals are the modes in which requests end.
var goals = [...]control.Mode{
	control.RequestStand: control.ModeStand,
	control.RequestWalk:  control.ModePolicy,
	control.RequestSit:   control.ModePassive,
	control.RequestStop:  control.ModeDamping,
	control.RequestClear: control.ModePassive,
}

// Outcome is how a request ended.
type Outcome struct {
	// Done says that the robot reached the mode that was asked for.
	Done bool
	Mode control.Mode
	// Fault is what stood in the way. If there is none, the mode did.
	Fault control.Fault
}

// call is one request, and then its outcome.
type call struct {
	ctx     context.Context
	request control.Request
	outcome Outcome
	err     error
	ended   chan struct{}
}

// Calls are requests whose makers wait for the outcome. It is a loop.Operator, polled between the Desk and the Pilot,
// and a loop.Observer.
type Calls struct {
	desk    *Desk
	pilot   *Pilot
	waiting chan *call
	closed  chan struct{}

	// The tick's own.
	underWay []*call
	slowing  bool // the policy still runs, but only to come to a stand
}

// NewCalls serves the run of a desk and a pilot.
func NewCalls(desk *Desk, pilot *Pilot) *Calls {
	return &Calls{
		desk: desk, pilot: pilot,
		waiting: make(chan *call, queueLength), closed: make(chan struct{}),
		// A stop takes in all that wait, beside those that were under way.
		underWay: make([]*call, 0, 2*queueLength),
	}
}

// Do makes a request, and waits until it is carried out or cannot be. It is for any goroutine but the tick's.
// A request that has not been taken when ctx ends is withdrawn, unless it is a stop.
func (c *Calls) Do(ctx context.Context, request control.Request) (Outcome, error) {
	switch {
	case request == control.RequestNone || int(request) >= len(goals):
		return Outcome{}, fmt.Errorf("%d is not the number of a request", request)
	case request == control.RequestStop:
		_ = c.desk.Request(request) // it must not wait its turn, and is never refused
	case c.desk.Paused() && !c.isClosed():
		return Outcome{}, ErrPaused
	}
	pending := &call{ctx: ctx, request: request, ended: make(chan struct{})}
	queue := c.waiting
	for {
		select {
		case queue <- pending:
			queue = nil // it is sent once, and then only awaited
		case <-pending.ended:
			return pending.outcome, pending.err
		case <-ctx.Done():
			return Outcome{}, ctx.Err()
		case <-c.closed:
			select {
			case <-pending.ended: // on the last tick
				return pending.outcome, pending.err
			default:
				return Outcome{}, ErrEnding
			}
		}
	}
}

// Close ends all calls, now and later. It is for after the last tick.
func (c *Calls) Close() error {
	close(c.closed)
	return nil
}

func (c *Calls) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

// Poll passes a waiting request on, if the desk has none. A stop cancels all that wait.
func (c *Calls) Poll(in *control.Input) {
	for range len(c.waiting) {
		stopped := in.Request == control.RequestStop
		busy := in.Request != control.RequestNone || len(c.underWay) >= queueLength
		if busy && !stopped {
			return
		}
		pending := <-c.waiting
		switch {
		case pending.ctx.Err() != nil:
		case stopped:
			c.underWay = append(c.underWay, pending)
		case pending.request != control.RequestStop && c.desk.Paused():
			pending.end(Outcome{}, ErrPaused)
		default:
			in.Request = pending.request
			c.underWay = append(c.underWay, pending)
		}
	}
}

func (c *call) end(outcome Outcome, err error) {
	c.outcome = outcome
	c.err = err
	close(c.ended)
}

// Observe ends the calls whose outcome this tick has settled.
func (c *Calls) Observe(t *loop.Tick) {
	leaving := t.In.Request == control.RequestStand || t.In.Policy != t.Out.Policy
	c.slowing = t.Out.Mode == control.ModePolicy && (c.slowing || leaving)
	c.underWay = slices.DeleteFunc(c.underWay, func(pending *call) bool {
		if c.onItsWay(pending.request, t.Out.Mode) {
			return false
		}
		pending.end(c.judge(pending.request, t.Out))
		return true
	})
}

func (c *Calls) onItsWay(request control.Request, mode control.Mode) bool {
	if request == control.RequestStand {
		return mode == control.ModeStandingUp || c.slowing || c.pilot.claiming
	}
	return request == control.RequestSit && mode == control.ModeSittingDown
}

func (c *Calls) judge(request control.Request, out *control.Output) (Outcome, error) {
	o := Outcome{Mode: out.Mode}
	unarmed := request == control.RequestStand && out.Mode == control.ModePassive
	switch {
	case out.Mode == goals[request]:
		o.Done = !c.slowing
	case out.Mode == control.ModeDamping:
		o.Fault = out.Fault
	case c.pilot.ending:
		return o, ErrEnding
	case unarmed, request == control.RequestWalk && out.Mode == control.ModeStand, out.Rules&control.RuleSitDown != 0:
		o.Fault = out.Warning
	}
	if unarmed && c.pilot.Robot != nil && o.Fault.Code == control.FaultNone {
		_, err := c.pilot.Robot.Claimed()
		return o, err
	}
	return o, nil
}
