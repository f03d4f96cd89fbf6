package policy_test

import (
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
)

type f32 = []float32

func loadAction(gains, action string) (*policy.Policy, error) {
	return load(strings.Replace(head, "{kp: 20, kd: 1}", gains, 1) +
		"observations: {speeds: {terms: [{term: joint_velocity}]}, last: {terms: [{term: last_action}]}}\n" +
		"networks: [{name: net, file: copy2.onnx, inputs: {x: speeds}}]\naction: {from: net.y, " + action + "}")
}

func TestKindsOfAction(t *testing.T) {
	const pd, wheel = "{kp: 20, kd: 1}", "{kp: [20, 0], kd: 1}"
	// The joints are at (0.7, -1.1), and the default pose is (0.5, -1). The actions are (1, 4), then (-1, 0.5).
	for _, c := range []struct {
		gains, action       string
		still, first, again []float32
	}{
		{wheel, "control: {b: speed}, scale: [0.25, 5]", f32{0.5, 0}, f32{0.75, 20}, f32{0.25, 2.5}},
		{"{kp: 0, kd: 0}", "control: torque, scale: 8, target_clip: 30", f32{0, 0}, f32{8, 30}, f32{-8, 4}},
		{wheel, "control: {b: torque}, scale: 1, smoothing: 0.5", f32{0.5, 0}, f32{1, 2}, f32{0.25, 1.25}},
		{wheel, "joints: [b, a], control: [speed, position], scale: 1", f32{0.5, 0}, f32{4.5, 1}, f32{1, -1}},
		{pd, "control: relative, scale: 0.1, target_clip: 0.3", f32{0.5, -1}, f32{0.8, -0.8}, f32{0.6, -1.05}},
		{pd, "to_limits: [[0, 2], [-3, 1]], scale: 0.5", f32{0.5, -1}, f32{1.5, 1}, f32{0.5, -0.5}},
		{pd, "to_limits: {b: [-2, 2]}, scale: 0.5", f32{0.5, -1}, f32{1, 2}, f32{0, 0.5}},
		{pd, "blend: 0.2, clip: 3, scale: 0.5", f32{0.5, -1}, f32{0.9, 0.2}, f32{0.2, -0.5}},
		{pd, "blend: 0.5, offset: 0, scale: 1", f32{0.5, -1}, f32{0.5, 2}, f32{0, 2.25}},
	} {
		p, err := loadAction(c.gains, c.action)
		if err != nil {
			t.Fatal(err)
		}
		pipe, r := p.NewPipeline(), p.NewReadings()
		copy(r.Position, f32{0.7, -1.1})
		near(t, c.action+", after a reset", pipe.Targets(), c.still...)
		copy(r.Velocity, f32{1, 4})
		pipe.Observe(r)
		pipe.Infer()
		pipe.Commit(0)
		near(t, c.action+", faded out", pipe.Targets(), c.still...)

		pipe.Reset()
		tick(pipe, r, 1, 4)
		near(t, c.action+", first", pipe.Targets(), c.first...)
		restored := p.NewPipeline()
		if err := restored.RestoreState(pipe.AppendState(nil)); err != nil {
			t.Fatal(err)
		}
		tick(restored, r, -1, 0.5)
		near(t, c.action+", second", restored.Targets(), c.again...)
		tick(restored, r, 0, 0)
		near(t, c.action+", fed back", restored.Observation()[2:], -1, 0.5)
	}
}

func TestMistakesInAnAction(t *testing.T) {
	for _, c := range [][3]string{
		{"{kp: [20, 0], kd: 1}", "scale: 1", "say so in `action.control`"},
		{"{kp: 20, kd: 1}", "control: {b: speed}, scale: 1", "b has kp 20, but its action is a speed"},
		{"{kp: 20, kd: 1}", "control: torque, scale: 1", "a has kp 20, but its action is a torque"},
		{"{kp: 0, kd: 0}", "control: speed, scale: 1", "would do nothing"},
		{"{kp: 0, kd: -1}", "control: torque, scale: 1", "kd not negative"},
		{"{kp: 0, kd: 1}", "control: velocity, scale: 1", "position, relative, speed, torque"},
		{"{kp: 20, kd: 1}", "to_limits: [1, 1], scale: 1", "neither empty nor open"},
		{"{kp: 20, kd: 1}", "blend: 2, scale: 1", "blend"},
	} {
		if _, err := loadAction(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s, %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}
