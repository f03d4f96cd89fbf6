package control_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

// In these tests the knee, which is joint 1, follows a speed or a torque, and the hip follows an angle.
const hip, knee = 0, 1

// kneeBy makes the knee's target twice its action, in a policy whose kd for it is 0.5.
func kneeBy(t testing.TB, kind policy.Control) func(*control.Config) {
	return running(t, func(s *policy.Spec) {
		s.Kp[0], s.Action.Scale = 0, []float32{2, 0.25}
		s.Action.Control = []policy.Control{kind, policy.PositionControl}
	})
}

func kneeIsAWheel(c *control.Config) {
	j := &c.Robot.Joints[knee]
	j.Min, j.Max, j.Unbounded = -hal.NoLimit, hal.NoLimit, true
}

// order is one joint's part of a command.
type order struct{ position, speed, kp, kd, torque float32 }

func (r *rig) expectKnee(when string, want order) {
	r.Helper()
	c := &r.out.Command
	got := order{c.Position[knee], c.Velocity[knee], c.Kp[knee], c.Kd[knee], c.Torque[knee]}
	if !near(got.position, want.position) || !near(got.speed, want.speed) || !near(got.kp, want.kp) ||
		!near(got.kd, want.kd) || !near(got.torque, want.torque) {
		r.Fatalf("%s: the knee has %+v, want %+v", when, got, want)
	}
}

func (r *rig) expectTarget(when string, target float32, speeds, torques uint32) {
	r.Helper()
	if out := &r.out; !near(out.Target[knee], target) || out.SpeedTargets != speeds || out.TorqueTargets != torques {
		r.Fatalf("%s: the target is %g, with speeds %b and torques %b", when, out.Target[knee], out.SpeedTargets,
			out.TorqueTargets)
	}
}

// kneeAt keeps the knee at an angle, whatever it is told.
func kneeAt(angle float32) func(*control.Input) {
	return func(in *control.Input) { in.State.Position[knee] = angle }
}

func TestAWheelIsBrakedWheneverNoActionDrivesIt(t *testing.T) {
	for kind, driven := range map[policy.Control]order{
		policy.SpeedControl: {speed: 10, kd: 0.5}, policy.TorqueControl: {torque: 10, kd: 0.5},
	} {
		braked := order{kd: 3}
		r := newRig(t, kneeIsAWheel, kneeBy(t, kind))
		r.spoil = kneeAt(5000)
		r.wish(5, 1)
		r.tick()
		r.expectKnee("passive", order{})
		r.ask(control.RequestStand)
		for r.out.Mode != control.ModeStand {
			r.expectKnee("standing up", braked)
			r.expectTarget("standing up", 0, 1<<knee, 0)
			r.tick()
		}
		r.ask(control.RequestWalk)
		r.ticks(4)
		r.expectKnee("a fifth faded in", order{speed: driven.speed / 5, kd: 2.5, torque: driven.torque / 5})
		r.ticks(20)
		r.expectKnee("driving", driven)

		r.wish(poison, 1)
		r.tick()
		r.expectKnee("after a bad action", braked)
		r.expectTarget("after a bad action", 0, 1<<knee, 0)
		if c := &r.out.Command; c.Position[hip] != 0.75 || c.Kp[hip] != 30 {
			t.Errorf("the hip holds %g at kp %g", c.Position[hip], c.Kp[hip])
		}
		r.wish(5, 1)
		r.tick()
		r.expectKnee("after a good one", driven)
		r.spoiled(1, silence)
		r.expectKnee("with no state", braked)
		r.tick()
		r.expectKnee("with a state again", driven)

		r.ask(control.RequestSit)
		for r.out.Inferred {
			r.tick()
		}
		for r.out.Mode != control.ModePassive {
			r.expectKnee("sitting down", braked)
			r.tick()
		}
		r.walk().ask(control.RequestStop)
		r.expectKnee("stopped", order{kd: 2})
	}
}

func TestALegThatFollowsASpeedOrATorque(t *testing.T) {
	for kind, driven := range map[policy.Control]order{
		policy.SpeedControl:  {position: 0.1, speed: 4, kd: 0.5},
		policy.TorqueControl: {position: 0.1, torque: 4, kd: 0.5},
	} {
		r := newRig(t, kneeBy(t, kind)).stand()
		r.expectKnee("standing", order{position: 0.25, kp: 60, kd: 3})
		r.spoil = kneeAt(0.1)
		r.wish(poison, 0)
		r.ask(control.RequestWalk)
		r.expectKnee("with a bad first action", order{position: 0.25, kp: 60, kd: 3})
		r.wish(2, 0)
		r.ticks(5)
		r.expectKnee("a fifth faded in", order{0.25, driven.speed / 5, 48, 2.5, driven.torque / 5})
		r.ticks(20)
		r.expectKnee("faded in", driven)
		if kind == policy.SpeedControl {
			r.expectTarget("faded in", 4, 1<<knee, 0)
		} else {
			r.expectTarget("faded in", 4, 0, 1<<knee)
		}

		r.wish(poison, 0)
		r.tick()
		r.spoiled(1, kneeAt(0.05))
		r.expectKnee("sagging after bad actions", order{position: 0.1, kp: 60, kd: 3})
		r.expectTarget("after bad actions", 0.1, 0, 0)
		r.wish(2, 0)
		r.tick()
		r.expectKnee("after a good one", driven)
		r.spoiled(1, silence)
		r.expectKnee("with no state", order{position: 0.1, kp: 60, kd: 3})

		// The stand's kd would brake with 105 N·m, which is over the limit.
		r.spoiled(1, func(in *control.Input) { in.State.Position[knee], in.State.Velocity[knee] = 0.3, 35 })
		r.spoiled(1, silence)
		r.expectKnee("with no state, at speed", order{position: 0.3, kp: 60 / 1.05, kd: 3 / 1.05})

		r.spoiled(1, kneeAt(0.6))
		r.spoiled(1, kneeAt(0.97))
		if r.out.RangeClamped != 1<<knee {
			t.Errorf("at the end stop the clamped joints are %b", r.out.RangeClamped)
		}
		r.expectKnee("at the end stop", order{position: 0.97, kd: 0.5})
	}
}

func TestWithNoTorqueSensorTheEstimateTakesASpeedsTorque(t *testing.T) {
	r := newRig(t, legged, kneeBy(t, policy.SpeedControl))
	r.wish(-4, 0)
	r.spoil = kneeAt(0.5)
	r.walk()
	st := &r.in.State
	st.Has = 0
	r.tick()
	got := r.c.FootForce(0)
	st.Has, st.Torque[knee] = hal.HasTorque, 0.5*-8
	r.tick()
	if got == 0 || !near(got/r.c.FootForce(0), 1) {
		t.Errorf("the foot presses with %g N, and by a sensor with %g", got, r.c.FootForce(0))
	}
}

func TestAHeldJointIsNotSentPastItsRange(t *testing.T) {
	r := newRig(t, kneeBy(t, policy.TorqueControl)).walk()
	for _, angle := range []float32{0.6, 0.9, 1.1} {
		r.spoiled(1, kneeAt(angle))
	}
	r.expectKnee("past the stop", order{position: 1, kd: 0.5})
}

func TestARelativeActionHoldsItsLastAngle(t *testing.T) {
	r := newRig(t, running(t, func(s *policy.Spec) {
		s.Action.Control = []policy.Control{policy.RelativeControl, policy.PositionControl}
	})).walk()
	r.wish(1, 0)
	r.spoiled(1, kneeAt(0.1))
	r.expectKnee("stepping", order{position: 0.35, kp: 20, kd: 0.5})
	r.wish(poison, 0)
	r.ticks(2)
	r.expectKnee("holding", order{position: 0.35, kp: 20, kd: 0.5})
}

func TestAWheelTakesNoAngle(t *testing.T) {
	cfg := control.Config{Robot: twoJoints(), Limits: control.DefaultLimits()}
	kneeIsAWheel(&cfg)
	running(t, unchanged)(&cfg)
	if _, err := control.New(cfg); err == nil || !strings.Contains(err.Error(), "knee turns without end") {
		t.Errorf("got %v", err)
	}

	// One that the policy only observes stays braked.
	r := newRig(t, kneeIsAWheel, running(t, func(s *policy.Spec) {
		s.Action.From, s.Action.Joints = "net.y[1:2]", []string{"hip"}
	}))
	r.wish(5, 1)
	r.walk().expectKnee("walking", order{kd: 3})
	r.expectTargets(0.75, 0)
}

func TestEveryKindIsSafeOnAnyBitsAndSurvivesASnapshot(t *testing.T) {
	for seed := range 4 * seeds(25) {
		kind := []policy.Control{policy.SpeedControl, policy.TorqueControl}[seed%2]
		var joint hal.Joint
		edits := []func(*control.Config){kneeBy(t, kind), kneeIsAWheel}[:1+seed/2%2]
		edits = append(edits, func(c *control.Config) { joint = c.Robot.Joints[knee] })
		r, twin := newRig(t, edits...).walk(), newRig(t, edits...)
		spoil := chaos(rand.New(rand.NewPCG(seed, 2)), 0.02)
		r.spoil = func(in *control.Input) {
			spoil(in)
			in.External[0].Values[0] += 3
			twin.ask(control.RequestStop)
			if err := twin.c.RestoreState(r.c.AppendState(nil)); err != nil {
				t.Fatal(err)
			}
			twin.c.Step(in, &twin.out)
		}
		for range 100 {
			c := &r.tick().Command
			driven := c.Velocity[knee] != 0 || c.Torque[knee] != 0
			fresh := r.out.Inferred && r.out.Rules&control.RuleBadAction == 0
			if !c.Finite(2) || driven && !fresh || joint.Unbounded && c.Kp[knee] != 0 ||
				max(c.Velocity[knee], -c.Velocity[knee]) > 30 || max(c.Torque[knee], -c.Torque[knee]) > 100 {
				t.Fatalf("seed %d: %+v", seed, r.out)
			}
			if *c != twin.out.Command || !bytes.Equal(r.c.AppendState(nil), twin.c.AppendState(nil)) {
				t.Fatalf("seed %d: a tick differs after a restore", seed)
			}
		}
	}
}

func TestNoKindAllocates(t *testing.T) {
	for _, r := range []*rig{
		newRig(t, kneeIsAWheel, kneeBy(t, policy.SpeedControl)), newRig(t, legged, kneeBy(t, policy.TorqueControl)),
	} {
		r.walk()
		allocations := testing.AllocsPerRun(5, func() {
			r.wish(1, 0)
			r.ticks(30)
			r.spoiled(1, silence)
			r.wish(200, 0)
			r.tick()
		})
		r.expect(control.ModePolicy, control.FaultNone)
		if allocations != 0 {
			t.Errorf("%g allocations", allocations)
		}
	}
}
