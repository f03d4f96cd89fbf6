package session

import (
	"sync"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/latest"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator"
)

// Status is the latest tick, for display.
type Status struct {
	Time   time.Duration // since the first tick
	Mode   control.Mode
	Policy int
	Fault  control.Fault
	// Warning is the latest, from WarningTime.
	Warning     control.Fault
	WarningTime time.Duration

	Link               control.Link
	State              hal.State // the last that arrived
	Command            hal.Command
	Velocity, Estimate [3]float32

	WakeLate, Delay, Step time.Duration
	Counts                loop.Counts

	// NoSocket reports that the run should have had a control socket, and could not.
	NoSocket bool
}

// Event is a change of mode or policy, or a warning.
type Event struct {
	Time           time.Duration // since the first tick
	Mode           control.Mode
	Policy         int
	Changed        bool // the mode or the policy
	Fault, Warning control.Fault
}

// board is the observer that lets other goroutines see the run.
type board struct {
	counts *loop.Counts
	pilot  *operator.Pilot

	now       Status
	start     time.Duration
	fault     control.Fault // the latest, even if it was cleared
	sitDown   control.Fault
	onlyStops bool // no fault so far was anything but an operator's stop
	events    chan Event
	mu        sync.Mutex // among the readers
	statuses  *latest.Value[Status]
}

func newBoard(counts *loop.Counts, pilot *operator.Pilot) *board {
	return &board{
		counts: counts, pilot: pilot, onlyStops: true,
		events: make(chan Event, 64), statuses: latest.New(func() Status { return Status{} }),
	}
}

func (b *board) Observe(t *loop.Tick) {
	s, out := &b.now, t.Out
	if b.counts.Ticks == 1 {
		b.start = t.In.Time
	}
	e := Event{Time: t.In.Time - b.start, Mode: out.Mode, Policy: out.Policy, Fault: out.Fault}
	e.Changed = out.Mode != s.Mode || out.Policy != s.Policy
	if out.Warning.Code != control.FaultNone && !b.pilot.Retrying(t) {
		e.Warning, s.Warning, s.WarningTime = out.Warning, out.Warning, e.Time
	}
	if e.Changed || e.Warning.Code != control.FaultNone {
		select {
		case b.events <- e:
		default: // nobody is listening, or not fast enough
		}
	}
	if out.Fault.Code != control.FaultNone {
		b.fault = out.Fault
		b.onlyStops = b.onlyStops && out.Fault.Code == control.FaultStopped
	}
	if out.Rules&control.RuleSitDown != 0 {
		b.sitDown = out.Warning
	}

	s.Time, s.Mode, s.Policy, s.Fault = e.Time, out.Mode, out.Policy, out.Fault
	s.Link = t.In.Link
	if s.Link == control.LinkOK {
		s.State = t.In.State
	}
	s.Command, s.Velocity, s.Estimate = out.Command, out.Velocity, out.Estimate
	s.WakeLate, s.Delay, s.Step, s.Counts = t.WakeLate, t.Delay, t.Step, *b.counts
	*b.statuses.Draft() = *s
	b.statuses.Publish()
}

// Status is the latest tick.
func (s *Session) Status() Status {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	return *s.board.statuses.Load()
}

// NoteNoSocket sets NoSocket in every Status. Call it before the session runs.
func (s *Session) NoteNoSocket() { s.board.now.NoSocket = true }

// VelocityRange is what the velocity command is clamped to, for the policy in use.
func (s *Session) VelocityRange() [3]policy.Range {
	return s.Loop.Controller.VelocityRange(s.Status().Policy)
}

// Events is for one listener, and is closed with the session. A listener that lags loses events.
func (s *Session) Events() <-chan Event { return s.board.events }
