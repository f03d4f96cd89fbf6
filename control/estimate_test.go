package control_test

import (
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

func TestWithNoTorqueSensorTheEstimateTakesTheCommandsTorque(t *testing.T) {
	edits := []func(*control.Config){legged, running(t, beyondRange)}
	sensed, unsensed := pushing(t, 0.5, edits...), pushing(t, 0.5, edits...)
	cmd := sensed.out.Command
	lag := func(in *control.Input) {
		in.State.Position[0], in.State.Position[1], in.State.Velocity[0], in.State.Velocity[1] = 0.6, 0.6, 0.5, -0.75
	}
	want := sensed.spoiled(1, func(in *control.Input) {
		lag(in)
		for i := range 2 {
			in.State.Torque[i] = cmd.Kp[i]*(cmd.Position[i]-in.State.Position[i]) - cmd.Kd[i]*in.State.Velocity[i] + cmd.Torque[i]
		}
	}).Estimate
	got := unsensed.spoiled(1, func(in *control.Input) { lag(in); in.State.Has = 0 }).Estimate
	if d := 1000 * (got[0] - want[0]); !near(d, 0) || near(want[0], 0) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestTheEstimateSpansTheTimeSinceTheLastGoodState(t *testing.T) {
	r := newRig(t, legged, reporting(hal.HasAcceleration))
	// No foot bears any weight, so the accelerometer is all that there is: 1 m/s².
	r.in.State.Acceleration, r.in.Time = [3]float32{1, 0, 9.81}, 1000*period
	expect := func(out *control.Output, speed float32) {
		t.Helper()
		if got := out.Estimate[0]; got < 0.9*speed || got > 1.1*speed {
			t.Fatalf("got %g m/s, want %g", got, speed)
		}
	}
	r.spoiled(1, silence)
	expect(r.tick(), 0.04)
	expect(r.tick(), 0.06)
	expect(r.spoiled(2, silence), 0.06)
	expect(r.tick(), 0.12)
	r.in.Time -= period
	expect(r.tick(), 0.14)
}

func TestAMeasuredVelocityCountsOnlyIfListedAndReported(t *testing.T) {
	const has = hal.HasLinearVelocity
	for _, c := range []struct {
		listed, reported hal.Signals
		want             float32
	}{{has, has, 2}, {has, 0, 0}, {0, has, 0}, {hal.HasTorque, hal.HasTorque, 0}} {
		r := newRig(t, reporting(c.listed))
		r.in.State.Has, r.in.State.LinearVelocity[0] = c.reported, 2
		if got := r.tick().Estimate[0]; got != c.want {
			t.Errorf("listing %v and reporting %v: %g", c.listed, c.reported, got)
		}
	}
}
