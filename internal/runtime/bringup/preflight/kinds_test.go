package preflight

import (
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
)

// onAWheel makes the second joint of the sample policy unbounded.
func onAWheel(r *config.Robot) *config.Robot {
	j := &r.Joints[1]
	j.Min, j.Max, j.Unbounded = -hal.NoLimit, hal.NoLimit, true
	return r
}

func TestKindsOfActionAgainstTheDevices(t *testing.T) {
	example := func(name string, edits ...string) *config.Robot { return configtest.Example(t, name, edits...) }
	strong := []string{"torque_nm: 10", "torque_nm: 99", "velocity_rad_s: 30", "velocity_rad_s: 99"}
	for _, c := range []struct {
		robot         *config.Robot
		control, want string // want is split at *
	}{
		{onAWheel(example("bridge")), "speed", ""},
		{example("bridge"), "torque", ""},
		{onAWheel(example("mit-can", strong...)), "speed", ""},
		{example("mit-can", "torque_nm: 10", "torque_nm: 2"), "torque", "warning ceilings*takes up to 2,"},
		{example("mit-can", "velocity_rad_s: 30", "velocity_rad_s: 3"), "speed", "warning ceilings*rad/s*up to 3,"},
		{example("m8010"), "torque", "warning actions*no watchdog*end stop"},
		{onAWheel(example("m8010")), "speed", "fail actions*no watchdog*drives on"},
		{onAWheel(example("mit-can", append(strong, "motor_timeout_s: 0.1", "accept_no_watchdog: true")...)), "torque",
			"fail actions*drives on"},
		{onAWheel(example("unitree-dds")), "speed", "warning actions*cable comes out*own timeout"},
		{example("dynamixel"), "torque", "fail actions*for a torque, but its position servo"},
		{onAWheel(example("feetech")), "speed", "fail actions*is a wheel*for a speed, but its position servo"},
	} {
		p := build(t, plain(), "kp: 25, kd: 0.5", "kp: 0, kd: 0.5", "action: {", "action: {control: "+c.control+", ")
		a := FromFiles(c.robot, p)
		a.Clock = nil
		got := objections(a.Check())
		for part := range strings.SplitSeq(c.want, "*") {
			if !strings.Contains(got, part) || c.want == "" && got != "" {
				t.Errorf("want %q, got:\n%s", c.want, got)
				break
			}
		}
	}
}

func TestCheckKnowsTheKindsOfAction(t *testing.T) {
	wheeled := onAWheel(configtest.Robot(t, demoRobot))
	for _, c := range [][3]string{
		{"control: speed, offset: 5", "joint_position, scale: [1, 0]", ""},
		{"control: speed, offset: 500", "joint_position, scale: [1, 0]", "speed for FL_thigh_joint is 500 rad/s"},
		{"control: torque, offset: -500", "joint_position, scale: 0", "torque for FL_thigh_joint is 500 N·m"},
		{"control: speed", "joint_position", "observes the angle of the wheel FR_thigh_joint"},
	} {
		p := build(t, plain(), "kp: 25", "kp: 0", "scale: 0.25", "scale: 0.25, "+c[0], "joint_position", c[1])
		got := objections(must.Get(Check(p, &wheeled.Description, control.DefaultLimits())))
		if !strings.Contains(got, c[2]) || c[2] == "" && strings.Contains(got, "thigh_joint is") {
			t.Errorf("want %q, got:\n%s", c[2], got)
		}
	}
}
