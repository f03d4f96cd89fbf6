package control_test

import (
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

// jogging has the hip at 0.2 and the knee, which is chosen, at -0.3.
func jogging(t *testing.T, edits ...func(*control.Config)) *rig {
	t.Helper()
	r := newRig(t, edits...)
	r.tick()
	r.in.State.Position[0], r.in.State.Position[1], r.in.JogJoint = 0.2, -0.3, 1
	r.ask(control.RequestJog)
	r.expect(control.ModeJog, control.FaultNone)
	r.expectTargets(0.2, -0.3)
	return r
}

func (r *rig) expectNear(hip, knee float32) {
	r.Helper()
	if p := r.out.Target; !near(p[0], hip) || !near(p[1], knee) {
		r.Fatalf("targets are %g, want %g and %g", p[:2], hip, knee)
	}
}

func TestAJogMovesOneJointSlowlyWithinItsRange(t *testing.T) {
	r := jogging(t)
	for _, step := range []struct {
		share float32
		ticks int
		want  float32
	}{{1, 50, 0}, {99, 50, 0.3}, {nan, 10, 0.3}, {-0.5, 100, 0}, {-99, 50, -0.3}, {-1, 150, -1}, {1, 400, 1}} {
		r.in.Velocity[0] = step.share
		r.ticks(step.ticks)
		r.expectNear(0.2, step.want)
		r.expect(control.ModeJog, control.FaultNone)
	}
	r.in.JogJoint = 0
	r.ticks(50)
	r.expectNear(0.5, 1)
}

func TestAJogWaitsForTheDeviceToArm(t *testing.T) {
	r := jogging(t)
	r.in.Velocity[0] = 1
	r.spoiled(5, func(in *control.Input) { in.State.Armed = false })
	r.expectTargets(0.2, -0.3)
}

func TestAJogIsRefusedAsStandingIsAndBeginsOnlyFromPassive(t *testing.T) {
	r := newRig(t)
	r.in.State.Position[0] = 1.3
	out := r.ask(control.RequestJog)
	if out.Mode != control.ModePassive || out.Warning.Code != control.FaultOutOfRange {
		t.Errorf("past its limit, the robot is in %v with the warning %v", out.Mode, out.Warning.Code)
	}
	r.in.State.Position[0] = 1.2 // within the margin, and further than a joint may stray
	r.ask(control.RequestJog)
	r.ticks(5)
	r.expect(control.ModeJog, control.FaultNone)
	r.expectTargets(1, 0)

	r.stand().ask(control.RequestJog)
	r.expect(control.ModeStand, control.FaultNone)
}

func TestStandingUpFromAJogStartsWhereThatEnded(t *testing.T) {
	r := jogging(t)
	r.in.Velocity[0] = 1
	r.ticks(100)
	r.ask(control.RequestStand)
	r.expect(control.ModeStandingUp, control.FaultNone)
	r.expectNear(0.2, 0.3)
}

func TestAJogEndsByDampingUntilTheLegsAreStill(t *testing.T) {
	r := jogging(t)
	if out := r.ask(control.RequestSit); out.Mode != control.ModePassive || out.Command.Drive != hal.Damp {
		t.Errorf("the robot is in %v with drive %d", out.Mode, out.Command.Drive)
	}
	if drive := r.ticks(30).Command.Drive; drive != hal.Limp {
		t.Errorf("the drive is %d", drive)
	}
}

func TestABlockedJointGetsLittleTorqueAndThenFaults(t *testing.T) {
	for _, share := range []float32{1, -1} {
		r := jogging(t, func(c *control.Config) { c.Robot.Joints[1].MaxTorque = 16 })
		r.spoil = func(in *control.Input) { in.State.Position[1] = -0.3 }
		r.in.Velocity[0] = share
		cmd := r.ticks(60).Command
		r.expectNear(0.2, -0.3+0.3*share)
		if torque := cmd.Kp[1] * (cmd.Position[1] + 0.3); !near(torque, 4*share) || cmd.Kp[1] != 20 {
			t.Errorf("the torque is %g, with kp %g", torque, cmd.Kp[1])
		}
		r.until(control.ModeDamping)
		r.expect(control.ModeDamping, control.FaultTorqueLimit)
	}
}

func TestAJointThatMovesUnaskedStopsAJog(t *testing.T) {
	for name, c := range map[string]struct {
		read    func(position *[hal.MaxJoints]float32)
		code    control.FaultCode
		message string
	}{
		"the wrong way": {
			func(q *[hal.MaxJoints]float32) { q[1] = -0.6 - q[1] },
			control.FaultWrongWay, "knee moved by -0.10 rad",
		},
		"the wrong joint": {
			func(q *[hal.MaxJoints]float32) { q[0], q[1] = q[1]+0.5, -0.3 },
			control.FaultWrongJoint, "hip moved by +0.10 rad",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := jogging(t)
			r.spoil = func(in *control.Input) { c.read(&in.State.Position) }
			// Short taps add up.
			for i := 0; r.out.Mode == control.ModeJog && i < 100; i++ {
				r.in.Velocity[0] = float32(i % 2)
				r.tick()
			}
			r.expect(control.ModeDamping, c.code)
			r.expectMessage(r.out.Fault, c.message)
		})
	}
}

func TestAJointThatFallsBackStopsAJog(t *testing.T) {
	r := jogging(t)
	r.in.Velocity[0] = 1
	r.ticks(100)
	r.in.State.Position[1] -= 0.12
	r.tick()
	r.expect(control.ModeDamping, control.FaultWrongWay)
}

func TestWheelsStayBrakedInAJog(t *testing.T) {
	r := newRig(t, func(c *control.Config) {
		wheel := hal.Joint{
			Name: "wheel", Min: -hal.NoLimit, Max: hal.NoLimit, MaxTorque: 10, MaxVelocity: 30,
			StandKd: 1, DampKd: 1, Unbounded: true,
		}
		c.Robot.Joints = append([]hal.Joint{wheel}, c.Robot.Joints...)
	})
	r.in.Velocity[0] = 1
	r.ask(control.RequestJog)
	r.in.State.Position[0] = 0.3
	if out := r.ticks(5); out.Target[0] != 0 || out.Command.Velocity[0] != 0 || out.Mode != control.ModeJog {
		t.Errorf("the wheel's target is %g, in %v", out.Target[0], out.Mode)
	}
	r.in.JogJoint = 1
	if out := r.ticks(50); !near(out.Target[1], 0.3) {
		t.Errorf("the target of the joint after it is %g", out.Target[1])
	}
}
