package control_test

import (
	"math"
	"testing"

	"github.com/trotrt/trot/control"
)

// slowJoints rates the hip for 0.25 rad/s and the knee for 0.1, which no other rule minds twice over.
func slowJoints(c *control.Config) {
	c.Robot.Joints[0].MaxVelocity, c.Robot.Joints[1].MaxVelocity = 0.25, 0.1
}

func TestAJointOverItsSpeedLimitIsCountedAndNamedOnce(t *testing.T) {
	r := newRig(t, slowJoints).stand()
	r.in.State.Velocity[0], r.in.State.Velocity[1] = 0.3, -0.19
	r.expectMessage(r.tick().Warning, "knee moved at 0.2 rad/s; its limit is 0.1")
	r.in.State.Velocity[0], r.in.State.Velocity[1] = 0.49, 0.11
	for range 100 {
		if out := r.tick(); out.Rules != control.RuleOverspeed || out.Warning.Code != control.FaultNone {
			t.Fatalf("rules %v, and the warning %v", out.Rules.Names(), out.Warning.Code)
		}
	}
	r.in.State.Velocity[0] = 0.51
	r.expectAfter(10, control.ModeSittingDown, control.FaultOverspeed)
	r.expectMessage(r.out.Warning, "hip")

	r = newRig(t, slowJoints, firstEdition).stand()
	r.in.State.Velocity[0] = 1
	if r.ticks(50).Rules != 0 {
		t.Error("the first edition minds a joint's speed")
	}
}

func TestOverspeedIsForgottenAfterASecondWithItsMissedTicks(t *testing.T) {
	fast := func(in *control.Input) { in.State.Velocity[0] = 0.6 }
	r := newRig(t, slowJoints).stand()
	r.spoiled(9, fast)
	r.ticks(25)
	r.skip(24)
	r.spoiled(9, fast)
	r.expect(control.ModeStand, control.FaultNone)
}

// kneeling bends the knees of the three legs that the policy leaves straight, which lowers the belly by 0.02 m.
func kneeling(in *control.Input) {
	in.State.Position[3], in.State.Position[5], in.State.Position[7] = 0.45, 0.45, 0.45
}

func TestABellyAsLowAsTheFeet(t *testing.T) {
	r := newRig(t, legged, func(c *control.Config) { c.Limits.MinClearance = 0.34 }).stand()
	r.spoiled(50, kneeling) // standing up begins like that
	r.ask(control.RequestWalk)
	r.spoiled(100, scattered(2, kneeling))
	r.expect(control.ModePolicy, control.FaultNone)
	r.tick()
	for range 2 {
		r.spoil = kneeling
		r.expectAfter(15, control.ModeDamping, control.FaultCollapsed)
		r.spoil = nil
		r.again().until(control.ModeStand)
		r.ask(control.RequestWalk)
	}
}

// trotting swings every knee and the policy's target by 0.4 rad, but the first knee by only a share of that.
func trotting(share float32) func(*control.Input) {
	return func(in *control.Input) {
		swing := float32(0.2 * math.Sin(4*math.Pi*in.Time.Seconds()))
		in.External[0].Values[0] = swing / 0.25
		in.State.Position[1] = 0.25 + share*swing
		in.State.Position[3], in.State.Position[5], in.State.Position[7] = swing, swing, swing
	}
}

func TestAKneeThatStaysPut(t *testing.T) {
	r := newRig(t, legged).stand()
	r.spoil = trotting(1)
	r.ask(control.RequestWalk)
	r.ticks(160)
	r.ask(control.RequestStand)
	r.until(control.ModeStand)

	// A jam may be a lazy leg, so the robot only sits down.
	r.spoil = trotting(0.05)
	r.ask(control.RequestWalk)
	r.expectAfter(174, control.ModeSittingDown, control.FaultJointStuck)
	r.expectMessage(r.out.Warning, "knee moved by 0.020 rad")

	// A stiff leg may be a pivot, unless the robot mostly goes forward or back.
	for velocity, mode := range map[[3]float32]control.Mode{
		{0, 0.2, 0}: control.ModePolicy, {0.1, 0, -0.5}: control.ModePolicy, {-0.3, -0.2, 0.5}: control.ModePolicy,
		{0.4, 0.2, 0.5}: control.ModeSittingDown, {-0.4, -0.2, -0.5}: control.ModeSittingDown,
	} {
		r = newRig(t, legged).stand()
		r.spoil, r.in.Velocity = trotting(0.05), velocity
		r.ask(control.RequestWalk)
		r.ticks(180)
		r.expect(mode, control.FaultNone)
	}

	r = newRig(t, legged).stand()
	r.spoil = trotting(0)
	r.ask(control.RequestWalk)
	r.expectAfter(99, control.ModeDamping, control.FaultJointStuck)
}
