package control_test

import (
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

func TestWithNoTorqueSensorTheEstimateTakesTheCommandsTorque(t *testing.T) {
	r := pushing(t, 0.5, legged, running(t, beyondRange))
	cmd, st := r.out.Command, &r.in.State
	moving := func(in *control.Input) {
		in.State.Position[0], in.State.Position[1], in.State.Velocity[0], in.State.Velocity[1] = 0.6, 0.6, 0.5, -0.75
	}
	st.Has = 0
	r.spoiled(1, moving)
	got := r.c.FootForce(0)

	st.Has = hal.HasTorque
	st.Torque[0] = cmd.Kp[0]*(cmd.Position[0]-0.6) - cmd.Kd[0]*0.5 + cmd.Torque[0]
	st.Torque[1] = cmd.Kp[1]*(cmd.Position[1]-0.6) + cmd.Kd[1]*0.75
	r.spoiled(1, moving)
	if got == 0 || !near(got/r.c.FootForce(0), 1) {
		t.Errorf("the foot presses with %g N, and by a sensor with %g", got, r.c.FootForce(0))
	}
}

// skidding loads two feet, which say that the body moves fast, in opposite directions.
func skidding(in *control.Input) {
	for leg, speed := range []float32{2.5, -2.5} {
		hip, knee := 2*leg+2, 2*leg+3
		in.State.Position[hip], in.State.Position[knee] = -0.2+float32(in.Time%(2*period))/1e11, 0.4
		in.State.Velocity[hip], in.State.Torque[knee] = speed, -2
	}
	in.State.Gyro[2] = float32(in.Time%(2*period)) / 1e10
}

func TestAPolicyThatWalksOnADoubtfulEstimateSitsDown(t *testing.T) {
	observes := running(t, observing(policy.LinearVelocity))
	for name, edits := range map[string][]func(*control.Config){
		"observes no velocity":    {legged, running(t, touching("foot"))},
		"observes a measured one": {legged, observes, reporting(hal.HasLinearVelocity)},
		"is of the first edition": {legged, observes, firstEdition},
	} {
		if r := newRig(t, edits...).walk(); r.spoiled(150, skidding).Mode != control.ModePolicy {
			t.Errorf("one that %s is in %v: %s", name, r.out.Mode, r.out.Fault.Message())
		}
	}

	// The doubt is there from the start of each walk, and only walking counts.
	r := newRig(t, legged, observes)
	r.spoil = skidding
	for range 2 {
		r.stand().ticks(60)
		r.ask(control.RequestWalk)
		r.expectAfter(49, control.ModeSittingDown, control.FaultVelocityUnsure)
		r.until(control.ModePassive)
	}
}

func TestEachEditionHasItsOwnEstimator(t *testing.T) {
	// In the first, a loaded foot is believed at once; now the feet must first have borne the robot for a while.
	for edition, believed := range []bool{true, false} {
		r := newRig(t, legged, func(c *control.Config) { c.Limits.Edition = edition })
		st := &r.in.State
		st.Position[0], st.Position[1], st.Velocity[0], st.Torque[1] = -0.2, 0.4, 1, -2
		if got := r.tick().Estimate[0]; got > 0.3 != believed {
			t.Errorf("edition %d estimates %g m/s", edition, got)
		}
	}
}

func TestTheEstimateSpansTheTimeSinceTheLastGoodState(t *testing.T) {
	r := newRig(t, legged, firstEdition, reporting(hal.HasAcceleration))
	// No foot bears any weight, so the accelerometer, at 1 m/s², is nearly all that there is.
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
