package policy

import (
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/internal/fmath"
)

// The terms that keep time for a gait.

func bindPhase(p *Policy, field string, t *term) error {
	if t.Period <= 0 || t.StartTick < 0 || t.ZeroBelow < 0 || !fmath.Finite(t.ZeroBelow) {
		return errorAt(field, "a phase needs a positive period, and a start and a zero_below that are not negative")
	}
	t.index = p.velocityIndexes()
	return nil
}

// velocityIndexes finds those of vx, vy and yaw_rate that the policy takes.
func (p *Policy) velocityIndexes() (index []int) {
	for _, v := range VelocityCommands() {
		if i := slices.Index(p.spec.commandNames(), v.Name); i >= 0 {
			index = append(index, i)
		}
	}
	return index
}

// commandLength is that of the velocity command, for a term whose index came from velocityIndexes.
func commandLength(p *Pipeline, t *term) float32 {
	var c [3]float32
	gather(c[:], p.now.Commands, t.index)
	return vec.Of(c).Length()
}

func readPhase(p *Pipeline, t *term, out []float32) {
	if commandLength(p, t) < t.ZeroBelow {
		clear(out)
		return
	}
	// Whole nanoseconds, so that the phase is as exact after a day as after a second.
	into := time.Duration(p.ticks+int64(t.StartTick)) * p.period % t.Period
	angle := float32(float64(into) / float64(t.Period) * (2 * math.Pi))
	out[0], out[1] = fmath.Sin(angle), fmath.Cos(angle)
}

func bindSawtooth(p *Policy, field string, t *term) error {
	finite := allFinite(t.Phases) && fmath.Finite(t.Rest) && fmath.Finite(t.RestBelow)
	if !finite || !(t.Frequency > 0 && t.Frequency <= maxRateHz) || t.StartTick < 0 || t.RestBelow < 0 {
		return errorAt(field, "a sawtooth needs a frequency above 0 and up to %d Hz, finite phases, "+
			"and a start and a rest_below that are not negative", maxRateHz)
	}
	t.index = p.velocityIndexes()
	return nil
}

func readSawtooth(p *Pipeline, t *term, out []float32) {
	// From the count of ticks, since a sum of steps would drift.
	cycles := float64(p.ticks+int64(t.StartTick)) * t.Frequency / p.policy.spec.RateHz
	resting := commandLength(p, t) < t.RestBelow
	for i, phase := range t.Phases {
		out[i] = float32(fraction(cycles + float64(phase)))
		// A cycle that ends on this tick can come out a rounding error short of its end.
		if out[i] == 1 {
			out[i] = 0
		}
		if resting {
			out[i] = t.Rest
		}
	}
}

// gaitClock is the walk-these-ways gait index, in cycles, at the last tick that used it.
type gaitClock struct {
	cycle float64
	ticks int64
}

func bindGaitClock(p *Policy, field string, t *term) (err error) {
	if len(t.Of) != 5 {
		return errorAt(field, "a gait clock needs five commands: frequency, phase, offset, bound and stance")
	}
	t.place = p.clocks
	p.clocks++
	t.index, err = indexes(field, "command", t.Of, p.spec.commandNames())
	return err
}

func readGaitClock(p *Pipeline, t *term, out []float32) {
	var c [5]float32
	gather(c[:], p.now.Commands, t.index)
	frequency, stance := float64(c[0]), float64(c[4])
	phase, offset, bound := float64(c[1]), float64(c[2]), float64(c[3])

	last := p.clocks[t.place]
	elapsed := float64(time.Duration(p.ticks+1-last.ticks)*p.period) / 1e9
	cycle := fraction(last.cycle + float64(elapsed*frequency))
	p.nextClocks[t.place] = gaitClock{cycle, p.ticks + 1}

	if t.Pacing {
		offset, bound = bound, offset
	}
	for i, shift := range [4]float64{phase + offset + bound, offset, bound, phase} {
		// Stance takes the first half of the sine, and swing the second.
		u := fraction(cycle + shift)
		if u < stance {
			u /= stance
		} else {
			u = 1 + (u-stance)/(1-stance)
		}
		out[i] = fmath.Sin(float32(u * math.Pi))
	}
}

func fraction(x float64) float64 { return x - math.Floor(x) }
