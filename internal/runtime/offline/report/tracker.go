package report

import (
	"math"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

const (
	// The velocity is judged by its mean over windows of several strides. A whole run's mean would hide a robot that
	// goes the wrong way both forward and back.
	windowTime = 2 * time.Second
	// A walk's last window counts if it is this long.
	shortestWindow = time.Second
	// One window may be off the command through a push, or a change of command. Two in a row are not.
	lastingMiss = 2 * windowTime
)

// tracker holds the velocity of each walk against its command, after the run-up. Its axes are vx, vy and the yaw rate.
type tracker struct {
	period time.Duration
	walked time.Duration // in the present walk
	window window
	axes   [3]axis
}

type window struct {
	start, length time.Duration
	means         [3]mean
}

// mean is that of a command, and of what the robot made of it.
type mean struct {
	ticks           int64
	commanded, made float64 // sums
}

func (m *mean) add(other mean) {
	*m = mean{m.ticks + other.ticks, m.commanded + other.commanded, m.made + other.made}
}

func (m mean) values() (commanded, made float64) {
	return m.commanded / float64(m.ticks), m.made / float64(m.ticks)
}

type axis struct {
	mean
	// judged is the length of all windows, and missed that of those which were off the command.
	judged, missed  time.Duration
	streak, longest time.Duration // of missed windows
	// worst is the window that was furthest off, by excess times the leeway.
	worst   mean
	worstAt time.Duration
	excess  float64
}

// lost reports that the robot was off the command for long, or for half of the time.
func (a *axis) lost() bool {
	return a.missed > 0 && (a.longest >= lastingMiss || 2*a.missed >= a.judged)
}

// runUp reports whether a tick is too early in a walk to count, or in none.
func (k *tracker) runUp(t *record.Tick) bool {
	k.walked += k.period
	if t.Out.Mode != control.ModePolicy {
		k.walked = 0
	}
	return k.walked <= sim.RunUp
}

// add takes the best velocity that is known, with NaN for none.
func (k *tracker) add(t *record.Tick, velocity [3]float32) {
	if k.runUp(t) {
		k.endWindow()
		for i := range k.axes {
			k.axes[i].streak = 0
		}
		return
	}
	if k.window.length == 0 {
		k.window.start = t.Elapsed
	}
	k.window.length += k.period
	for i, v := range velocity {
		if !isNaN(v) {
			k.window.means[i].add(mean{1, float64(t.Out.Velocity[i]), float64(v)})
		}
	}
	if k.window.length >= windowTime {
		k.endWindow()
	}
}

func (k *tracker) endWindow() {
	w := k.window
	k.window = window{}
	for i, m := range w.means {
		a := &k.axes[i]
		a.add(m)
		if time.Duration(m.ticks)*k.period < shortestWindow {
			continue
		}
		a.judged += w.length
		commanded, made := m.values()
		excess := math.Abs(made-commanded) / session.Leeway(i, commanded)
		if excess <= 1 {
			a.streak = 0
			continue
		}
		a.missed += w.length
		a.streak += w.length
		a.longest = max(a.longest, a.streak)
		if excess > a.excess {
			a.worst = m
			a.worstAt = w.start + w.length/2
			a.excess = excess
		}
	}
}
