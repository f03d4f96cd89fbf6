package control_test

import (
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

func beyondRange(s *policy.Spec) { s.Action.TorqueBeyondRange = true }

// pushing walks with the hip's target 0.25 rad past its stop, while a load holds that joint at an angle.
func pushing(t *testing.T, angle float32, edits ...func(*control.Config)) *rig {
	r := newRig(t, edits...).walk()
	r.wish(0, 3)
	r.spoil = func(in *control.Input) { in.State.Position[0] = angle }
	r.ticks(5)
	r.expect(control.ModePolicy, control.FaultNone)
	return r
}

func TestATargetPastTheRangeTravelsAsTorque(t *testing.T) {
	r := pushing(t, 0.5, running(t, beyondRange))
	if out := r.out; out.Command.Position[0] != 1 || out.Command.Torque[0] != 30*0.25 || out.Rules != 0 {
		t.Errorf("sent to %g with %g N·m, by rules %v", out.Command.Position[0], out.Command.Torque[0],
			out.Rules.Names())
	}
	if got := r.spoiled(1, silence).Command.Torque[0]; got != 0 {
		t.Errorf("%g N·m are held with no state", got)
	}
	r.tick()
	if got := r.ask(control.RequestStop).Command.Torque[0]; got != 0 {
		t.Errorf("%g N·m in damping", got)
	}

	for name, edits := range map[string][]func(*control.Config){
		"a policy that does not ask for it": nil,
		"the first edition":                 {running(t, beyondRange), firstEdition},
	} {
		if out := pushing(t, 0.5, edits...).out; out.Command.Torque[0] != 0 || out.RangeClamped != 1 {
			t.Errorf("%s: %g N·m, with joints %b clamped", name, out.Command.Torque[0], out.RangeClamped)
		}
	}
}

func TestAJointAtItsEndStopGetsWhatAClampGives(t *testing.T) {
	for _, angle := range []float32{0.96, 0.99, 1} {
		r := pushing(t, angle, running(t, beyondRange))
		clamped, first := pushing(t, angle), pushing(t, angle, firstEdition)
		if r.out.Command != clamped.out.Command || r.out.Command != first.out.Command || r.out.RangeClamped != 1 {
			t.Errorf("at %g rad the command is %+v", angle, r.out.Command)
		}
		// One reading that puts it clear of the stop is not enough.
		got := r.spoiled(1, func(in *control.Input) { in.State.Position[0] = 0.7 })
		if got.Command != clamped.out.Command || !got.Inferred {
			t.Errorf("after %g rad a wrong reading gives %+v", angle, got.Command)
		}
	}
}

func TestOnlyThePolicyMayReachPastTheRange(t *testing.T) {
	r := newRig(t, running(t, beyondRange, func(s *policy.Spec) { beyondRange(s); s.DefaultPose[0] = 1.005 }))
	r.in.Policy = 1
	r.stand().spoiled(3, func(in *control.Input) { in.State.Position[1] = 0.7 })
	if out := r.out; out.Command.Torque[1] != 0 || out.RangeClamped != 2 {
		t.Errorf("standing: %g N·m, with joints %b clamped", out.Command.Torque[1], out.RangeClamped)
	}
}

func TestAWrongReadingThatPassesGivesNoKick(t *testing.T) {
	weak := func(c *control.Config) { c.Robot.Joints[1].MaxTorque = 12 }
	wrong := func(in *control.Input) { in.State.Position[1] += 0.4 }
	out := newRig(t, weak).stand().spoiled(1, wrong)
	if cmd := out.Command; cmd.Position[1] != 0.25 || !near(cmd.Kp[1], 30) || out.Rules != control.RuleTorque {
		t.Errorf("sent to %g with kp %g, by rules %v", cmd.Position[1], cmd.Kp[1], out.Rules.Names())
	}
	// Its logs must replay, kick and all.
	cmd := newRig(t, weak, firstEdition).stand().spoiled(1, wrong).Command
	if !near(cmd.Position[1], 0.45) || cmd.Kp[1] != 60 {
		t.Errorf("the first edition sends it to %g with kp %g", cmd.Position[1], cmd.Kp[1])
	}
}

func TestTimeAtTheTorqueLimitOutlastsABreak(t *testing.T) {
	for edition, want := range []control.Mode{control.ModeStand, control.ModeDamping} {
		r := newRig(t, func(c *control.Config) { c.Limits.Edition = edition }).stand()
		r.in.State.Torque[0] = 99
		r.spoil = scattered(10, func(in *control.Input) { in.State.Torque[0] = 97 })
		if got := r.ticks(int(3 * time.Second / period)).Mode; got != want {
			t.Errorf("edition %d is in %v", edition, got)
		}
	}
}

func TestAnUndrivenRobotIsSentWhereItLies(t *testing.T) {
	r := newRig(t)
	r.in.State.Position[0], r.in.State.Position[1] = 0.3, -1.2
	r.tick()
	r.expectTargets(0.3, -1)

	r.in.Velocity[0] = 1
	r.walk()
	if out := r.ask(control.RequestStop); out.Velocity != [3]float32{} || out.Command.Drive != hal.Damp {
		t.Errorf("damping with a velocity of %g", out.Velocity)
	}
}
