package session

import (
	"fmt"
	"math"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/loop"
)

const (
	// Sound policies miss their command by up to a quarter in a simulator that is not their own.
	// With half the action scale they miss it by a third or more.
	missShare = 0.3
	// A mean over less than this is mostly the sway of single steps.
	leastMeasured = time.Second
)

// drift is a miss that never counts: forward and sideways in m/s, and turning in rad/s.
// A sound policy can slide outwards at 0.14 m/s in a turn, and veer at 0.1 rad/s on a straight.
var drift = [3]float64{0.15, 0.2, 0.2}

// commanded is the observer that sums the velocity command over the time that the simulator measures the velocity.
type commanded struct {
	period, walked time.Duration
	ticks          int
	sum            [3]float64
}

func (c *commanded) Observe(t *loop.Tick) {
	if t.Out.Mode != control.ModePolicy {
		c.walked = 0
		return
	}
	c.walked += c.period
	if c.walked <= sim.RunUp {
		return
	}
	c.ticks++
	for i, v := range t.Out.Velocity {
		c.sum[i] += float64(v)
	}
}

// missedBy says how far a simulated robot was from its command, or is "" if it followed it or fell.
func (c *commanded) missedBy(truth *sim.Summary) string {
	if truth.Fell || truth.MeanVelocity == nil || time.Duration(c.ticks)*c.period < leastMeasured {
		return ""
	}
	n, got := float64(c.ticks), *truth.MeanVelocity
	want := [3]float64{c.sum[0] / n, c.sum[1] / n, c.sum[2] / n}
	if follows(got, want) {
		return ""
	}
	return fmt.Sprintf("the simulated robot did not follow the command: it made %.2f m/s forward, %.2f m/s left and "+
		"%.2f rad/s, for %.2f, %.2f and %.2f\n"+
		"  compare the terms' order and scales, the joints' order and `action.scale` with training",
		shown(got[0]), shown(got[1]), shown(got[2]), want[0], want[1], want[2])
}

// shown keeps a robot that stands from making -0.00.
func shown(v float64) float64 {
	if math.Abs(v) < 0.005 {
		return 0
	}
	return v
}

// Leeway is how far a sound policy's mean velocity may be from its command. The axes are vx, vy and the yaw rate.
func Leeway(axis int, command float64) float64 {
	return max(drift[axis], missShare*math.Abs(command))
}

func follows(got, want [3]float64) bool {
	for i := range got {
		if !(math.Abs(got[i]-want[i]) <= Leeway(i, want[i])) {
			return false
		}
	}
	return true
}
