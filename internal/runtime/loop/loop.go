// Package loop ticks a controller at a fixed rate: sleep to a deadline, read, step, write.
package loop

import (
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
)

// Operator fills in its part of a tick's input, whose Time, Link and State are set.
// It runs on the tick, so it must not block or allocate.
type Operator interface{ Poll(in *control.Input) }

// Observer sees each tick once its command is out. It must not block, allocate, or keep the Tick.
type Observer interface{ Observe(*Tick) }

// Rehearser uses the time before a tick's state arrives. It must not allocate, or change what the tick does.
type Rehearser interface {
	// SleepUntil takes the place of the pacer's.
	SleepUntil(pacer *clock.Pacer, due time.Duration)
	// Arrived is told when the Read returned, and answers how early the state may have been there.
	Arrived(now time.Duration) time.Duration
}

// Tick is what happened in one period.
type Tick struct {
	In  *control.Input
	Out *control.Output
	// Missed counts the ticks skipped just before this one.
	Missed int
	// WakeLate and Delay, the time from sensing to commanding, are on the loop's clock. Step is always real time.
	WakeLate, Delay, Step time.Duration
	// Wait is from when the tick was due to the state's arrival, and Response from then to the command's departure.
	Wait, Response time.Duration
	// WriteFailed reports that the command may not have gone out.
	WriteFailed bool
}

// Loop is the wiring of one run.
type Loop struct {
	Controller *control.Controller
	Robot      hal.Robot
	Clock      clock.Clock
	Operators  []Operator // polled in order
	Observers  []Observer
	Rehearser  Rehearser // may be nil

	tick  Tick
	pacer clock.Pacer
	next  time.Duration
	link  linkErrors
	// safe is a damping command, made beforehand for when all else has gone wrong.
	safe hal.Command
	limp hal.Command
}

// Start makes the first tick due now. joints gives the gains for Abort.
func (l *Loop) Start(joints []hal.Joint) {
	l.tick = Tick{In: l.Controller.NewInput(), Out: new(control.Output)}
	l.safe.Drive = hal.Damp
	for i, j := range joints {
		l.safe.Position[i], l.safe.Kd[i] = j.Rest, j.DampKd
		l.limp.Position[i] = j.Rest
	}
	l.pacer, l.next = clock.Pacer{Clock: l.Clock}, l.Clock.Now()
}

// Tick waits for the next deadline and runs one tick.
func (l *Loop) Tick() *Tick {
	t, in, period := &l.tick, l.tick.In, l.Controller.Period()
	if l.Rehearser != nil {
		l.Rehearser.SleepUntil(&l.pacer, l.next)
	} else {
		l.pacer.SleepUntil(l.next)
	}
	woke := l.Clock.Now()
	t.WakeLate = max(woke-l.next, 0)
	// Catching up would send a burst of commands, each for a time that has gone.
	t.Missed = int(t.WakeLate / period)
	in.Time = l.next + time.Duration(t.Missed)*period
	l.next = in.Time + period

	sensed := woke
	err := l.Robot.Read(&in.State)
	arrived := l.Clock.Now()
	if l.Rehearser != nil {
		arrived = l.Rehearser.Arrived(arrived)
	}
	l.link.describe(in, err)
	if in.Link == control.LinkOK {
		sensed -= min(max(in.State.Age, 0), time.Hour)
	}
	in.Delay, in.Request, in.SourceLost, in.SpoilAction = t.Delay, control.RequestNone, false, false
	for _, o := range l.Operators {
		o.Poll(in)
	}

	wasDamping := t.Out.Mode == control.ModeDamping
	start := clock.Real{}.Now()
	l.Controller.Step(in, t.Out)
	t.Step = clock.Real{}.Now() - start

	if wasDamping && t.Out.Mode == control.ModePassive && t.Out.Command.Drive == hal.Damp {
		// A clear disarms the device at once, though damping goes on until the robot lies still.
		_ = l.Robot.Write(&l.limp) // if this is lost, the Limp at the end of that disarms it
	}
	l.link.write = l.Robot.Write(&t.Out.Command)
	sent := l.Clock.Now()
	t.Delay, t.Wait, t.Response = sent-sensed, arrived-in.Time, sent-arrived
	t.WriteFailed = l.link.write != nil
	for _, o := range l.Observers {
		o.Observe(t)
	}
	return t
}

// Abort damps the robot without asking the controller, for after a panic.
func (l *Loop) Abort() {
	defer func() { _ = recover() }() // the driver may be what panicked; its device's watchdog is what is left
	_ = l.Robot.Write(&l.safe)
}
