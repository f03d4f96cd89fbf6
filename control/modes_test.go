package control_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

func TestARoundTrip(t *testing.T) {
	r := newRig(t)
	r.in.State.Position[0], r.in.State.Position[1] = 0.8, -1.1
	for _, early := range []control.Request{control.RequestNone, control.RequestWalk, control.RequestSit, control.RequestClear} {
		if out := r.ask(early); out.Mode != control.ModePassive || out.Command.Drive != hal.Limp || out.Command.Kp[0] != 0 {
			t.Fatalf("%v while passive gives %v", early, out.Mode)
		}
	}
	r.ask(control.RequestStand)
	r.expectTargets(0.8, -1) // from the measured pose, within the limits
	r.ticks(50)
	r.expectTargets(-0.5, -0.5)
	if r.ask(control.RequestWalk); r.until(control.ModeStand) > 105 || r.out.Command.Kp[0] != 60 {
		t.Errorf("standing took too long, or kp is %g", r.out.Command.Kp[0])
	}
	r.ticks(200)
	r.expect(control.ModeStand, control.FaultNone)
	r.expectTargets(0.5, 0.25)

	r.wish(1, -1)
	r.in.Velocity[0] = 1
	if out := r.ask(control.RequestWalk); out.Command.Kp[0] != 30 || out.Command.Kd[1] != 0.5 {
		t.Errorf("the policy's gains are %g and %g", out.Command.Kp[:2], out.Command.Kd[:2])
	}
	r.expectTargets(0.49, 0.26) // one 25th of the action
	if fedBack := r.tick().Observation[2]; fedBack != 0.04 {
		t.Errorf("the last action is %g, not the faded one", fedBack)
	}
	r.ticks(30)
	r.expectTargets(0.25, 0.5)

	still := 0
	for r.ask(control.RequestSit); r.out.Inferred; r.tick() {
		r.expect(control.ModeSittingDown, control.FaultNone)
		if r.out.Velocity[0] == 0 {
			still++
		}
	}
	if still < 25 {
		t.Errorf("the policy had %d ticks at zero command before sitting", still)
	}
	for last := r.out.Command.Position[0]; r.tick().Mode != control.ModePassive; last = r.out.Command.Position[0] {
		if jump := math.Abs(float64(r.out.Command.Position[0] - last)); jump > 0.02 {
			t.Fatalf("a ramp jumps by %g rad", jump)
		}
	}
	r.expectTargets(-0.5, -0.5)
}

func TestThePolicyIsResetOnEachEntry(t *testing.T) {
	r := newRig(t).stand()
	r.wish(1, 2)
	first := slices.Clone(r.ask(control.RequestWalk).Observation)
	r.ticks(7)
	r.ask(control.RequestStand)
	r.until(control.ModeStand)
	if again := r.ask(control.RequestWalk).Observation; !slices.Equal(first, again) {
		t.Errorf("first %g, then %g", first, again)
	}
}

func TestSwitchingLeadsThroughStand(t *testing.T) {
	other := echoSpec()
	other.DefaultPose, other.Kp = []float32{-0.25, 0}, []float32{7, 8}
	r := newRig(t, func(c *control.Config) { c.Policies = append(c.Policies, build(t, other)) }).walk()
	r.in.Policy = 1
	if out := r.tick(); out.Policy != 0 || !out.Inferred {
		t.Fatal("the walking policy was dropped at once")
	}
	r.until(control.ModeStand)
	r.ticks(100)
	r.expect(control.ModeStand, control.FaultNone)
	r.expectTargets(0, -0.25)
	if out := r.ask(control.RequestWalk); out.Policy != 1 || out.Command.Kp[0] != 8 {
		t.Errorf("policy %d walks, with kp %g", out.Policy, out.Command.Kp[0])
	}
}

func TestAFaultLatchesUntilCleared(t *testing.T) {
	r := newRig(t).walk()
	r.ask(control.RequestStop)
	for _, request := range []control.Request{control.RequestNone, control.RequestStand, control.RequestWalk, control.RequestSit} {
		cmd := r.ask(request).Command
		r.expect(control.ModeDamping, control.FaultStopped)
		if cmd.Drive != hal.Damp || cmd.Kp != [hal.MaxJoints]float32{} || cmd.Kd[0] != 2 || cmd.Kd[1] != 2 {
			t.Fatalf("damping is %+v", cmd)
		}
	}
	r.ask(control.RequestClear)
	r.expect(control.ModePassive, control.FaultNone)
	r.walk()
}

func TestArmingIsRefused(t *testing.T) {
	for want, spoil := range map[control.FaultCode]func(*control.Input){
		control.FaultOutOfRange:       func(in *control.Input) { in.State.Position[1] = 1.3 },
		control.FaultTilt:             func(in *control.Input) { in.State.Quaternion = [4]float32{0.95, 0.31} },
		control.FaultEmergencyStop:    func(in *control.Input) { in.State.Faults = hal.FaultEmergencyStop },
		control.FaultMotor:            func(in *control.Input) { in.State.Motor[0] = hal.MotorSilent },
		control.FaultHotMotor:         func(in *control.Input) { in.State.Temperature[0] = 71 },
		control.FaultStateMissing:     func(in *control.Input) { in.Link = control.LinkTimeout },
		control.FaultStateImplausible: func(in *control.Input) { in.State.Quaternion[0] = 0 },
		control.FaultNone:             func(in *control.Input) { in.State.Position[1], in.State.Faults = 1.12, hal.FaultWatchdog },
	} {
		r := newRig(t)
		r.spoil = spoil
		if out := r.ask(control.RequestStand); out.Warning.Code != want || (out.Mode == control.ModePassive) == (want == control.FaultNone) {
			t.Errorf("want %v, got %v in %v", want, out.Warning.Code, out.Mode)
		}
	}
}

func TestAPolicyThatDoesNotFitIsRefused(t *testing.T) {
	observe := func(kind policy.Kind, of ...string) func(*policy.Spec) {
		return func(s *policy.Spec) { s.Observations[1].Terms[0] = policy.Term{Kind: kind, Of: of} }
	}
	for want, edit := range map[string]func(*policy.Spec){
		`no joint "kne"; did you mean "knee"`: func(s *policy.Spec) { s.Joints[0] = "kne" },
		"puts hip at 1.5 rad":                 func(s *policy.Spec) { s.DefaultPose[1] = 1.5 },
		"need one rate":                       func(s *policy.Spec) { s.RateHz = 100 },
		"observes linear_velocity":            observe(policy.LinearVelocity),
		"observes acceleration":               observe(policy.Acceleration),
		"observes foot_contact":               observe(policy.FootContact, "toe"),
	} {
		spec := echoSpec()
		edit(&spec)
		_, err := control.New(control.Config{Robot: twoJoints(), Limits: control.DefaultLimits(), Policies: []*policy.Policy{build(t, echoSpec()), build(t, spec)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := control.New(control.Config{Robot: twoJoints(), Policies: []*policy.Policy{build(t, echoSpec())}}); err == nil {
		t.Error("zero limits were accepted")
	}
}
