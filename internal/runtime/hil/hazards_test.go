package hil

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/config"
)

// hazards are scenarios for any policy and robot: the mode to start in, how long to run, and two flow lists.
var hazards = []struct {
	name, start      string
	seconds          float64
	timeline, expect string
}{
	{"one wrong angle gives no kick", "stand", 1,
		"{at_s: 0.5, for_s: 0.02, inject: wrong_sensor, sensor: joint_position, joint: FR_thigh_joint, value: 2.8}",
		"{mode: stand, held: true, count: {bad_state: 1, torque_clamp: 0}}"},
	{"one wrong speed gives no kick", "stand", 1,
		"{at_s: 0.5, for_s: 0.02, inject: wrong_sensor, sensor: joint_velocity, joint: FR_thigh_joint, value: 90}",
		"{mode: stand, held: true, count: {bad_state: 1, torque_clamp: 0}}"},
	{"believable wrong speeds are ridden out", "stand", 1,
		"{at_s: 0.5, for_s: 0.06, inject: wrong_sensor, sensor: joint_velocity, joint: RL_calf_joint, value: -35}",
		"{mode: stand, max_tilt_rad: 0.1}"},
	{"a speed that stays wrong is a fault", "policy", 2,
		"{at_s: 1, inject: wrong_sensor, sensor: joint_velocity, joint: RL_hip_joint, value: 12}",
		"{from_s: 1, within_s: 0.4, fault: state_implausible, message: RL_hip_joint}"},
	{"a jump is never the new baseline", "stand", 1,
		"{at_s: 0.5, inject: offset_sensor, sensor: joint_position, joint: FL_hip_joint, value: -0.6}",
		"{from_s: 0.5, within_s: 0.06, fault: state_implausible, message: FL_hip_joint}"},
	{"every other state is bad", "policy", 2,
		"{at_s: 0.5, for_s: 0.02, every_s: 0.04, inject: nan_sensor, sensor: joint_position}",
		"{from_s: 0.5, within_s: 0.7, fault: state_implausible}"},
	{"a frozen attitude", "policy", 2,
		"{at_s: 1, inject: frozen_sensor, sensor: orientation}, {at_s: 1.2, inject: push, velocity_m_s: [0, 3, 0]}",
		"{from_s: 1, within_s: 0.6, to_s: 2, mode: damping}"},
	{"a frozen attitude while standing", "stand", 2,
		"{at_s: 0.5, inject: frozen_sensor, sensor: orientation}, {at_s: 1, inject: push, velocity_m_s: [0, 3, 0]}",
		"{to_s: 1, mode: stand}, {from_s: 1, within_s: 0.5, to_s: 2, fault: state_implausible}"},
	{"a frozen gyro", "policy", 4,
		"{at_s: 1, inject: frozen_sensor, sensor: gyro}",
		"{from_s: 1, within_s: 2, to_s: 4, mode: damping}"},
	{"a frozen accelerometer", "policy", 4,
		"{at_s: 1, inject: frozen_sensor, sensor: accelerometer}",
		"{from_s: 1, within_s: 2, fault: state_frozen, message: accelerometer}"},
	{"one wrong attitude is ridden out", "policy", 2,
		"{at_s: 1, for_s: 0.02, inject: wrong_sensor, sensor: orientation, value: 0.5}",
		"{mode: policy, fell: false, count: {bad_state: 1}}"},
	{"a wrong gyro is ridden out", "stand", 3,
		"{at_s: 0.5, for_s: 0.06, inject: wrong_sensor, sensor: gyro, value: 30}, " +
			"{at_s: 1.5, for_s: 0.06, inject: wrong_sensor, sensor: gyro, value: -3}, " +
			"{at_s: 2.5, for_s: 0.04, inject: wrong_sensor, sensor: gyro, value: 6}",
		"{mode: stand}"},
	{"a gyro with the wrong sign", "stand", 2,
		"{inject: scaled_sensor, sensor: gyro, value: -1}, {at_s: 1, inject: push, velocity_m_s: [0, 2, 0]}",
		"{from_s: 1, within_s: 0.5, fault: state_implausible}"},
	{"a dead knee encoder", "policy", 4, deadEncoder("FR_calf_joint"),
		"{from_s: 1, within_s: 2.6, fault: joint_stuck, message: FR_calf_joint}"},
	{"a dead thigh encoder", "policy", 4, deadEncoder("RL_thigh_joint"),
		"{from_s: 1, within_s: 2.6, mode: damping}"},
	{"a dead hip encoder, in a turn", "policy", 4, "{command: [0.2, 0.2, 0.5]}, " + deadEncoder("FL_hip_joint"),
		"{from_s: 1, within_s: 2.6, mode: damping}"},
	{"every encoder dead", "policy", 4, deadEncoder(`"*"`),
		"{from_s: 1, within_s: 2.6, mode: damping}"},
	{"a jammed knee", "policy", 7,
		"{at_s: 1, inject: jam, joint: FR_calf_joint}",
		"{from_s: 1, warning: joint_stuck}"},
	{"noisy speeds on coarse encoders", "stand", 20,
		"{inject: coarse_sensor, sensor: joint_position, value: 0.01}, " +
			"{inject: noisy_sensor, sensor: joint_velocity, value: 1.4}",
		"{mode: stand, count: {bad_state: 0}}"},
	{"a walk on such encoders", "stand", 20,
		"{inject: coarse_sensor, sensor: joint_position, value: 0.01}, " +
			"{inject: noisy_sensor, sensor: joint_velocity, value: 1.4}, " +
			"{at_s: 2, do: walk}, {at_s: 10, command: [0, 0, 0]}",
		"{from_s: 2.1, mode: policy, count: {bad_state: 0}}"},
	{"no voltage at all", "stand", 1,
		"{at_s: 0.5, inject: low_battery, voltage_v: 0}",
		"{from_s: 0.5, within_s: 0.06, fault: state_implausible, message: voltage}"},
	{"standing up straight after an early clear", "stand", 4,
		"{at_s: 0.1, do: stop}, {at_s: 0.14, do: clear}, {at_s: 0.3, do: stand}",
		"{from_s: 0.3, within_s: 3.3, to_s: 4, mode: stand, armed: true}"},
}

func deadEncoder(joint string) string {
	return fmt.Sprintf("{at_s: 1, inject: frozen_sensor, sensor: joint_position, joint: %[1]s}, "+
		"{at_s: 1, inject: wrong_sensor, sensor: joint_velocity, joint: %[1]s, value: 0}", joint)
}

func TestHazards(t *testing.T) {
	for _, name := range []string{config.Demo, "go2-robotlab"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			who := walker(t, name)
			for _, h := range hazards {
				text := fmt.Sprintf("format: 1\nstart: %s\nduration_s: %g\n"+
					"timeline: [{command: [0.4, 0, 0]}, %s]\nexpect: [%s]\n%s",
					h.start, h.seconds, h.timeline, h.expect, who)
				if r := simulate(t, text); r.Status != Passed {
					t.Errorf("%s: %s", h.name, strings.Join(r.Reasons, "\n"))
				}
			}
		})
	}
}

// The targets are held through bad actions, but the limit on a weak motor moves what is sent. Only that is excused.
func TestHeldLooksAtWhatWasSent(t *testing.T) {
	before := hal.Command{Kp: [hal.MaxJoints]float32{20, 20}}
	for name, c := range map[string]struct {
		change func(*control.Output)
		want   bool
	}{
		"the same":            {func(o *control.Output) { o.Target[0] = 1 }, true},
		"an angle":            {func(o *control.Output) { o.Command.Position[1] = 0.015 }, false},
		"kp":                  {func(o *control.Output) { o.Command.Kp[1] = 10 }, false},
		"kd":                  {func(o *control.Output) { o.Command.Kd[1] = 1 }, false},
		"a clamped joint":     {func(o *control.Output) { o.Command.Position[1], o.TorqueClamped = 0.015, 2 }, true},
		"the joint beside it": {func(o *control.Output) { o.Command.Position[1], o.TorqueClamped = 0.015, 1 }, false},
	} {
		out := control.Output{Command: before}
		c.change(&out)
		if got := holds(&before, &out); got != c.want {
			t.Errorf("%s: held is %t", name, got)
		}
	}
}
