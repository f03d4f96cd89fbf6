package control_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

// pitch sets the attitude, and leaves the gyro as it is.
func pitch(in *control.Input, angle float64) {
	in.State.Quaternion = [4]float32{float32(math.Cos(angle / 2)), 0, float32(math.Sin(angle / 2)), 0}
}

func TestAGlitchIsRiddenOutAndNeverBelieved(t *testing.T) {
	for says, glitch := range map[string]func(*control.Input){
		"the angle of knee is 2, which cannot be true: it jumped": func(in *control.Input) { in.State.Position[1] = 2 },
		"the speed of hip is 90": func(in *control.Input) {
			in.State.Velocity[0], in.State.Position[0] = 90, in.State.Position[0]+float32(in.Time%(2*period))/1e10
		},
		"difference from the gyro": func(in *control.Input) { pitch(in, 1.2) },
		"the voltage is 0":         func(in *control.Input) { in.State.Voltage = 0 },
	} {
		r := newRig(t).stand()
		held := r.out.Command
		if out := r.spoiled(3, glitch); out.Command != held || out.Rules != control.RuleBadState {
			t.Errorf("%s: the command moved, or the rules are %v", says, out.Rules.Names())
		}
		if r.tick().Rules != 0 {
			t.Errorf("%s: the true state after it is doubted", says)
		}
		r.spoil = glitch
		r.expectAfter(4, control.ModeDamping, control.FaultStateImplausible)
		r.expectMessage(r.out.Fault, says)
	}
}

func TestTheFirstEditionCrossChecksNothing(t *testing.T) {
	r := newRig(t, firstEdition).stand()
	r.in.State.Position[1] = 1
	if out := r.spoiled(1, func(in *control.Input) { pitch(in, 0.9); in.State.Voltage = 0 }); out.Rules != 0 {
		t.Errorf("rules %v acted", out.Rules.Names())
	}
	r.in.State.Voltage, r.in.State.Velocity[1] = 25, 2.1
	r.tick()
	r.expectAfter(6, control.ModeDamping, control.FaultStateFrozen)
}

func TestALimpRobotMayBeMoved(t *testing.T) {
	r := newRig(t)
	r.tick()
	r.in.State.Position[0] = 0.9
	if got := r.ask(control.RequestStand).Warning.Code; got != control.FaultStateImplausible {
		t.Errorf("arming on a jump is refused for %v", got)
	}
	r.ask(control.RequestStand)
	r.expect(control.ModeStandingUp, control.FaultNone)

	for unseen, believed := range map[time.Duration]bool{250 * time.Millisecond: false, 251 * time.Millisecond: true} {
		r = newRig(t)
		r.ticks(100)
		r.in.State.Position[0], r.in.Time = 0.9, r.in.Time+unseen-period
		if got := r.ask(control.RequestStand).Warning.Code == control.FaultNone; got != believed {
			t.Errorf("after %v unseen, believed is %t", unseen, got)
		}
	}
}

func TestADrivenRobotMayNotHaveJumpedInAGap(t *testing.T) {
	r := newRig(t).stand()
	r.in.State.Position[0] = -0.5
	if r.skip(20).Rules&control.RuleBadState == 0 {
		t.Error("the jump was believed")
	}
}

func TestSensorsThatContradictEachOtherEndInDampingAtAnyRate(t *testing.T) {
	rates := []float64{30, 50, 200, 1000}
	if testing.Short() {
		rates = rates[:1]
	}
	for _, hz := range rates {
		for _, c := range []struct {
			says   string
			within time.Duration
			spoil  func(in *control.Input, s float32)
		}{
			{"the angle of knee repeats", 250 * time.Millisecond, func(in *control.Input, s float32) {
				in.State.Velocity[1], in.State.Gyro[2] = 1.5, s/100
			}},
			{"the speed of knee is 7", 400 * time.Millisecond, func(in *control.Input, s float32) {
				in.State.Velocity[1], in.State.Gyro[2] = 7, s/100
				in.State.Position[1] += s / 100
			}},
			{"the IMU's attitude repeats", 250 * time.Millisecond,
				func(in *control.Input, s float32) { in.State.Gyro[1] = 0.5 + s/100 }},
			{"difference from the gyro", 900 * time.Millisecond, func(in *control.Input, s float32) {
				pitch(in, float64(s))
				in.State.Gyro[1] = s / 100
			}},
		} {
			r := newRig(t, running(t, atRate(hz))).walk()
			start := r.in.Time
			r.spoil = func(in *control.Input) { c.spoil(in, float32((in.Time - start).Seconds())) }
			r.until(control.ModeDamping)
			r.expectMessage(r.out.Fault, c.says)
			if took := r.in.Time - start; took > c.within {
				t.Errorf("%s: at %g Hz that takes %v", c.says, hz, took)
			}
		}
	}
}

func TestAnIMUThatIsMountedWronglyNeverArms(t *testing.T) {
	r := newRig(t, reporting(hal.HasAcceleration))
	r.in.State.Acceleration = [3]float32{9.81, 0, 0}
	r.ticks(50)
	r.expectMessage(r.ask(control.RequestStand).Warning, "from the accelerometer")
}

func TestASignalThatThePolicyNeedsGoesMissing(t *testing.T) {
	for signal, change := range map[hal.Signals]func(*policy.Spec){
		hal.HasAcceleration:   observing(policy.Acceleration),
		hal.HasLinearVelocity: observing(policy.LinearVelocity),
		hal.HasFootForce:      touching("foot"),
	} {
		r := newRig(t, legged, reporting(signal), running(t, unchanged, change))
		r.in.State.Has &^= signal
		r.tick()
		r.in.Policy = 1
		r.ask(control.RequestStand)
		r.until(control.ModeDamping)
		r.expect(control.ModeDamping, control.FaultSignalMissing)
		r.expectMessage(r.out.Fault, "needs "+signal.String())
	}
}

func TestOneGlitchOfANoisySpeedIsNoFrozenAngle(t *testing.T) {
	for _, glitch := range []float32{-90, 39, 90} {
		r := newRig(t).stand()
		// The encoder is coarse, so the angle of a joint that stands repeats.
		r.in.State.Velocity[1] = 1.4
		r.spoil = scattered(2, func(in *control.Input) { in.State.Velocity[1] = -1.4 })
		r.ticks(21)
		r.spoiled(1, func(in *control.Input) { in.State.Velocity[1] = glitch })
		r.ticks(20)
		r.expect(control.ModeStand, control.FaultNone)
	}
}
