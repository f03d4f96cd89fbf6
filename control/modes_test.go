package control_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

func TestARoundTrip(t *testing.T) {
	r := newRig(t)
	r.in.State.Position[0], r.in.State.Position[1] = 0.8, -1.1
	tooEarly := []control.Request{control.RequestNone, control.RequestWalk, control.RequestSit, control.RequestClear}
	for _, early := range tooEarly {
		out := r.ask(early)
		if out.Mode != control.ModePassive || out.Command.Drive != hal.Limp || out.Command.Kp[0] != 0 {
			t.Fatalf("%v while passive gives %v", early, out.Mode)
		}
	}
	r.ask(control.RequestStand)
	r.expectTargets(0.8, -1) // from the measured pose, within the limits
	r.ticks(50)
	r.expectTargets(-0.5, -0.5)
	r.ask(control.RequestWalk)
	if r.until(control.ModeStand) > 105 || r.out.Command.Kp[0] != 60 {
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
	r.skip(3) // which moves the phase on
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
	ignored := []control.Request{control.RequestNone, control.RequestStand, control.RequestWalk, control.RequestSit}
	for _, request := range ignored {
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
		control.FaultNone: func(in *control.Input) {
			in.State.Position[1] = 1.12
			in.State.Faults = hal.FaultWatchdog
		},
	} {
		r := newRig(t)
		r.spoil = spoil
		out := r.ask(control.RequestStand)
		if out.Warning.Code != want || (out.Mode == control.ModePassive) == (want == control.FaultNone) {
			t.Errorf("want %v, got %v in %v", want, out.Warning.Code, out.Mode)
		}
	}
}

func TestTheFirstFaultIsTheOneKept(t *testing.T) {
	r := newRig(t).stand()
	r.spoiled(4, silence)
	r.ask(control.RequestStop)
	r.expect(control.ModeDamping, control.FaultStateMissing)
}

func TestRequestsThatDoNotApplyAreIgnored(t *testing.T) {
	r := newRig(t).stand()
	for _, request := range []control.Request{control.RequestClear, control.RequestStand, 99} {
		r.ask(request)
		r.expect(control.ModeStand, control.FaultNone)
	}
	r.ask(control.RequestSit)
	for _, request := range []control.Request{control.RequestStand, control.RequestWalk, control.RequestClear} {
		r.ask(request)
		r.expect(control.ModeSittingDown, control.FaultNone)
	}
}

func TestRampsAreSmoothAndTakeTheirTime(t *testing.T) {
	r := newRig(t, func(c *control.Config) { c.Robot.Joints[1].MaxTorque = 15 })
	r.in.State.Position[1] = 1.2
	if out := r.ask(control.RequestStand); out.Target[1] != 1 || out.Mode != control.ModeStandingUp {
		t.Fatalf("%v begins with the knee's target at %g", out.Mode, out.Target[1])
	}
	// At a fifth of its time a ramp has gone 0.104 of its way.
	if got := r.ticks(10).Target[0]; !near(got, -0.5*0.104) {
		t.Errorf("folding, the hip is at %g", got)
	}
	r.expectAfter(142, control.ModeStand, control.FaultNone)

	// Sitting starts from where the joints are, and not from where they were sent.
	r.in.State.Position[0] = 0.3
	if got := r.ask(control.RequestSit).Target[0]; !near(got, 0.3) {
		t.Errorf("sitting begins at %g", got)
	}
	r.skip(10) // which only makes it take longer
	r.ticks(98)
	r.in.State.Position[1] += 0.4
	r.expectAfter(1, control.ModePassive, control.FaultNone)
	if r.out.Rules != 0 {
		t.Errorf("rules %v acted on a limp robot", r.out.Rules.Names())
	}
}

func TestSittingCanInterruptStandingUp(t *testing.T) {
	for _, ticks := range []int{10, 80} {
		r := newRig(t)
		r.ask(control.RequestStand)
		r.ticks(ticks)
		r.ask(control.RequestSit)
		r.expectAfter(100, control.ModePassive, control.FaultNone)
		r.stand()
	}
}

func TestLeavingThePolicySlowsDownFirst(t *testing.T) {
	r := newRig(t)
	r.in.Velocity[0] = 0.5
	r.walk().ask(control.RequestStand)
	// 13 ticks take the speed off, 25 let the gait die down, and 26 go back to the pose.
	r.expectAfter(64, control.ModeStand, control.FaultNone)
}

func TestSelectingAPolicy(t *testing.T) {
	two := running(t, unchanged, func(s *policy.Spec) { s.DefaultPose = []float32{0, 0} })
	r := newRig(t, two)
	for _, c := range [][2]int{{1, 1}, {2, 1}, {-1, 1}, {0, 0}} {
		r.in.Policy = c[0]
		if r.tick().Policy != c[1] {
			t.Errorf("asking for %d while passive gives %d", c[0], r.out.Policy)
		}
	}
	r.stand().in.Policy = 1
	if out := r.ask(control.RequestWalk); out.Inferred || out.Policy != 1 || !near(out.Target[0], 0.5*(1-0.004672)) {
		t.Errorf("changing while standing: policy %d in %v, with the hip at %g", out.Policy, out.Mode, out.Target[0])
	}
	r.expectAfter(25, control.ModeStand, control.FaultNone)

	// The change is made as the gait ends, so the robot goes straight to the new pose.
	r.ask(control.RequestWalk)
	r.in.Policy = 0
	r.until(control.ModeStandingUp)
	if r.out.Policy != 0 {
		t.Errorf("settling for policy %d", r.out.Policy)
	}

	// It may come with the request to stand.
	r = newRig(t, two)
	r.in.Policy = 1
	r.stand().expectTargets(0, 0)
}

func TestDampingOutlastsAnEarlyClear(t *testing.T) {
	r := newRig(t).stand()
	r.ask(control.RequestStop)
	r.ask(control.RequestClear)
	limpAfter := func() (n int) {
		for n = 1; n < 100 && r.tick().Command.Drive == hal.Damp; n++ {
			r.expect(control.ModePassive, control.FaultNone)
		}
		return n
	}
	for range 100 {
		r.in.State.Position[1] -= 0.01
		if cmd := r.tick().Command; cmd.Drive != hal.Damp || cmd.Kd[1] != 2 {
			t.Fatalf("sinking, the command is %+v", cmd)
		}
	}
	if r.spoiled(100, silence).Command.Drive != hal.Damp {
		t.Error("a robot that cannot be seen went limp")
	}
	if n := limpAfter(); n != 25 || r.out.Command.Kd[1] != 0 {
		t.Errorf("limp after %d ticks of stillness, with kd %g", n, r.out.Command.Kd[1])
	}
	r.in.State.Position[1] += 0.2
	if r.tick().Command.Drive != hal.Limp {
		t.Error("moving a limp robot damps it")
	}

	// Lying still while it is damped counts, and nothing from before that does.
	r.ticks(50)
	r.ask(control.RequestStop)
	r.ticks(10)
	r.ask(control.RequestClear)
	if n := limpAfter(); n != 14 {
		t.Errorf("limp after %d more ticks", n)
	}

	r = newRig(t, firstEdition).stand()
	r.ask(control.RequestStop)
	if r.ask(control.RequestClear).Command.Drive != hal.Limp {
		t.Error("the first edition did not go limp at once")
	}
}

func TestStandingFromDampingGoesThroughLimp(t *testing.T) {
	r := newRig(t).stand()
	r.ask(control.RequestStop)
	r.ask(control.RequestClear)
	first := r.ask(control.RequestStand).Command.Drive
	if second := r.tick().Command.Drive; first != hal.Limp || second != hal.Active {
		t.Errorf("the drives are %v and %v, which arms no device", first, second)
	}
}

func TestEachArmingStartsWithACleanRecord(t *testing.T) {
	for name, c := range map[string]struct {
		ticks int // one more in a row is a fault
		spoil func(*control.Input)
	}{
		"states": {3, silence},
		"writes": {3, func(in *control.Input) { in.WriteFailed = true }},
		"delay":  {25, func(in *control.Input) { in.Delay = time.Second }},
		"heat":   {9, func(in *control.Input) { in.State.Temperature[0] = 90 }},
		"torque": {99, func(in *control.Input) { in.State.Torque[0] = 100 }},
		"speed":  {9, func(in *control.Input) { in.State.Velocity[0] = 2 }},
	} {
		r := newRig(t, func(c *control.Config) { c.Robot.Joints[0].MaxVelocity = 0.5 })
		for try := range 8 {
			// Each arming's first checked tick is a spoiled one.
			r.ask(control.RequestStop)
			r.ask(control.RequestClear)
			r.ask(control.RequestStand)
			if r.spoiled(c.ticks, c.spoil).Mode != control.ModeStandingUp {
				t.Fatalf("%s: %v on try %d", name, r.out.Mode, try)
			}
		}
	}
}

func TestFeetInALineMoveOutAtOnce(t *testing.T) {
	// halfway is how many ticks after the policy lets go the hip's target is halfway to the stand pose.
	halfway := func(roll float64, edits ...func(*control.Config)) (ticks int) {
		r := newRig(t, append(edits, legged)...)
		// Its legs do not turn sideways, so it leans until the feet of one side are under it.
		r.in.State.Quaternion = [4]float32{float32(math.Cos(roll / 2)), float32(math.Sin(roll / 2))}
		r.walk().wish(0, -1)
		r.ticks(50)
		for r.ask(control.RequestStand); r.out.Command.Kp[0] != 60; r.tick() {
			r.expect(control.ModePolicy, control.FaultNone)
		}
		for ; r.out.Command.Position[0] < 0.375 && ticks < 100; ticks++ {
			r.tick()
		}
		if r.ticks(40).Mode != control.ModeStand || r.ask(control.RequestWalk).Mode != control.ModePolicy {
			t.Errorf("at a roll of %g, it does not stand and walk again", roll)
		}
		return ticks
	}
	for roll, want := range map[float64]int{0: 13, 0.1: 13, -0.1: 13, 0.2: 3, -0.2: 3} {
		if got := halfway(roll); got != want {
			t.Errorf("at a roll of %g: halfway after %d ticks, not %d", roll, got, want)
		}
	}
	if got := halfway(0.2, firstEdition); got != 13 {
		t.Errorf("the first edition is halfway after %d ticks", got)
	}
}
