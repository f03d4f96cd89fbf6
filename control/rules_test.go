package control_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

var nan = float32(math.NaN())

// poison is a wish that the echo model turns into NaN.
const poison = -2000

// tipping pitches the body at a rate, as a sound IMU reports that.
func tipping(rate float64) func(*control.Input) {
	angle := 0.0
	return func(in *control.Input) {
		angle += rate * period.Seconds()
		in.State.Quaternion = [4]float32{float32(math.Cos(angle / 2)), 0, float32(math.Sin(angle / 2)), 0}
		in.State.Gyro[1] = float32(rate + angle/1000) // a live gyro does not repeat
	}
}

func TestLastingTroubleEndsInDamping(t *testing.T) {
	for _, c := range []struct {
		code  control.FaultCode
		ticks int // the one that faults
		says  string
		spoil func(*control.Input)
	}{
		{control.FaultNonFiniteAction, 3, "root", func(in *control.Input) { in.External[0].Values[0] = poison }},
		{control.FaultNonFiniteAction, 3, "the action itself", func(in *control.Input) { in.SpoilAction = true }},
		{control.FaultAbsurdAction, 3, "hip is 101", func(in *control.Input) { in.External[0].Values[1] = 101 }},
		{control.FaultTorqueLimit, 100, "knee", func(in *control.Input) { in.State.Torque[1] = -99 }},
		{control.FaultStateMissing, 4, "does not answer", func(in *control.Input) { in.Link = control.LinkTimeout }},
		{control.FaultStateStale, 4, "51 ms", func(in *control.Input) { in.State.Age = 51 * time.Millisecond }},
		{control.FaultStateImplausible, 4, "speed of knee is 3e+15", func(in *control.Input) {
			in.State.Velocity[1] = 3e15
		}},
		{control.FaultStateImplausible, 4, "gyro is NaN", func(in *control.Input) { in.State.Gyro[0] = nan }},
		{control.FaultStateFrozen, 6, "IMU", func(in *control.Input) { in.State.Velocity[0] = 5 }},
		{control.FaultLinkLost, 1, "port", func(in *control.Input) { in.Link = control.LinkDown }},
		{control.FaultLate, 26, "20 ms", func(in *control.Input) { in.Delay = 21 * time.Millisecond }},
		{control.FaultTilt, 11, "1.05 rad", tipping(4.77)},
		{control.FaultStateImplausible, 4, "jumped", func(in *control.Input) {
			in.State.Quaternion = [4]float32{0.866, 0, 0.5, 0}
		}},
		{control.FaultMotor, 1, "knee is silent", func(in *control.Input) { in.State.Motor[1] = hal.MotorSilent }},
		{control.FaultIMU, 1, "IMU", func(in *control.Input) { in.State.Faults = hal.FaultIMU }},
		{control.FaultEmergencyStop, 1, "pressed", func(in *control.Input) {
			in.State.Faults = hal.FaultEmergencyStop
			in.State.Gyro[0] = nan
		}},
		{control.FaultHotMotor, 10, "hip is at 85", func(in *control.Input) { in.State.Temperature[0] = 85 }},
		{control.FaultLowBattery, 10, "threshold is 17.5", func(in *control.Input) { in.State.Voltage = 17 }},
		{control.FaultExternalStale, 1, `"wish"`, func(in *control.Input) {
			in.External[0].Age = 1001 * time.Millisecond
		}},
		{control.FaultExternalStale, 1, `"wish"`, func(in *control.Input) { in.External[0].Values[0] = nan }},
		{control.FaultWatchdog, 1, "by itself", func(in *control.Input) {
			in.State.Armed, in.State.Faults = false, hal.FaultWatchdog
		}},
		{control.FaultCommandRefused, 1, "refused", func(in *control.Input) {
			in.State.Armed, in.State.Faults = false, hal.FaultCommand
		}},
		{control.FaultDisarmed, 1, "armed", func(in *control.Input) { in.State.Armed = false }},
	} {
		t.Run(c.code.String(), func(t *testing.T) {
			r := newRig(t).walk()
			r.spoil = c.spoil
			if n := r.until(control.ModeDamping); n != c.ticks {
				t.Errorf("damped on tick %d, want %d", n, c.ticks)
			}
			r.expect(control.ModeDamping, c.code)
			if !strings.Contains(r.out.Fault.Message(), c.says) {
				t.Errorf("the message is %q", r.out.Fault.Message())
			}
		})
	}
}

func TestThresholdsAreTimes(t *testing.T) {
	fast := echoSpec()
	fast.RateHz = 500
	r := newRig(t, func(c *control.Config) { c.Policies = []*policy.Policy{build(t, fast)} }).walk()
	r.in.Link = control.LinkTimeout
	if n := r.until(control.ModeDamping); n != 31 {
		t.Errorf("at 500 Hz a missing state is held for %d ticks", n-1)
	}
}

func TestADeviceThatNeverArms(t *testing.T) {
	r := newRig(t)
	r.spoil = func(in *control.Input) { in.State.Armed = false }
	r.ask(control.RequestStand)
	r.ticks(9)
	r.expect(control.ModeStandingUp, control.FaultNone)
	r.expectTargets(0, 0) // the ramp waits
	r.tick()
	r.expect(control.ModeDamping, control.FaultDisarmed)
}

func TestABadTickLeavesNoTrace(t *testing.T) {
	for name, spoil := range map[string]func(*control.Input){
		"NaN":           func(in *control.Input) { in.External = []control.External{{Values: []float32{poison, 3}}} },
		"absurd":        func(in *control.Input) { in.External = []control.External{{Values: []float32{2, 500}}} },
		"missing state": func(in *control.Input) { in.Link = control.LinkTimeout },
	} {
		clean, r := newRig(t), newRig(t)
		for _, each := range []*rig{clean, r} {
			each.wish(1, -1)
			each.walk()
		}
		r.spoil = spoil
		for range 2 {
			if r.tick().Rules&(control.RuleBadAction|control.RuleBadState) == 0 {
				t.Errorf("%s: no rule acted", name)
			}
			r.expectTargets(0.25, 0.5)
		}
		r.spoil = nil
		// The clean run just misses those ticks, so that the phase has moved on in both.
		clean.in.Time += 2 * period
		if got, want := r.tick().Observation, clean.tick().Observation; !slices.Equal(got, want) {
			t.Errorf("%s: observed %g, want %g", name, got, want)
		}
		r.expect(control.ModePolicy, control.FaultNone)
	}
}

func TestScatteredBadActions(t *testing.T) {
	for every, faults := range map[int]bool{5: true, 6: false} {
		r, n := newRig(t).walk(), 0
		r.spoil = func(in *control.Input) { n++; in.SpoilAction = n%every == 0 }
		if got := r.ticks(300).Mode == control.ModeDamping; got != faults {
			t.Errorf("one bad action in %d: fault is %t", every, got)
		}
	}
}

func TestMissedTicks(t *testing.T) {
	r := newRig(t).walk()
	r.in.Time += 3 * period
	if out := r.tick(); out.Rules&control.RuleLate == 0 || r.ticks(60).Rules != 0 {
		t.Error("one late tick should be counted, once")
	}
	for range 13 {
		r.expect(control.ModePolicy, control.FaultNone)
		r.in.Time += 2 * period
		r.tick()
	}
	r.expect(control.ModeDamping, control.FaultLate)
}

func TestTargetsAreClampedWithoutAFault(t *testing.T) {
	r := newRig(t).walk()
	r.wish(0, 7)
	out := r.ticks(200)
	r.expect(control.ModePolicy, control.FaultNone)
	r.expectTargets(1, 0.25)
	if out.RangeClamped != 1 || out.Target[0] != 2.25 || out.Rules != control.RuleRange {
		t.Errorf("clamped %b from %g, by rules %v", out.RangeClamped, out.Target[0], out.Rules.Names())
	}

	weak := newRig(t, func(c *control.Config) { c.Robot.Joints[1].MaxTorque = 5 }).walk()
	weak.wish(2, 0)
	weak.spoil = func(in *control.Input) { in.State.Position[1] = 0.25 } // jammed
	weak.tick()
	if weak.out.TorqueClamped != 2 {
		t.Errorf("torque-clamped joints: %b", weak.out.TorqueClamped)
	}
	weak.expectTargets(0.5, 0.5)
	weak.ticks(99)
	weak.expect(control.ModeDamping, control.FaultTorqueLimit)
}

func TestAWarningLevelSitsDown(t *testing.T) {
	for code, spoil := range map[control.FaultCode]func(*control.Input){
		control.FaultHotMotor:   func(in *control.Input) { in.State.Temperature[1] = 72 },
		control.FaultLowBattery: func(in *control.Input) { in.State.Voltage = 19 },
	} {
		r := newRig(t).walk()
		r.spoil = spoil
		r.until(control.ModeSittingDown)
		if r.out.Warning.Code != code || r.out.Rules&control.RuleSitDown == 0 {
			t.Errorf("sat down with warning %v", r.out.Warning.Code)
		}
		r.until(control.ModePassive)
		if r.ask(control.RequestStand).Warning.Code != code {
			t.Errorf("%v does not keep the robot down", code)
		}
	}
}

func TestCommandsAreLimited(t *testing.T) {
	r := newRig(t, func(c *control.Config) { c.Limits.MaxSpeed = 0.5 }).walk()
	r.in.Velocity, r.in.Extra[0] = [3]float32{9, 0, -9}, 7
	out := r.tick()
	const bothLimits = control.RuleVelocityClamp | control.RuleVelocitySlew
	if !slices.Equal(out.Commands, []float32{0.04, 0, -0.08, 2}) || out.Rules != bothLimits {
		t.Errorf("after one tick the commands are %g, by rules %v", out.Commands, out.Rules.Names())
	}
	if got := r.ticks(50).Velocity; got != [3]float32{0.5, 0, -1} {
		t.Errorf("settled at %g", got)
	}
	r.in.Velocity = [3]float32{1, 1, 0}
	if v := r.ticks(50).Velocity; math.Hypot(float64(v[0]), float64(v[1])) > 0.5001 {
		t.Errorf("the diagonal %g is over the speed cap", v)
	}
	r.in.Velocity, r.in.Extra[0] = [3]float32{nan, nan, nan}, nan
	if got := r.ticks(50).Commands; !slices.Equal(got, []float32{0, 0, 0, 1}) {
		t.Errorf("NaN commands became %g", got)
	}
}

func TestWalkingWaitsForExternalTerms(t *testing.T) {
	r := newRig(t).stand()
	r.in.External[0].Age = -1
	out := r.ask(control.RequestWalk)
	if out.Mode != control.ModeStand || out.Warning.Code != control.FaultExternalStale {
		t.Errorf("in %v with warning %v", out.Mode, out.Warning.Code)
	}
}
