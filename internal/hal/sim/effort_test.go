package sim_test

import (
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
)

func TestEffortIsTheWorkOfStandingUp(t *testing.T) {
	g := start(t, load(t, "go2"), "")
	g.ramp(time.Second, func(j *hal.Joint) float32 { return (j.Rest + j.Stand) / 2 })
	g.Measure(true)
	g.wait(sim.RunUp)
	if g.Effort() != (sim.Effort{}) {
		t.Error("the run-up counts")
	}
	low := g.Truth().Position[2]
	g.ramp(2*time.Second, func(j *hal.Joint) float32 { return j.Stand })
	effort := g.Effort()
	// Friction takes some more, and so do joints that brake while others push.
	if lift := 15.2 * 9.81 * (g.Truth().Position[2] - low); 2*effort.Power < lift || 2*effort.Power > 1.5*lift {
		t.Errorf("the motors gave %.1f J, to lift the robot by %.1f", 2*effort.Power, lift)
	}
	rms := effort.RMSTorque[knee]
	if !near(rms/float64(g.state.Torque[knee]), 1.2, 0.3) || effort.PeakTorque[knee] < rms {
		t.Errorf("the knee gave %g N·m RMS and %g at most", rms, effort.PeakTorque[knee])
	}
}
