package factory

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory/watcher"
	"github.com/trotrt/trot/internal/hal/interlock"
	"github.com/trotrt/trot/internal/latest"
)

// burstTime is how long a last damping is repeated: twice as long as an outage that a walk survives.
const burstTime = 200 * time.Millisecond

// How a claim on the robot stands. Only the sender moves it to or from owned.
const (
	unclaimed = iota
	claiming
	owned
)

// armedBit lies above the hal.Faults in sender.latched.
const armedBit = 1 << 16

var errStopHeld = errors.New("the remote's stop was pressed")

// order is the tick's last command.
type order struct {
	command hal.Command
	// arming numbers the tick's requests to arm, and is 0 after Limp. The sender may not see every command.
	arming uint32
	at     time.Duration
	given  bool
}

// sender stands between the tick and the robot, where a bridge's firmware would.
type sender struct {
	// Shared with the tick.
	orders  *latest.Value[order]
	claim   atomic.Int32          // unclaimed, claiming or owned
	trips   atomic.Int32          // of the watchdog
	latched atomic.Uint32         // the latch's hal.Faults, and armedBit
	unread  atomic.Uint32         // the robot's hal.Faults that disarmed it, until the tick has seen them
	refusal atomic.Pointer[error] // why the last claim failed
	lost    atomic.Pointer[error] // why the robot is no longer ours, until the tick has seen that
	failed  atomic.Pointer[error] // of the last attempt to send

	mu       sync.Mutex // guards the rest, and is never taken by the tick
	protocol Protocol
	traits   Traits
	inbox    *Inbox
	note     func(string)
	watcher  *watcher.Watcher // or nil
	damping  hal.Command
	joints   []hal.Joint
	fenced   hal.Command

	latch      interlock.Latch
	arming     uint32
	lastBeat   time.Duration
	commanding bool          // the robot is ours and has had a command
	burstUntil time.Duration // after the robot was lost
	sent       hal.Drive
	stopped    bool // by the remote, a refusal or a fault's damping, since the robot was last armed
}

func newSender(p Protocol, inbox *Inbox, d *hal.Description, note func(string)) *sender {
	return &sender{
		orders:   latest.New(func() order { return order{} }),
		protocol: p, traits: p.Traits(), inbox: inbox, note: note, damping: interlock.Damping(d), joints: d.Joints,
	}
}

// status is for the tick. A fault that has come and gone is reported once.
func (s *sender) status() (armed bool, faults hal.Faults) {
	latched := s.latched.Load()
	return latched&armedBit != 0, hal.Faults(latched) | hal.Faults(s.unread.Swap(0))
}

// beat runs once per Traits.Period, and sends one command if the robot is ours.
func (s *sender) beat(now time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	frozen := now-s.lastBeat >= hal.WatchdogTimeout // the whole process stood still
	s.lastBeat = now
	faults := hal.Faults(s.inbox.unnoticed.Swap(0) | s.inbox.faults.Load())
	ours := s.pursueClaim(now, faults)

	o := s.orders.Load()
	silent := frozen || now-o.at >= hal.WatchdogTimeout
	healthy := ours && faults == 0 && s.inbox.Age(now) < s.traits.StateTimeout
	s.judge(o, silent, healthy, faults)
	s.stopped = s.stopped || faults&hal.FaultEmergencyStop != 0 || o.command.Drive == hal.Damp
	admitted := s.latch.Admit(o.command.Drive)
	latched := uint32(s.latch.Faults())
	if s.latch.Armed() {
		latched |= armedBit
	}
	s.latched.Store(latched)

	switch {
	case ours && o.given:
		if s.watcher != nil && (!s.commanding || frozen) {
			s.watcher.Entrust(s.protocol.Will(&s.damping))
		}
		s.commanding = true
		if admitted && !silent {
			s.send(s.fence(&o.command))
		} else {
			s.send(&s.damping)
		}
	case now < s.burstUntil:
		s.send(&s.damping)
	default:
		s.failed.Store(nil)
	}
	s.reassureWatcher(now)
}

func (s *sender) reassureWatcher(now time.Duration) {
	if s.watcher == nil {
		return
	}
	if err := s.watcher.Reassure(now); err != nil {
		s.note("the watching process has ended, so nothing damps the robot if Trot is killed")
		s.watcher.Dismiss()
		s.watcher = nil
	}
}

// fence holds a command against the newest state, which may be several beats newer than the tick's.
func (s *sender) fence(c *hal.Command) *hal.Command {
	if c.Drive != hal.Active {
		return c
	}
	s.fenced = *c
	newest := s.inbox.motions.Load()
	for i, j := range s.joints {
		stops := interlock.Fence{Min: j.Min, Max: j.Max, DampKd: j.DampKd}
		stops.Apply(&s.fenced, i, newest.angle[i], newest.speed[i])
	}
	return &s.fenced
}

// judge arms and trips the latch.
func (s *sender) judge(o *order, silent, healthy bool, faults hal.Faults) {
	if o.arming != s.arming {
		s.arming = o.arming
		s.latch.Admit(hal.Limp) // the tick has gone through Limp, even if no beat saw that command
		if o.arming != 0 && healthy {
			s.latch.Arm()
			s.stopped = false
		}
	}
	switch {
	case !s.latch.Armed():
	case silent:
		s.latch.Trip(hal.FaultWatchdog)
		s.trips.Add(1)
	case !healthy:
		s.latch.Trip(0)
		s.unread.Or(uint32(faults))
	}
}

// pursueClaim steps the protocol, and reports whether the robot is ours.
func (s *sender) pursueClaim(now time.Duration, faults hal.Faults) bool {
	claim := s.claim.Load()
	if claim == claiming && faults&hal.FaultEmergencyStop != 0 {
		s.giveUp(now, errStopHeld)
		return false
	}
	ours, err := s.protocol.Step(now, claim != unclaimed)
	if err != nil {
		s.giveUp(now, err)
		return false
	}
	if ours && s.claim.CompareAndSwap(claiming, owned) {
		s.refusal.Store(nil)
		// Another program may have left it standing, so it is damped, and not let go, until it is armed.
		s.latch.Trip(0)
	}
	return s.claim.Load() == owned
}

// giveUp ends a claim. A robot that we were commanding gets a burst of damping, and then nothing more.
func (s *sender) giveUp(now time.Duration, why error) {
	refusal := fmt.Errorf("Trot does not have control of the robot: %w", why) //nolint:staticcheck // a name
	if s.commanding {
		s.commanding = false
		s.burstUntil = now + burstTime
		s.lost.Store(new(error(lostError{why})))
		if s.watcher != nil {
			s.watcher.Entrust(watcher.Will{})
		}
	}
	s.stopped = true
	s.refusal.Store(&refusal)
	s.claim.Store(unclaimed)
	s.note(refusal.Error())
	_, _ = s.protocol.Step(now, false) // at once, as the next claim may come before the next beat
}

// lostError is a hal.ErrDisconnected that keeps its own words.
type lostError struct{ error }

func (lostError) Is(target error) bool { return target == hal.ErrDisconnected }

func (s *sender) send(c *hal.Command) {
	s.sent = c.Drive
	err := s.protocol.Send(c)
	if err == nil {
		s.failed.Store(nil)
	} else if s.failed.Load() == nil {
		s.failed.Store(new(err))
	}
}

// leave follows the last beat. It damps a robot that was commanded, and closes the protocol.
func (s *sender) leave(clk clock.Clock, handBack bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.orders.Load()
	// Handing back stands the robot up, which nobody expects of one that they have stopped.
	endedLimp := last.command.Drive == hal.Limp && s.sent == hal.Limp
	atRest := !s.stopped && (!s.commanding || endedLimp)
	if handBack && !atRest {
		s.note("The robot is not handed back to its own controller: it is not at rest, or was stopped.")
	}

	if s.commanding {
		s.burstUntil = clk.Now() + burstTime
	}
	for clk.Now() < s.burstUntil {
		s.send(&s.damping)
		if s.watcher != nil {
			_ = s.watcher.Reassure(clk.Now()) // too late to matter
		}
		clk.SleepUntil(clk.Now() + s.traits.Period)
	}
	if failed := s.failed.Load(); failed != nil {
		s.note("the last damping may not have reached the robot: " + (*failed).Error())
	}
	if s.watcher != nil {
		s.watcher.Dismiss()
	}
	return s.protocol.Close(handBack && atRest)
}
