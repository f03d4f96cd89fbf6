package operator

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/control"
)

// Source is one giver of velocity commands. The last to give one is obeyed, until that source is
// lost or its command lapses. Either is final: only a new command moves the robot again.
type Source struct {
	desk     *Desk
	name     string
	timeout  time.Duration
	lapsesIn func(control.Mode) bool // or nil

	heard  atomic.Int64
	closed atomic.Bool
}

// Deadman is how long a program may go without repeating its velocity command.
const Deadman = 500 * time.Millisecond

// PresetName is the name of the velocity that a run starts with.
const PresetName = "--command"

// NewSource returns a source that is lost when it is closed or, unless timeout is 0, silent for that long.
func (d *Desk) NewSource(timeout time.Duration) *Source {
	return &Source{desk: d, name: "program", timeout: timeout}
}

// NewKeySource returns a source whose command also lapses outside a walk. A walk may be
// started from elsewhere, and the robot must not then set off at a forgotten speed.
func (d *Desk) NewKeySource(timeout time.Duration) *Source {
	s := d.NewSource(timeout).Named("keys")
	s.lapsesIn = func(m control.Mode) bool { return m != control.ModePolicy }
	return s
}

// Preset commands the velocity that a run starts with. It lapses at the first stop or fault.
func (d *Desk) Preset(v [3]float32) {
	s := d.NewSource(0).Named(PresetName)
	s.lapsesIn = func(m control.Mode) bool { return m == control.ModeDamping }
	s.SetVelocity(v)
}

// Named gives a source that is not yet in use its name for display, and returns it.
func (s *Source) Named(name string) *Source {
	s.name = name
	return s
}

// SetVelocity commands vx, vy and the yaw rate.
func (s *Source) SetVelocity(v [3]float32) {
	s.desk.change(func(l *levels) {
		l.velocity, l.source = v, s
		l.number++
		s.Renew()
	})
}

// Renew is a sign of life, which starts the timeout anew. It does not bring back a command that has ended.
func (s *Source) Renew() { s.heard.Store(int64(s.desk.clock.Now())) }

// Abandon makes the timeout run out now.
func (s *Source) Abandon() { s.heard.Store(math.MinInt64 / 2) } // long ago, yet safe to subtract

// Close says that the source is gone. If its command stands, that goes to zero.
func (s *Source) Close() { s.closed.Store(true) }

// Obeyed reports whether the source's last command still stands.
func (s *Source) Obeyed() bool {
	_, source := s.desk.standing()
	return source == s
}

func (s *Source) lost(now time.Duration) bool {
	return s.closed.Load() || s.timeout > 0 && now-time.Duration(s.heard.Load()) >= s.timeout
}

// Asked is the velocity command that stands, before any limit, and its source's name. With none, the name is "".
func (d *Desk) Asked() (velocity [3]float32, by string) {
	velocity, source := d.standing()
	if source == nil {
		return velocity, ""
	}
	return velocity, source.name
}

func (d *Desk) standing() ([3]float32, *Source) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.wanted.number == d.ended.Load() {
		return [3]float32{}, nil
	}
	return d.wanted.velocity, d.wanted.source
}

// pollVelocity judges the source on the tick, so that nothing which blocks the source can keep its command alive.
func (d *Desk) pollVelocity(l *levels, in *control.Input) {
	in.Velocity = [3]float32{}
	s := l.source
	switch {
	case l.number == d.ended.Load():
	case s.lapsesIn != nil && s.lapsesIn(d.mode):
		d.ended.Store(l.number)
	case s.lost(in.Time):
		d.ended.Store(l.number)
		in.SourceLost = l.velocity != [3]float32{}
	default:
		in.Velocity = l.velocity
	}
}
