package report

import (
	"slices"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
)

func TestEachKindOfTargetHasItsColumns(t *testing.T) {
	h := &record.Header{Period: 20e6}
	h.Robot.Joints = []hal.Joint{{Name: "hip"}, {Name: "knee"}, {Name: "wheel", Unbounded: true}}
	h.Policies = []record.Policy{{Spec: policy.Spec{Joints: []string{"wheel", "knee", "hip"}, Action: policy.Action{
		Control: []policy.Control{policy.SpeedControl, policy.TorqueControl, policy.PositionControl},
	}}}}
	in := &control.Input{State: hal.State{Position: [32]float32{0.25, 1, 1e5}, Velocity: [32]float32{2: 10}}}
	out := &control.Output{Mode: control.ModePolicy, Inferred: true, SpeedTargets: 4, TorqueTargets: 2}
	out.Command = hal.Command{
		Drive: hal.Active, Position: [32]float32{0.5, 1}, Kp: [32]float32{20}, Kd: [32]float32{2: 0.5},
		Velocity: [32]float32{2: 12}, Torque: [32]float32{1: 7},
	}
	d := newDigest(h)
	tick := &record.Tick{Tick: loop.Tick{In: in, Out: out}}
	row := d.sampler.sample(tick)
	value := func(name string) float32 {
		if i := slices.IndexFunc(d.sampler.columns, func(c column) bool { return c.name == name }); i >= 0 {
			return row[i]
		}
		return -1
	}
	for name, want := range map[string]float32{
		"target0": 0.5, "target_speed0": -1, "speed0": 0, "target_torque1": 7, "torque1": 7,
		"target2": -1, "target_speed2": 12, "speed2": 10, "torque2": 1,
	} {
		if got := value(name); got != want {
			t.Errorf("%s is %g, want %g", name, got, want)
		}
	}
	if fmath.Finite(value("target1")) || fmath.Abs(value("pose2")) > 3.2 {
		t.Errorf("the knee's target is %g, and the wheel is drawn at %g", value("target1"), value("pose2"))
	}
	d.sum(tick)
	if hip, wheel := d.joints[0].Tracking(), d.joints[2].Tracking(); hip != "0.250" || wheel != "–" {
		t.Errorf("the lags are %s and %s", hip, wheel)
	}
}
