package factory

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory/watcher"
	"github.com/trotrt/trot/internal/hal/interlock"
	"github.com/trotrt/trot/internal/spawn"
)

const (
	// freshFor is the age at which a state no longer counts as this tick's. It rides out eight lost at 500 Hz.
	freshFor = 18 * time.Millisecond
	// notePatience bounds the wait for the last notes, since a blocked output must not keep the program alive.
	notePatience = time.Second
	// maxNotes is how many may wait for a slow output. Any more are dropped, since the sender must not wait.
	maxNotes = 32
)

// Config describes a Robot.
type Config struct {
	Description *hal.Description
	Clock       clock.Clock
	Connect     func(Host) (Protocol, error)
	// Inspect opens the robot for `trot doctor`: it cannot be claimed.
	Inspect bool
	// HandBack starts the robot's own controller again after a run that ends with the robot passive.
	HandBack bool
	// Note, which may be nil, hears how the taking of control goes, on a goroutine of its own.
	Note func(string)
}

// Robot is a hal.Robot. It sends no command, and so does not arm, until it has been claimed and is ours.
type Robot struct {
	config  Config
	inbox   *Inbox
	sender  *sender
	signals hal.Signals
	legs    []int // of each foot

	trigger interlock.Trigger
	armings uint32
	arming  uint32 // the number of the arming that stands, or 0 after Limp

	stopSender func()
	notes      chan string
	noted      <-chan struct{}
	close      func() error
}

// Open connects, and waits for the first state.
func Open(c Config) (*Robot, error) {
	d := c.Description
	if n := len(d.Joints); n != Joints && n != Joints+Legs {
		return nil, fmt.Errorf("robot %s has %d joints; a factory robot has %d, or %d with wheels",
			d.Name, n, Joints, Joints+Legs)
	}
	r := &Robot{config: c, inbox: newInbox(), trigger: interlock.Primed(), notes: make(chan string, maxNotes)}
	for foot := range d.Feet {
		r.legs = append(r.legs, LegOf(d, foot))
	}
	protocol, err := c.Connect(Host{Clock: c.Clock, Description: d, Inbox: r.inbox, Note: r.note, Inspect: c.Inspect})
	if err != nil {
		return nil, err
	}

	r.noted = spawn.Go(r.passNotes)
	r.sender = newSender(protocol, r.inbox, d, r.note)
	if _, live := c.Clock.(clock.Real); live && !c.Inspect {
		r.sender.watcher, err = watcher.Start()
		if err != nil {
			r.note("no watching process could be started, so nothing damps the robot if Trot is killed: " + err.Error())
		}
	}
	r.stopSender = clock.Beside(c.Clock, r.sender.traits.Period, r.sender.beat)
	r.close = sync.OnceValue(r.shutDown)

	if err := r.awaitState(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.signals = r.inbox.reports.Load().state.Has
	return r, nil
}

func (r *Robot) awaitState() error {
	clk, s := r.config.Clock, r.sender
	end := clk.Now() + s.traits.Patience
	for r.inbox.count.Load() == 0 {
		if clk.Now() >= end {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.protocol.Silence()
		}
		clk.SleepUntil(clk.Now() + s.traits.Period)
	}
	return nil
}

func (r *Robot) note(text string) {
	select {
	case r.notes <- text:
	default: // the output is blocked
	}
}

func (r *Robot) passNotes() {
	for text := range r.notes {
		if r.config.Note != nil {
			r.config.Note(text)
		}
	}
}

// Signals are what the robot's first state had.
func (r *Robot) Signals() hal.Signals { return r.signals }

// Read gives the newest state, and never waits for one.
func (r *Robot) Read(s *hal.State) error {
	now := r.config.Clock.Now()
	if lost := r.sender.lost.Swap(nil); lost != nil {
		r.trigger.Reset()
		return *lost
	}
	newest := r.inbox.reports.Load()
	if now-newest.at > freshFor {
		return hal.ErrTimeout
	}
	*s = newest.state
	clear(s.FootForce[:])
	for foot, leg := range r.legs {
		s.FootForce[foot] = newest.state.FootForce[leg]
	}
	s.Age = max(now-newest.at, 0)
	s.LinkErrors = r.inbox.errors.Load()
	armed, faults := r.sender.status()
	s.Armed = armed
	s.Faults |= faults
	return nil
}

// Write hands a command to the sender, which sends it within one of its periods.
// Its error is that of the sender's last attempt.
func (r *Robot) Write(c *hal.Command) error {
	if !c.Finite(len(r.config.Description.Joints)) {
		return hal.ErrNotFinite
	}
	if r.trigger.Next(c.Drive) {
		r.armings++
		r.arming = r.armings
	} else if c.Drive == hal.Limp {
		r.arming = 0
	}

	draft := r.sender.orders.Draft()
	*draft = order{command: *c, arming: r.arming, at: r.config.Clock.Now(), given: true}
	// A Protocol gets zero in every gain, speed and torque that the drive does not use.
	if c.Drive != hal.Active {
		draft.command = hal.Command{Drive: c.Drive, Position: c.Position}
	}
	if c.Drive == hal.Damp {
		draft.command.Kd = c.Kd
	}
	r.sender.orders.Publish()

	if failed := r.sender.failed.Load(); failed != nil {
		return *failed
	}
	return nil
}

// Claim starts to take the robot over from its own controller, which may move it. It never waits.
func (r *Robot) Claim() {
	if !r.config.Inspect {
		r.sender.claim.CompareAndSwap(unclaimed, claiming)
	}
}

// Withdraw gives up a claim that has not succeeded yet.
func (r *Robot) Withdraw() { r.sender.claim.CompareAndSwap(claiming, unclaimed) }

// Claimed says how the last claim stands: the robot is ours, or not yet, or the claim has failed.
func (r *Robot) Claimed() (ours bool, err error) {
	claim := r.sender.claim.Load()
	if refusal := r.sender.refusal.Load(); claim == unclaimed && refusal != nil {
		return false, *refusal
	}
	return claim == owned, nil
}

// TakeOver claims the robot and waits for the outcome, or until cancelled says so.
func (r *Robot) TakeOver(cancelled func() bool) error {
	clk := r.config.Clock
	r.Claim()
	for !cancelled() && !r.config.Inspect {
		if ours, err := r.Claimed(); ours || err != nil {
			return err
		}
		clk.SleepUntil(clk.Now() + r.sender.traits.Period)
	}
	r.Withdraw()
	return errors.New("the taking of control was given up")
}

// Remote is the handset as it is now. It is for one goroutine, which need not be the tick's.
func (r *Robot) Remote() Remote {
	if r.inbox.Age(r.config.Clock.Now()) > r.sender.traits.StateTimeout {
		return Remote{}
	}
	return *r.inbox.remotes.Load()
}

// Trips counts how often the sender has damped an armed robot for a silent tick.
func (r *Robot) Trips() int { return int(r.sender.trips.Load()) }

// Close ends with a burst of damping, if the robot has been commanded.
func (r *Robot) Close() error { return r.close() }

func (r *Robot) shutDown() error {
	r.stopSender()
	err := r.sender.leave(r.config.Clock, r.config.HandBack)
	close(r.notes)
	select {
	case <-r.noted:
	case <-time.After(notePatience):
	}
	return err
}
