package evaluate

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/config"
)

// axis is one way to make a walk harder.
type axis struct {
	key, title string
	// unit follows a level that has been multiplied by shown.
	unit  string
	shown float64
	// logarithmic says that its levels go by factors.
	logarithmic bool
	// levels start with the robot as it is. A search tries every stride-th of them before it looks between two.
	levels []float64
	stride int
	apply  func(t *trial, level float64)
}

// listAxes begins with delay. Each axis goes well past where the public policies fall. Finer levels give a sharper
// margin, and a shorter stride misses fewer falls, both at the cost of more walks.
func (s *subject) listAxes() []*axis {
	own := &s.Robot.Flaws
	// The walks already have this much delay.
	linkDelay := 0.0
	if s.Robot.Hardware.Stated && s.delay.Link != nil {
		linkDelay = *s.delay.Link
	}
	payloadStep := roundStep(mass(s.Robot) / 15) // 1 kg for a Go2
	axes := []*axis{{
		key: "command_delay_s", title: "Command delay", unit: " ms", shown: 1000,
		levels: steps(linkDelay+own.CommandDelay.Seconds(), 0.002, 100), stride: 8,
		apply: func(t *trial, level float64) {
			t.robot.Flaws.CommandDelay = time.Duration(math.Round((level - linkDelay) * 1e9))
		},
	}, {
		key: "gain_low", title: "Lower gain", unit: "×", logarithmic: true,
		levels: factors(1, 0.94, 0.05), stride: 4, apply: scaleGain,
	}, {
		key: "gain_high", title: "Higher gain", unit: "×", logarithmic: true,
		levels: factors(1, 1.09, 32), stride: 8, apply: scaleGain,
	}, {
		key: "payload_kg", title: "Payload", unit: " kg",
		levels: steps(own.Payload, payloadStep, 64), stride: 8,
		apply: func(t *trial, level float64) { t.robot.Flaws.Payload = level },
	}, {
		key: "friction", title: "Floor friction", logarithmic: true,
		levels: factors(cmp.Or(own.FloorFriction, 1), 0.85, 0.02), stride: 6,
		apply: func(t *trial, level float64) { t.robot.Flaws.FloorFriction = level },
	}, {
		key: "push_m_s", title: "Pushes", unit: " m/s", levels: steps(0, 0.2, 30), stride: 4,
		apply: func(t *trial, level float64) { t.push = level },
	}, {
		key: "noise", title: "Sensor noise", unit: "×", logarithmic: true,
		levels: factors(cmp.Or(own.Noise, 1), 1.19, 256), stride: 8,
		apply: func(t *trial, level float64) { t.robot.Flaws.Noise = level },
	}}
	if s.World.Scene != "" { // it brings its own ground
		return axes
	}
	return append(axes, &axis{
		key: "rough_m", title: "Rough ground", unit: " cm", shown: 100,
		levels: steps(0, 0.01, 30), stride: 4, apply: onTerrain(terrain.Rough),
	}, &axis{
		key: "slope", title: "Slope", unit: "%", shown: 100,
		levels: steps(0, 0.05, 18), stride: 3, apply: onTerrain(terrain.Slope),
	}, &axis{
		key: "stairs_m", title: "Stairs", unit: " cm", shown: 100,
		levels: steps(0, 0.01, 30), stride: 4, apply: onTerrain(terrain.Stairs),
	})
}

func scaleGain(t *trial, factor float64) {
	gain := flaw.PerJoint{}
	for _, joint := range t.robot.JointNames() {
		gain[joint] = factor * t.robot.Flaws.Gain.Or(joint, 1)
	}
	t.robot.Flaws.Gain = gain
}

func onTerrain(kind terrain.Kind) func(*trial, float64) {
	return func(t *trial, size float64) { t.world.Terrain = terrain.Spec{Kind: kind, Size: size} }
}

// steps is first, and then count multiples of step beyond it.
func steps(first, step float64, count int) []float64 {
	const rounding = 1e-6 // keeps a first level that is itself a multiple from being listed twice
	levels := []float64{round(first)}
	for n := math.Floor(first/step+rounding) + 1; len(levels) <= count; n++ {
		levels = append(levels, round(n*step))
	}
	return levels
}

// factors goes from first to last in levels of two digits, each about factor times the one before.
func factors(first, factor, last float64) []float64 {
	levels := []float64{first}
	short := func(level float64) bool { return (last-level)*(factor-1) > 0 }
	for level := first * factor; short(digits(level, 2)); level *= factor {
		levels = append(levels, digits(level, 2))
	}
	if short(first) {
		levels = append(levels, last)
	}
	return slices.Compact(levels)
}

// roundStep is the nearest of 1, 2 and 5 times a power of ten.
func roundStep(about float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(about)))
	for _, m := range []float64{1, 2, 5} {
		if about < 1.5*m*power {
			return m * power
		}
	}
	return 10 * power
}

// mass is in kg. A robot with no bodies, which only a scene can simulate, counts as a small one.
func mass(r *config.Robot) (sum float64) {
	const smallRobot = 15 // about a Go2
	for _, b := range r.Bodies {
		sum += b.Mass
	}
	return cmp.Or(sum, smallRobot)
}

// digits rounds v to count significant digits.
func digits(v float64, count int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', count, 64), 64) // it reads all that it writes
	return rounded
}

// round keeps the digits that a figure is good for.
func round(v float64) float64 { return digits(v, 4) }
