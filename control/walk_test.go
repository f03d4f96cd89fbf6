package control_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/onnxtest"
)

func TestWhatThePolicyObserves(t *testing.T) {
	terms := observing(policy.JointPosition, policy.JointVelocity, policy.Quaternion, policy.AngularVelocity,
		policy.Acceleration, policy.LinearVelocity)
	r := newRig(t, reporting(hal.HasAcceleration|hal.HasLinearVelocity), running(t, terms)).walk()
	st := &r.in.State
	st.Position[0], st.Position[1], st.Velocity[0], st.Velocity[1] = 0.75, 0.375, 1, 2
	st.Quaternion, st.Gyro = [4]float32{0, 0, 0, 1.0625}, [3]float32{0, 0, 3}
	st.Acceleration, st.LinearVelocity = [3]float32{0, 0, 4}, [3]float32{5, 6, 7}
	want := []float32{0.125, 0.25, 2, 1, 0, 0, 0, 1, 0, 0, 3, 0, 0, 4, 5, 6, 7}
	if got := r.tick().Observation[2:]; !slices.Equal(got, want) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestFootContactIsMeasuredOrElseEstimated(t *testing.T) {
	for signals, want := range map[hal.Signals][]float32{hal.HasFootForce: {1, 0}, hal.HasTorque: {0, 1}} {
		r := newRig(t, legged, reporting(signals), running(t, touching("foot2", "foot"))).walk()
		r.in.State.FootForce[1], r.in.State.Torque[0], r.in.State.Torque[1] = 50, -12, -7
		if got := r.tick().Observation[2:]; !slices.Equal(got, want) {
			t.Errorf("with %v: got %g", signals, got)
		}
	}
}

func TestThePhaseKeepsTimeThroughMissedTicks(t *testing.T) {
	steady, r := newRig(t).walk(), newRig(t).walk()
	if got, want := r.skip(3).Observation, steady.ticks(4).Observation; !slices.Equal(got, want) {
		t.Errorf("observed %g, want %g", got, want)
	}
}

func TestEveryWalkFadesInAndSpeedsUpFromRest(t *testing.T) {
	for name, leave := range map[string]func(*rig){
		"standing": func(r *rig) { r.ask(control.RequestStand) },
		"a stop":   func(r *rig) { r.again() },
	} {
		r := newRig(t)
		r.wish(1, 1)
		r.in.Velocity = [3]float32{0.5, 0, 0}
		first := *r.stand().ask(control.RequestWalk)
		r.ticks(50)

		leave(r)
		r.until(control.ModeStand)
		second := r.ask(control.RequestWalk)
		if second.Target != first.Target || second.Velocity != first.Velocity {
			t.Errorf("after %s, a walk begins with the targets %g at %g; the first began with %g at %g",
				name, second.Target[:2], second.Velocity, first.Target[:2], first.Velocity)
		}
	}
}

func spoilAction(in *control.Input) { in.SpoilAction = true }

func TestABadActionWarnsOnItsFirstTick(t *testing.T) {
	r := newRig(t).walk()
	r.wish(poison, 0)
	r.expectMessage(r.tick().Warning, "first at")
	r.expectMessage(r.out.Warning, "root")
	if got := r.tick().Warning.Code; got != control.FaultNone {
		t.Errorf("it warns again, of %v", got)
	}
}

func TestBadActionsAreForgottenAfterASecond(t *testing.T) {
	for name, pass := range map[string]func(*rig){
		"missed ticks": func(r *rig) { r.skip(6) },
		"bad states":   func(r *rig) { r.spoiled(3, silence); r.tick(); r.spoiled(3, silence) },
		"a new walk": func(r *rig) {
			r.spoiled(1, spoilAction)
			r.again().until(control.ModeStand)
			r.in.Request = control.RequestWalk
		},
	} {
		r := newRig(t).walk()
		r.spoiled(16, scattered(2, spoilAction))
		r.ticks(27)
		pass(r)
		r.spoiled(2, spoilAction)
		if r.spoiled(6, scattered(2, spoilAction)).Mode != control.ModePolicy {
			t.Errorf("%s: %s", name, r.out.Fault.Message())
		}
	}
}

func TestTheSpeedLimitKeepsTheDirection(t *testing.T) {
	r := newRig(t, func(c *control.Config) { c.Limits.MaxSpeed = 0.25 }).walk()
	r.in.Velocity = [3]float32{0.3, -0.4, 0}
	out := r.ticks(20)
	if !near(out.Velocity[0], 0.15) || !near(out.Velocity[1], -0.2) || out.Rules != control.RuleVelocityClamp {
		t.Errorf("settled at %g, by rules %v", out.Velocity, out.Rules.Names())
	}
}

func TestAnInputWithNoExternalTerms(t *testing.T) {
	for _, wrong := range [][]control.External{nil, {{Values: []float32{1}}}} {
		r := newRig(t)
		r.in.External = wrong
		if out := r.stand().ask(control.RequestWalk); out.Warning.Code != control.FaultExternalStale {
			t.Errorf("with %v the warning is %v", wrong, out.Warning.Code)
		}
	}
}

func TestAStandingRobotIsScoredAgainstTheNormaliser(t *testing.T) {
	spec := echoSpec()
	spec.Observations[0].Terms = []policy.Term{{Kind: policy.JointPosition}, {Kind: policy.LastAction}}
	spec.Networks[0].State = nil
	g := onnxtest.New()
	centred := g.Op("Sub", g.Input("x", 1, 4), g.Floats([]float32{0, 0.25, 0, 0}, 4))
	g.Output("y", g.Op("Tanh", g.Layers(g.Op("Div", centred, g.Floats([]float32{1, 0.0625, 1e-4, 1e-4}, 4)), 4, 2)))
	p, err := policy.New(spec, fstest.MapFS{"echo.onnx": {Data: g.Bytes()}})
	if err != nil {
		t.Fatal(err)
	}
	for sag, want := range map[float32]control.FaultCode{0.1: control.FaultNone, 0.2: control.FaultOutlier} {
		r := newRig(t, func(c *control.Config) { c.Policies[0] = p })
		r.spoil = func(in *control.Input) { in.State.Position[0] -= sag }
		if got := r.stand().out.Warning; got.Code != want {
			t.Errorf("sagging by %g rad: %s", sag, got.Message())
		}
		// What the policy did in an earlier walk is not held against it.
		r.ask(control.RequestWalk)
		r.ask(control.RequestStand)
		r.until(control.ModeStand)
		if r.out.Warning.Code != want {
			t.Errorf("after a walk, sagging by %g rad: %s", sag, r.out.Warning.Message())
		}
		// One that only passes through the pose on its way down is not.
		r.ask(control.RequestWalk)
		for r.ask(control.RequestSit); r.out.Mode != control.ModePassive; r.tick() {
			r.expect(control.ModeSittingDown, control.FaultNone)
			r.expectMessage(r.out.Warning, "no fault")
		}
	}
}

func TestABadActionDoesNotHideWhyTheRobotSitsDown(t *testing.T) {
	for edition, want := range []control.FaultCode{control.FaultNonFiniteAction, control.FaultHotMotor} {
		r := newRig(t, func(c *control.Config) { c.Limits.Edition = edition }).walk()
		r.in.State.Temperature[0] = 75
		r.ticks(9)
		if out := r.spoiled(1, spoilAction); out.Rules&control.RuleSitDown == 0 || out.Warning.Code != want {
			t.Errorf("edition %d warns of %v", edition, out.Warning.Code)
		}
	}
}
