package hil

import (
	"math"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/loop"
)

// trace is what a run leaves to be judged. Times are the scenario's, and each list starts with one sample from
// before 0.
type trace struct {
	ticks  []tick
	truths []truth // nil on a real robot
}

// tick is what the host knew and did. It counts at the time that it was due.
type tick struct {
	at             time.Duration
	mode           control.Mode
	fault, warning control.Fault
	rules          control.Rules
	velocity       [3]float32
	held, exited   bool
	missed         int
	latency        time.Duration
	// These are from the last state that arrived.
	armed      bool
	tilt       float64
	linkErrors uint32
}

// truth is the simulated robot and its devices at one moment.
type truth struct {
	at           time.Duration
	safe, fell   bool
	down         bool // it has fallen, and is not up again
	limp         bool
	wheelsDriven bool
	trips        int
	velocity     [3]float64 // vx, vy and the yaw rate
}

func (t tick) time() time.Duration  { return t.at }
func (t truth) time() time.Duration { return t.at }

// next is the sample that follows t.
func (t tick) next(at time.Duration, l *loop.Tick, held bool) tick {
	t.at = at
	t.mode = l.Out.Mode
	t.fault = l.Out.Fault
	t.warning = l.Out.Warning
	t.rules = l.Out.Rules
	t.velocity = l.Out.Velocity
	t.held = held
	t.missed = l.Missed
	t.latency = l.Delay
	if l.In.Link == control.LinkOK {
		s := &l.In.State
		t.armed = s.Armed
		t.linkErrors = s.LinkErrors
		if tilt := tiltOf(s); !math.IsNaN(tilt) {
			t.tilt = tilt
		}
	}
	return t
}

func tiltOf(s *hal.State) float64 {
	q := s.Quaternion
	across, along := math.Hypot(float64(q[1]), float64(q[2])), math.Hypot(float64(q[0]), float64(q[3]))
	return 2 * math.Atan2(across, along)
}
