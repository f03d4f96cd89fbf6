package attitude

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

const dt, degree = 0.004, math.Pi / 180

// body is a sensor with a bias and noise.
type body struct {
	Filter
	truth  geom.Quat
	offset geom.Vec
	random *rand.Rand
}

func newBody(truth geom.Quat) *body {
	return &body{truth: truth, offset: geom.Vec{X: 0.2, Y: -0.1, Z: 0.3}, random: rand.New(rand.NewPCG(1, 2))}
}

// move turns and accelerates in the world's axes, and gives the worst error of tilt.
func (b *body) move(seconds float64, motion func(t float64) (turn, acceleration geom.Vec)) (worst float64) {
	noise := func(size float64) geom.Vec {
		return geom.Vec{X: b.random.NormFloat64(), Y: b.random.NormFloat64(), Z: b.random.NormFloat64()}.Scale(size)
	}
	for t := 0.0; t < seconds; t += dt {
		turn, acceleration := motion(t)
		b.truth = b.truth.Turned(turn.Scale(dt))
		m := b.truth.Mat()
		gyro := m.Undo(turn).Add(b.offset).Add(noise(0.002))
		felt := m.Undo(acceleration.Add(up.Scale(gravity))).Add(noise(0.05))
		b.Update(gyro, felt, dt)
		worst = max(worst, b.Orientation().Mat().Z.Sub(m.Z).Norm())
	}
	return worst
}

func still(float64) (turn, acceleration geom.Vec) { return }

func trotting(t float64) (turn, acceleration geom.Vec) {
	s, c := math.Sincos(15 * t)
	return geom.Vec{X: 0.8 * s, Y: 0.5 * c, Z: 0.3}, geom.Vec{X: 3 * c, Y: -2 * c, Z: 6 * s}
}

func TestRestGivesTheBiasAndTheTiltAnyWayUp(t *testing.T) {
	for _, truth := range []geom.Quat{{W: 1}, {X: 1}, {W: 0.5, X: 0.5, Y: -0.5, Z: 0.5}} {
		b := newBody(truth)
		b.move(1, still)
		if tilt := b.move(0.1, still); !b.Settled() || b.Bias().Sub(b.offset).Norm() > 0.001 || !(tilt < 0.2*degree) {
			t.Errorf("from %v: bias %v, tilt off by %.2f°", truth, b.Bias(), tilt/degree)
		}
	}
}

func TestABiasThatDriftsWhileWalkingIsFollowed(t *testing.T) {
	b := newBody(geom.Quat{W: 1})
	b.move(1, still)
	for minute := range 10 {
		b.offset.X += 0.1 * degree // as a chip warms
		if worst := b.move(60, trotting); !(worst < 1.5*degree) {
			t.Fatalf("off by %.2f° in minute %d", worst/degree, minute)
		}
	}
}

func TestSlowTurnsAreNotTakenForBias(t *testing.T) {
	for _, turn := range []geom.Vec{{Z: 0.05}, {X: 0.03}} {
		b := newBody(geom.Quat{W: 1})
		b.move(1, still)
		b.move(4, func(float64) (geom.Vec, geom.Vec) { return turn, geom.Vec{} })
		if b.Bias().Sub(b.offset).Norm() > 0.003 {
			t.Errorf("turning by %v made the bias %v", turn, b.Bias())
		}
	}
}

func TestItSettlesOnlyAtRest(t *testing.T) {
	b := newBody(geom.Quat{W: 1})
	b.move(5, trotting)
	if b.Settled() {
		t.Error("settled while moving")
	}
	b.move(1.5, still)
	if worst := b.move(10, trotting); !b.Settled() || !(worst < degree) {
		t.Errorf("off by %.2f°", worst/degree)
	}
}
