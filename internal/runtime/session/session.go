package session

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/rehearse"
	"github.com/trotrt/trot/internal/runtime/slow"
	"github.com/trotrt/trot/internal/spawn"
)

// Session is one run. Desk, Quit, End, KeepPassive, Status and Events are for any goroutine;
// the rest is for the one that runs it.
type Session struct {
	Plan
	Link
	// Control is what the controller was made from.
	Control control.Config
	Desk    *operator.Desk
	// Loop takes more operators and observers until Run. Operators added later see the desk's requests.
	Loop *loop.Loop
	// NotInForce are the safety rules that cannot act on this robot.
	NotInForce []preflight.Unenforced

	pilot   *operator.Pilot
	board   *board
	stats   *loop.Stats
	clamps  clamps
	asked   *commanded
	workers *slow.Workers // nil if the tick has no slow network, or runs them itself
	closers []func() error

	collections int // of garbage, during the run

	rehearsal *rehearse.Rehearsal // or nil
	arrivals  *arrivals           // nil if the device cannot time them
}

func newSession(p Plan, link Link, cfg control.Config, controller *control.Controller) *Session {
	s := &Session{
		Plan: p, Link: link, Control: cfg,
		Desk:    operator.NewDesk(controller, len(p.Policies), p.Inputs, link.Clock),
		pilot:   &operator.Pilot{Auto: p.Auto, Duration: p.Duration, Period: p.Period()},
		stats:   loop.NewStats(),
		clamps:  make(clamps, len(p.Policies)),
		asked:   &commanded{period: p.Period()},
		closers: []func() error{link.Device.Close},
	}
	s.board = newBoard(&s.stats.Counts, s.pilot)
	s.Loop = &loop.Loop{
		Controller: controller, Robot: link.Device, Clock: link.Clock,
		Operators: []loop.Operator{s.Desk, s.pilot},
		Observers: []loop.Observer{s.Desk, s.pilot, s.stats, s.clamps, s.asked, s.board},
	}
	// Virtual time would outrun any thread. There Step does the work, and nothing is ever late.
	if !link.Virtual() {
		s.workers = slow.New(controller, len(p.Policies))
	}
	if s.workers != nil {
		s.Loop.Operators = append(s.Loop.Operators, s.workers)
		s.Loop.Observers = slices.Insert(s.Loop.Observers, 0, loop.Observer(s.workers))
	}
	s.Desk.Preset(p.Command)
	s.timeArrivals()
	if link.Factory != nil {
		s.attendFactory()
	}
	return s
}

// OnClose adds to what Close does. The device is closed first, then the rest, last added first.
func (s *Session) OnClose(f func() error) { s.closers = slices.Insert(s.closers, 1, f) }

// Quit sits the robot down and ends the run. A second call damps at once.
func (s *Session) Quit() { s.pilot.Quit() }

// End sits the robot down and ends the run, however often it is called.
func (s *Session) End() { s.pilot.End() }

// KeepPassive reports whether the robot is passive, and if so keeps it from standing up until release.
func (s *Session) KeepPassive() (release func(), ok bool) { return s.pilot.KeepPassive() }

// Run ticks on the calling goroutine until the run is over, and closes the session.
func (s *Session) Run() (Summary, error) {
	err := s.RunUntil(func(*loop.Tick) bool { return s.pilot.Done() })
	err = errors.Join(err, s.pilot.Unclaimed(), s.Close())
	return s.Summary(), err
}

// Over reports that Run would end now.
func (s *Session) Over() bool { return s.pilot.Done() }

// RunUntil ticks until done says so. A panic, on the tick or beside it, damps the robot and becomes the error.
func (s *Session) RunUntil(done func(*loop.Tick) bool) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	leave, warning := realtime.Enter(s.Realtime)
	defer leave()
	if warning != "" {
		s.Warn(warning)
	}
	if s.rehearsal != nil && !realtime.Ordinary() {
		s.rehearsal.HasPriority()
	}
	if s.workers != nil {
		// Deferred before the recovery, so that damping does not wait for a run to end.
		defer s.workers.Start()()
	}
	defer func() {
		if r := recover(); r != nil {
			s.Loop.Abort()
			err = fmt.Errorf("%w: %v", ErrPanic, r)
		}
	}()
	helpers := spawn.Watch()
	defer helpers.Stop()
	before := realtime.Collections()
	defer func() { s.collections += realtime.Collections() - before }()
	s.Loop.Start(s.Control.Robot.Joints)
	for {
		tick := s.Loop.Tick()
		helpers.Rethrow()
		// Straight after the command, where it is furthest from delaying the next one.
		s.Loop.Controller.Prepare()
		if s.World != nil {
			s.World.Measure(tick.Out.Mode == control.ModePolicy)
			if err := s.World.Err(); err != nil {
				return err
			}
		}
		if done(tick) {
			return nil
		}
	}
}

// ErrPanic marks a run that a panic ended.
var ErrPanic = errors.New("the robot was damped after an internal error")

// Close releases the device and all that was attached. Only the first call does anything.
func (s *Session) Close() (err error) {
	if s.closers == nil {
		return nil
	}
	for _, f := range s.closers {
		err = errors.Join(err, f())
	}
	s.closers = nil
	close(s.board.events)
	return err
}
