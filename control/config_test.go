package control_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
)

func TestAPolicyThatDoesNotFitIsRefused(t *testing.T) {
	observe := func(kind policy.Kind, of ...string) func(*policy.Spec) {
		return func(s *policy.Spec) { s.Observations[1].Terms[0] = policy.Term{Kind: kind, Of: of} }
	}
	for want, edit := range map[string]func(*policy.Spec){
		`no joint "kne"; did you mean "knee"`: func(s *policy.Spec) { s.Joints[0] = "kne" },
		"puts hip at 1.5 rad":                 func(s *policy.Spec) { s.DefaultPose[1] = 1.5 },
		"puts hip at -1.02 rad":               func(s *policy.Spec) { s.DefaultPose[1] = -1.02 },
		"has 3 values here and 2": func(s *policy.Spec) {
			s.Observations[0].Terms[0].External.Size, s.Networks[0].Inputs["x"][0] = 3, "wish[0:2]"
		},
		"need one rate":            func(s *policy.Spec) { s.RateHz = 100 },
		"observes linear_velocity": observe(policy.LinearVelocity),
		"observes acceleration":    observe(policy.Acceleration),
		"observes foot_contact":    observe(policy.FootContact, "toe"),
	} {
		spec := echoSpec()
		edit(&spec)
		policies := []*policy.Policy{build(t, echoSpec()), build(t, spec)}
		_, err := control.New(control.Config{Robot: twoJoints(), Limits: control.DefaultLimits(), Policies: policies})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := control.New(control.Config{Robot: twoJoints(), Policies: []*policy.Policy{build(t, echoSpec())}})
	if err == nil {
		t.Error("zero limits were accepted")
	}
}

func TestWhatNewAccepts(t *testing.T) {
	echo := build(t, echoSpec())
	policies := func(n int) func(*control.Config) {
		return func(c *control.Config) { c.Policies = slices.Repeat([]*policy.Policy{echo}, n) }
	}
	for i, c := range []struct {
		edit    func(*control.Config)
		refusal string
	}{
		{policies(0), "there are 0 policies"},
		{policies(16), ""},
		{policies(17), "there are 17 policies"},
		{func(c *control.Config) { c.Policies[0] = nil }, "policy 0 is nil"},
		{running(t, func(s *policy.Spec) { s.DefaultPose = []float32{1.005, -1.005} }), ""},
		{running(t, touching("foot2")), ""},
		{running(t, touching("toe")), `no foot "toe"`},
	} {
		cfg := control.Config{Robot: twoJoints(), Limits: control.DefaultLimits(), Policies: []*policy.Policy{echo}}
		legged(&cfg)
		c.edit(&cfg)
		_, err := control.New(cfg)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("case %d: got %v, want %q", i, err, c.refusal)
		}
	}
}

// touching observes whether the feet press with over 10 N.
func touching(feet ...string) func(*policy.Spec) {
	return func(s *policy.Spec) {
		s.Observations[1].Terms = []policy.Term{{Kind: policy.FootContact, Of: feet, Threshold: 10}}
	}
}

func TestPoliciesShareTheirInputsByName(t *testing.T) {
	r := newRig(t, running(t, unchanged, func(s *policy.Spec) {
		s.Commands = append([]policy.Command{{Name: "lean", Range: policy.Range{-1, 1}}}, s.Commands...)
	}))
	if extras := r.c.Extras(); !slices.Equal(extras, []string{"height", "lean"}) || len(r.c.Externals()) != 1 {
		t.Fatalf("the extras are %q, and the external terms %v", extras, r.c.Externals())
	}
	if in := r.c.NewInput(); !math.IsNaN(float64(in.Extra[1])) || in.External[0].Age >= 0 {
		t.Errorf("a new input has %v and %v set", in.Extra, in.External)
	}
	r.in.Policy, r.in.Extra = 1, []float32{1.5, -0.5}
	if got := r.walk().out.Commands; !slices.Equal(got, []float32{-0.5, 0, 0, 0, 1.5}) {
		t.Errorf("the commands are %g", got)
	}
	r.in.Extra = r.in.Extra[:0]
	if got := r.tick().Commands; !slices.Equal(got, []float32{0, 0, 0, 0, 1}) {
		t.Errorf("with no extras given the commands are %g", got)
	}
}

func TestTheVelocityRangeHoldsZeroAndKeepsToTheSpeedLimit(t *testing.T) {
	for _, c := range [][2][3]policy.Range{
		{{{-3, 3}, {-2, 2}, {-4, 4}}, {{-1, 1}, {-1, 1}, {-4, 4}}},
		{{{0.25, 0.5}, {-0.5, -0.25}, {0, 0}}, {{0, 0.5}, {-0.5, 0}, {0, 0}}},
	} {
		r := newRig(t, running(t, func(s *policy.Spec) {
			for i, trained := range c[0] {
				s.Commands[i].Range = trained
			}
		}))
		if got := r.c.VelocityRange(0); got != c[1] {
			t.Errorf("trained on %v, the range is %v", c[0], got)
		}
	}
}

func TestAJointThatThePolicyDoesNotKnowStandsStill(t *testing.T) {
	cmd := newRig(t, legged, func(c *control.Config) { c.Robot.Joints[7].Stand = 0.125 }).walk().out.Command
	if cmd.Position[7] != 0.125 || cmd.Kp[7] != 60 || cmd.Kd[7] != 3 {
		t.Errorf("it is sent to %g with gains %g and %g", cmd.Position[7], cmd.Kp[7], cmd.Kd[7])
	}
}

func TestEveryLimitIsValidated(t *testing.T) {
	for field := range reflect.TypeFor[control.Limits]().Fields() {
		key := strings.Replace(field.Tag.Get("json"), "_ns", "_s", 1)
		for _, wrong := range []float64{-1e12, 1e12, math.NaN()} {
			limits := control.DefaultLimits()
			limits.BatteryWarn = 20
			v := reflect.ValueOf(&limits).Elem().FieldByIndex(field.Index)
			switch {
			case v.CanFloat():
				v.SetFloat(wrong)
			case math.IsNaN(wrong):
				continue
			default:
				v.SetInt(int64(wrong))
			}
			if err := limits.Validate(); err == nil || !strings.Contains(err.Error(), key) {
				t.Errorf("%s of %g: %v", key, wrong, err)
			}
		}
	}
}

func TestTheFirstEditionNeedsNoLaterLimit(t *testing.T) {
	limits := control.DefaultLimits()
	limits.Edition, limits.MaxBadShare = 0, 0
	if err := limits.Validate(); err != nil {
		t.Error(err)
	}
}

func TestAClearanceMayBeNegative(t *testing.T) {
	limits := control.DefaultLimits()
	limits.MinClearance = -1 // which turns the rule off
	if err := limits.Validate(); err != nil {
		t.Error(err)
	}
}

func TestABatteryLimitNeedsAWarningLevel(t *testing.T) {
	limits := control.DefaultLimits()
	limits.BatteryLimit = 20
	if err := limits.Validate(); err == nil || !strings.Contains(err.Error(), "needs a battery_warn_v") {
		t.Errorf("got %v", err)
	}
	limits.BatteryWarn = 20
	if err := limits.Validate(); err != nil {
		t.Error(err)
	}
}
