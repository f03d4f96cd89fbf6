package operator

import (
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/loop"
)

const (
	// Drivers and sensors get this long to give a first good state.
	armTimeout = 2 * time.Second
	// The body stops swaying before the policy takes over.
	standTime = 500 * time.Millisecond
	// A fault's damping is sent for this long before the run ends, so that one lost frame does not matter.
	dampTime = 500 * time.Millisecond
	// So is the final disarming.
	limpTime = 60 * time.Millisecond
)

// Pilot starts and ends a run. It is a loop.Operator, polled after the Desk, and a loop.Observer.
type Pilot struct {
	// Auto goes through the modes once with no operator; a fault, or sitting down, then ends the run.
	Auto bool
	// Duration, unless 0, is the time in policy mode after which the robot sits and the run ends.
	Duration time.Duration
	Period   time.Duration
	// Robot is nil unless it must be taken over first.
	Robot Claimable

	quits atomic.Int32
	leave atomic.Bool
	gate  atomic.Int32

	// The rest is the tick's own.

	mode           control.Mode
	inMode, walked time.Duration
	asked          control.Request // by this pilot, on this tick
	stood, engaged bool            // the robot has left passive mode; the policy has run
	ending, done   bool
	refusal        control.Fault

	claiming  bool // a request that arms is being held
	held      control.Request
	unclaimed error
}

// Quit sits the robot down and ends the run. A second call damps at once. Any goroutine may call it.
func (p *Pilot) Quit() { p.quits.Add(1) }

// End sits the robot down and ends the run. Unlike Quit it never damps, and does not count as a first call of that.
func (p *Pilot) End() { p.leave.Store(true) }

// The states of the gate, by which the tick and KeepPassive exclude each other.
const (
	gateBusy = iota // the robot may be armed
	gateFree        // it is passive
	gateKept        // it is passive, and must stay so
)

// KeepPassive reports whether the robot is passive. If so, every request to stand is dropped until release.
// Any goroutine may call it.
func (p *Pilot) KeepPassive() (release func(), ok bool) {
	if !p.gate.CompareAndSwap(gateFree, gateKept) {
		return nil, false
	}
	return func() { p.gate.Store(gateBusy) }, true
}

// Poll adds the pilot's request.
func (p *Pilot) Poll(in *control.Input) {
	p.steer(in)
	if arms(in.Request) && !p.closeGate() {
		in.Request = control.RequestNone
		p.asked = control.RequestNone
	}
	if p.Robot != nil {
		p.holdStand(in)
	}
}

func arms(r control.Request) bool { return r == control.RequestStand || r == control.RequestJog }

// closeGate bars KeepPassive, unless that has come first.
func (p *Pilot) closeGate() bool {
	p.gate.CompareAndSwap(gateFree, gateBusy)
	return p.gate.Load() == gateBusy
}

func (p *Pilot) steer(in *control.Input) {
	quits := p.quits.Load()
	timeIsUp := p.Duration > 0 && p.walked >= p.Duration
	p.ending = p.ending || quits > 0 || p.leave.Load() || timeIsUp
	p.asked = control.RequestNone
	switch {
	case in.Request == control.RequestStop:
		return
	case quits > 1 && p.mode != control.ModePassive:
		in.Request = control.RequestStop
		return
	case p.ending:
		in.Request = control.RequestSit
		return
	case !p.Auto || in.Request != control.RequestNone:
		return
	case p.mode == control.ModePassive && !p.stood:
		p.asked = control.RequestStand
	case p.mode == control.ModeStand && !p.engaged && p.inMode >= standTime:
		p.asked = control.RequestWalk
	}
	in.Request = p.asked
}

// Observe follows the modes.
func (p *Pilot) Observe(t *loop.Tick) {
	span := time.Duration(t.Missed+1) * p.Period
	p.inMode += span
	if t.Out.Mode != p.mode {
		p.mode = t.Out.Mode
		p.inMode = 0
	}
	p.stood = p.stood || p.mode != control.ModePassive
	if p.mode == control.ModePolicy {
		p.engaged = true
		p.walked += span
	}
	if p.Retrying(t) && p.inMode >= armTimeout {
		p.refusal = t.Out.Warning
		p.ending = true
	}

	disarmed := p.mode == control.ModePassive && p.inMode >= limpTime
	if disarmed {
		p.gate.CompareAndSwap(gateBusy, gateFree)
	} else {
		p.closeGate()
	}
	over := p.ending || p.Auto && p.stood
	p.done = over && (disarmed || p.mode == control.ModeDamping && p.inMode >= dampTime)
}

// Retrying reports that the tick's warning is a refusal of the pilot's own request, which it will repeat.
func (p *Pilot) Retrying(t *loop.Tick) bool {
	refused := p.asked == control.RequestStand && t.Out.Mode == control.ModePassive ||
		p.asked == control.RequestWalk && t.Out.Mode == control.ModeStand
	return refused && t.Out.Warning.Code != control.FaultNone
}

// Done reports that the run is over.
func (p *Pilot) Done() bool { return p.done }

// Refusal is why an automatic run never stood up or walked, if it did not.
func (p *Pilot) Refusal() control.Fault { return p.refusal }
