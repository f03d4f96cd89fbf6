package estimate_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/control/internal/estimate"
	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

// standing is a state of the demo robot on its feet, and an estimator that has seen it for a second.
func standing() (*estimate.Estimator, hal.State) {
	r := demo(1)
	s := r.open(func(*hal.State) {})
	defer s.Close()
	var st hal.State
	for range 150 {
		st = s.Loop.Tick().In.State
	}
	e := estimate.New(&r.robot.Description)
	show(e, &st, time.Second, period)
	return e, st
}

const period = 20 * time.Millisecond

// show repeats one state, and returns the estimated speed after it.
func show(e *estimate.Estimator, st *hal.State, length, step time.Duration) float64 {
	for range length / step {
		e.Update(st, &st.Torque, vec.Down(st.Quaternion), step)
	}
	return math.Sqrt(float64(e.Velocity.Dot(e.Velocity)))
}

func TestSteadyFeetBringBackAWrongEstimate(t *testing.T) {
	e, st := standing()
	// The last error is beyond any robot's speed; it only has to fade.
	allowed := map[float32]time.Duration{0.3: time.Second / 5, 3: 2 * time.Second, 30: 6 * time.Second}
	for _, step := range []time.Duration{2 * time.Millisecond, period, 33 * time.Millisecond} {
		for wrong, within := range allowed {
			e.Velocity.X = wrong
			if speed := show(e, &st, within, step); !(speed < 0.1) {
				t.Errorf("%g m/s off, at ticks of %v: still %g after %v", wrong, step, speed, within)
			}
		}
	}
}

func TestABiasedAccelerometerCostsLittle(t *testing.T) {
	e, st := standing()
	st.Acceleration[0]++
	if speed := show(e, &st, 5*time.Second, period); !(speed < 0.1) {
		t.Errorf("1 m/s² of bias gives %g m/s", speed)
	}
}

func TestAnOverflowIsForgotten(t *testing.T) {
	e, st := standing()
	huge := st
	huge.Velocity[1], huge.Acceleration[0] = math.MaxFloat32, math.MaxFloat32
	if speed := show(e, &huge, period, period); speed != 0 {
		t.Errorf("the speed is %g", speed)
	}
	if speed := show(e, &st, time.Second, period); !(speed < 0.1) || !(e.Doubt < 0.1) {
		t.Errorf("a second later the speed is %g, and the doubt %g", speed, e.Doubt)
	}
}

func TestVisitListsAllThatUpdateRemembers(t *testing.T) {
	e, st := standing()
	st.Velocity[1], st.Acceleration[0] = 3, 2
	show(e, &st, period, period)
	var saved snapshot.Codec
	e.Visit(&saved)
	restored := estimate.New(&demo(1).robot.Description)
	restored.Velocity = e.Velocity
	restored.Visit(&snapshot.Codec{Bytes: saved.Bytes, Restoring: true})
	show(e, &st, period, period)
	show(restored, &st, period, period)
	if restored.Velocity != e.Velocity || restored.Doubt != e.Doubt {
		t.Errorf("got %v and %g, want %v and %g", restored.Velocity, restored.Doubt, e.Velocity, e.Doubt)
	}
}

func BenchmarkEstimators(b *testing.B) {
	e, st := standing()
	type method = func(*hal.State, *[hal.MaxJoints]float32, vec.V, time.Duration)
	for name, update := range map[string]method{"Update": e.Update, "Blend": e.Blend} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				update(&st, &st.Torque, vec.V{Z: -1}, period)
			}
		})
	}
}
