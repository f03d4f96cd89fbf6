package importer

import (
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
)

// mjlabEnvRun has an early exporter's metadata: no scales, and gains in the order of the actuators.
func mjlabEnvRun(t testing.TB, edits ...string) files {
	run := mjlabRun(19,
		"observation_names", "spin,command,beat,joint_pos,actions", "joint_stiffness", "35.750,15.500,35.750,15.500")
	return run.with("params/env.yaml", sample(t, "mjlab/env.yaml", edits...))
}

func TestMjlabEnv(t *testing.T) {
	r := mjlabEnvRun(t).must(t, Options{})
	s := r.Policy.Spec()
	same(t, "rate and pose", []any{s.RateHz, s.DefaultPose}, []any{100, f32{0.1, -0.1, -1.5, -1.5}})
	same(t, "gains", []f32{s.Kp, s.Kd}, []f32{{15.5, 15.5, 35.75, 35.75}, {1, 1, 2.25, 2.25}})
	same(t, "commands", s.Commands, sampleCommands)
	same(t, "terms", s.Observations[0].Terms, []policy.Term{
		{Kind: policy.AngularVelocity, Scale: f32{0.0625, 0.0625, 0.0625}, Clip: limit(9), ClipFirst: true, Frames: 2},
		{Kind: policy.CommandTerm},
		{Kind: policy.Phase, Period: 600 * time.Millisecond, ZeroBelow: 0.1},
		{Kind: policy.JointPosition, Of: []string{"r_hip", "r_knee", "l_hip", "l_knee"}},
		{Kind: policy.LastAction},
	})
	open := *limit(3.4e38)
	same(t, "action", s.Action, policy.Action{
		From: "actor.actions", Scale: f32{0.3727, 0.3727, 0.2485, 0.2485},
		TargetClip: ranges{open, open, {-2, 0}, open}, TorqueBeyondRange: true,
	})
	same(t, "warnings", len(r.Warnings), 1)
	r.warned(t, "remove `zero_below`")

	renamed := Options{Joints: []string{"a", "b", "c", "d"}}
	s = mjlabEnvRun(t, "use_default_offset: true", "use_default_offset: false").must(t, renamed).Policy.Spec()
	same(t, "offset", s.Action.Offset, f32{0.5, 0.5, 0.5, 0.5})
	same(t, "renamed joints", s.Observations[0].Terms[3].Of, []string{"b", "d", "a", "c"})
}

func TestMjlabEnvOfAnEarlyVersion(t *testing.T) {
	env := strings.NewReplacer(
		"  actor:\n    terms:\n", "  policy:\n",
		"    history_length: null\n    nan_policy: disabled\n", "      enable_corruption: true\n",
		"target_names_expr", "joint_names_expr",
	).Replace(sample(t, "mjlab/env.yaml"))
	early := mjlabEnvRun(t).with("params/env.yaml", env).must(t, Options{})
	same(t, "spec", early.Policy.Spec(), mjlabEnvRun(t).must(t, Options{}).Policy.Spec())
}

func TestMjlabEnvWithoutGainsKeepsTheMetadatas(t *testing.T) {
	r := mjlabEnvRun(t, "stiffness: 15.5", "").must(t, Options{})
	same(t, "kp", r.Policy.Spec().Kp, f32{35.75, 15.5, 35.75, 15.5})
	r.warned(t, "order of the actuators")
}

func TestMjlabEnvRefusals(t *testing.T) {
	for want, edit := range map[string][]string{
		`unknown observation term "joint_pos_sine"`:           {"joint_pos_rel", "joint_pos_sine"},
		`unknown observation term "builtin_sensor robot/acc"`: {"imu_ang_vel", "acc"},
		"from another run":          {"beat:", "clock:"},
		"action's order is unknown": {"preserve_order: false", "preserve_order: true"},
	} {
		_, err := mjlabEnvRun(t, edit...).try(t, Options{})
		refused(t, err, want)
	}
}

func FuzzMjlabEnv(f *testing.F) {
	f.Add(sample(f, "mjlab/env.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		r, err := mjlabEnvRun(t).with("params/env.yaml", text).try(t, Options{})
		if err == nil && r.Summary() == "" {
			t.Error("there is no summary")
		}
	})
}
