package importer

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/onnxtest"
)

type (
	f32    = []float32
	ranges = []policy.Range
)

var sampleCommands = velocity(policy.Range{-0.5, 1.5}, *limit(0.25), *limit(2))

func TestDeploy(t *testing.T) {
	r := deployRun(t).with("params/agent.yaml", "clip_actions: 5.0").must(t, Options{Robot: biped})
	s := r.Policy.Spec()
	same(t, "joints", s.Joints, []string{"r_hip", "l_hip", "r_knee", "l_knee"})
	same(t, "rate and pose", []any{s.RateHz, s.DefaultPose}, []any{50, f32{0.5, -0.5, 1, -1}})
	same(t, "gains", []f32{s.Kp, s.Kd}, []f32{{12, 10, 13, 11}, {0.3, 0.1, 0.4, 0.2}})
	same(t, "commands", s.Commands, sampleCommands)
	same(t, "observation", s.Observations, []policy.Observation{{
		Name: "obs", History: isaacHistory,
		Terms: []policy.Term{
			{Kind: policy.AngularVelocity, Scale: f32{0.2, 0.2, 0.2}, Clip: limit(9), ClipFirst: true, Frames: 2},
			{Kind: policy.CommandTerm, Scale: f32{2, 2, 0.25}},
			{Kind: policy.JointPosition, Absolute: true, Of: []string{"l_knee", "l_hip"}},
			{Kind: policy.Phase, Period: 600 * time.Millisecond},
			{Kind: policy.LastAction},
		},
	}})
	same(t, "action", s.Action, policy.Action{
		TorqueBeyondRange: true,
		From:              "actor.actions", Scale: f32{0.1, 0.2, 0.3, 0.4}, Clip: slices.Repeat(ranges{{-5, 5}}, 4),
		TargetClip: ranges{{-1, 1}, {-2, 2}, {-3.4e38, 3}, {-4, 4}},
	})
	says(t, r.yaml(t), "# deploy.yaml stiffness", "# agent.yaml clip_actions")
	r.warned(t, "add `zero_below: 0.1`")
	says(t, r.Summary(), "0:3 (t-1) ... 3:6 (now)", "13:17")
}

func TestDeployNumbersAUnitreeAsItsSDKDoes(t *testing.T) {
	sdk := unitreeJoints(sdkLegs)
	leftFirst := slices.Concat(sdk[3:6], sdk[:3], sdk[9:], sdk[6:9])
	want := deployRun(t).must(t, Options{Robot: robotOf(sdk...)}).Policy.Spec().Joints
	same(t, "joints", want, []string{"FR_calf_joint", "FR_hip_joint", "FL_hip_joint", "FR_thigh_joint"})
	r := deployRun(t).must(t, Options{Robot: robotOf(leftFirst...)})
	same(t, "joints of a robot in its URDF's order", r.Policy.Spec().Joints, want)
	r.warned(t, "numbers its motors differently from Unitree's SDK")
}

func TestDeployNeedsNoEnv(t *testing.T) {
	deployRun(t).with("params/env.yaml", "a: [1").must(t, Options{Robot: biped}).warned(t, "ignored", "env.yaml:1:")
}

func TestDeployGroupsAndSwitches(t *testing.T) {
	g := onnxtest.New()
	now, past := g.Input("now", 1, 3), g.Input("past", 1, 14)
	g.Output("out", g.Layers(g.With("Concat", onnxtest.Attrs{"axis": 1}, now, past), 17, 4))
	head, _, _ := strings.Cut(sample(t, "deploy/deploy.yaml"), "observations:")
	s := files{"net.onnx": string(g.Bytes()), "deploy.yaml": head + `observations:
  past:
    use_gym_history: true
    base_ang_vel: {params: {}, clip: [-1, 1], scale: 2, history_length: 2}
    scale_first: true
    last_action: {params: {}, clip: [-1, 1], scale: 2, history_length: 2}
  now:
    projected_gravity: {params: {}}
`}.must(t, Options{Robot: biped}).Policy.Spec()
	same(t, "inputs", s.Networks[0].Inputs, map[string][]string{"now": {"now"}, "past": {"past"}})
	o := s.Observations[0]
	same(t, "history", o.History, policy.History{Frames: 2, FillFirst: true})
	same(t, "clip first", []bool{o.Terms[0].ClipFirst, o.Terms[1].ClipFirst}, []bool{true, false})
}

func TestDeployTakesNamesAndGainsFromEnv(t *testing.T) {
	const sdkNames = "    joint_sdk_names: [l_hip, l_knee, r_hip, r_knee, '']\n"
	env := sample(t, "env/env.yaml", "    init_state:", sdkNames+"    init_state:")
	run := deployRun(t, "[10.0, 11.0, 12.0, 13.0]", "[0, 0, 0, 0]").with("params/env.yaml", env)
	for _, robot := range []Options{{}, {Robot: robotOf("r_knee", "r_hip", "l_knee", "l_hip")}} {
		s := run.must(t, robot).Policy.Spec()
		same(t, "joints", s.Joints, []string{"r_hip", "l_hip", "r_knee", "l_knee"})
		same(t, "gains", s.Kp, f32{25, 25, 41, 40})
	}
	// Named as the source, env.yaml gets its order from deploy.yaml.
	named := Options{Sources: []string{"params/env.yaml"}}
	s := run.with("exported/policy.onnx", onnx(24, 4)).must(t, named).Policy.Spec()
	same(t, "joints", s.Joints, []string{"r_hip", "l_hip", "r_knee", "l_knee"})
	same(t, "pose", s.DefaultPose, f32{0, 0.1, -1.5, -1.5})
}

func TestDeployKnowsTermsByEnvsFunctions(t *testing.T) {
	env := sample(t, "env/env.yaml", "spin:", "base_ang_vel:", ":base_ang_vel", ":gyro")
	run := deployRun(t, "last_action:", "actions:").with("params/env.yaml", env)
	r := run.must(t, Options{Robot: biped})
	terms := r.Policy.Spec().Observations[0].Terms
	same(t, "joint term", terms[2], policy.Term{Kind: policy.JointPosition, Of: []string{"l_knee", "l_hip"}})
	same(t, "action term", terms[4], policy.Term{Kind: policy.LastAction})
	same(t, "warnings", len(where(r.Warnings, func(w string) bool { return !strings.Contains(w, "disagree") })), 1)
	r.warned(t, "base_ang_vel by its name", "gyro")

	modified := sample(t, "env/env.yaml", "spin:", "base_ang_vel:", "modifiers: null", "modifiers: [a]")
	_, err := run.with("params/env.yaml", modified).try(t, Options{Robot: biped})
	refused(t, err, "modifiers run Python")
}

func TestDeployIsComparedWithTheMetadata(t *testing.T) {
	trained := []string{
		"joint_names", "r_hip,l_hip,r_knee,l_knee",
		"default_joint_pos", "0.500,-0.500,1.000,-1.000",
		"action_scale", "0.104,0.200,0.300,0.400",
		"joint_stiffness", "12.200,10.000,13.000,11.000",
		"joint_damping", "0.300,0.100,0.400,0.200",
		"observation_names", "base_ang_vel,command,joint_pos,mine,actions",
	}
	disagreements := func(pairs ...string) []string {
		run := mjlabRun(17, slices.Concat(trained, pairs)...).with("deploy.yaml", sample(t, "deploy/deploy.yaml"))
		r := run.must(t, Options{})
		return where(r.Warnings, func(w string) bool { return strings.Contains(w, "disagree") })
	}
	same(t, "rounded", len(disagreements()), 0)
	same(t, "placeholder gains", len(disagreements("joint_stiffness", "1.000", "joint_damping", "-0.000")), 0)
	for key, value := range map[string]string{
		"action_scale": "0.25", "default_joint_pos": "-0.5,0.5,1,-1", "joint_stiffness": "20", "joint_damping": "1",
		"observation_names": "command,base_ang_vel,joint_pos,phase,actions",
	} {
		got := disagreements(key, value)
		same(t, key, len(got), 1)
		says(t, list(got), key+" = "+value)
	}
}

func TestEnv(t *testing.T) {
	r := envRun(t).must(t, Options{Joints: simulatorOrder})
	s := r.Policy.Spec()
	same(t, "joints", s.Joints, simulatorOrder)
	same(t, "rate and pose", []any{s.RateHz, s.DefaultPose}, []any{50, f32{0.1, 0, -1.5, -1.5}})
	same(t, "gains", []f32{s.Kp, s.Kd}, []f32{{25, 25, 40, 41}, {0.5, 0.5, 1, 1}})
	same(t, "commands", s.Commands, sampleCommands)
	same(t, "terms", s.Observations[0].Terms, []policy.Term{
		{Kind: policy.AngularVelocity, Scale: f32{0.25, 0.25, 0.25}, Clip: limit(9), ClipFirst: true},
		{Kind: policy.CommandTerm},
		{Kind: policy.JointPosition, Of: []string{"r_hip", "r_knee", "l_hip", "l_knee"}},
		{Kind: policy.JointVelocity, Of: []string{"l_hip", "r_knee"}},
		{Kind: policy.LastAction},
		heightScan(policy.Grid{X: f32{-0.15, -0.05, 0.05, 0.15}, Y: f32{-0.05, 0.05}, Height: 0.5}),
	})
	same(t, "action", s.Action, policy.Action{
		TorqueBeyondRange: true,
		From:              "actor.actions", Scale: f32{0.125, 0.125, 0.25, 0.25},
		TargetClip: ranges{*limit(3.4e38), *limit(3.4e38), {-2, 0}, {-2, 0}},
	})
}

func TestEnvGroupHistoryAndOffset(t *testing.T) {
	run := envRun(t,
		"history_length: null", "history_length: 3", "use_default_offset: true", "use_default_offset: false")
	s := run.with("exported/policy.onnx", onnx(72, 4)).must(t, Options{Joints: simulatorOrder}).Policy.Spec()
	same(t, "history", s.Observations[0].History, policy.History{Frames: 3, ByTerm: true, FillFirst: true})
	same(t, "offset", s.Action.Offset, f32{7, 7, 7, 7})
}

func TestEnvGroupsFromAgent(t *testing.T) {
	r := envRun(t, "mine:privileged", "mdp:projected_gravity").with("exported/policy.onnx", onnx(27, 4)).
		with("params/agent.yaml", "obs_groups: {policy: [critic, policy]}\nempirical_normalization: true").
		must(t, Options{Joints: simulatorOrder})
	same(t, "inputs", r.Policy.Spec().Networks[0].Inputs["obs"], []string{"critic", "policy"})
	r.warned(t, "normaliser")
}

const armAction = "actions:\n  arm:\n    class_type: mine:HoldAction\n  joint_pos:"

func TestEnvSkipsAnActionThatTakesNothing(t *testing.T) {
	r := envRun(t, "actions:\n  joint_pos:", armAction).must(t, Options{Joints: simulatorOrder})
	r.warned(t, "skipped", "HoldAction")
}

func TestDescriptors(t *testing.T) {
	r := descriptorsRun(t).must(t, Options{})
	s := r.Policy.Spec()
	same(t, "values", []any{s.RateHz, s.Joints, s.Kp, s.Action}, []any{100,
		simulatorOrder, f32{30, 30, 30, 30},
		policy.Action{From: "actor.actions", Scale: f32{0.5, 0.5, 0.5, 0.5}, TorqueBeyondRange: true}})
	same(t, "joint term", s.Observations[0].Terms[2], policy.Term{
		Kind: policy.JointPosition, Of: []string{"r_knee", "l_hip"},
		Scale: f32{2, 2}, Clip: limit(3), ClipFirst: true, Frames: 3,
	})
	r.warned(t, "default applies")

	s = descriptorsRun(t, "[30.0, 30.0, 30.0, 30.0]", "[0, 0, 0, 0]").
		with("params/env.yaml", sample(t, "env/env.yaml")).
		must(t, Options{Sources: []string{"io_descriptors/IO_descriptors.yaml"}}).Policy.Spec()
	same(t, "from env.yaml", []any{s.Kp, s.Commands}, []any{f32{25, 25, 40, 41}, sampleCommands})

	s = descriptorsRun(t).must(t, Options{Joints: []string{"a", "b", "c", "d"}}).Policy.Spec()
	same(t, "renamed", s.Observations[0].Terms[2].Of, []string{"d", "a"})
}

func TestDescriptorsThatLeaveOutATermOnlyOrderTheJoints(t *testing.T) {
	run := envRun(t).with("io_descriptors/IO_descriptors.yaml", sample(t, "descriptors/walk_IO_descriptors.yaml"))
	want := envRun(t).must(t, Options{Joints: simulatorOrder}).Policy.Spec()
	same(t, "spec", run.must(t, Options{}).Policy.Spec(), want)
	_, err := run.try(t, Options{Joints: biped.JointNames()})
	refused(t, err, "--joints gives another")
}

func TestRLSar(t *testing.T) {
	r := rlSarRun(t).must(t, Options{})
	s := r.Policy.Spec()
	same(t, "joints", s.Joints, []string{"r_hip", "l_hip", "r_knee", "l_knee"})
	same(t, "rate and pose", []any{s.RateHz, s.DefaultPose}, []any{50, f32{0.5, -0.5, 1, -1}})
	same(t, "gains", s.Kp, f32{10, 11, 12, 13})
	same(t, "observation", s.Observations[0], policy.Observation{
		Name: "obs", Clip: limit(50), History: policy.History{Ages: []int{0, 2}, ByTerm: true},
		Terms: []policy.Term{
			term(policy.CommandTerm, 2, 2, 0.25), term(policy.JointVelocity, 0.01, 0.01, 0.01, 0.01), lastAction,
		},
	})
	same(t, "clip", s.Action.Clip, ranges{{-1, 1}, {-2, 2}, {-3, 3}, {-4, 5}})
	r.warned(t, "walker.pt", "only ONNX file", "default applies")

	same(t, "oldest first", stack([]int{2, 1, 0}), policy.History{Frames: 3})
	same(t, "newest first", stack([]int{0, 1, 2}), policy.History{Frames: 3, NewestFirst: true})

	r = rlSarRun(t).with("walker.onnx", onnx(22, 4)).must(t, Options{Robot: robotOf("a", "b", "c", "d")})
	same(t, "other names", r.Policy.Spec().Joints, []string{"c", "a", "d", "b"})
	same(t, "model", r.Policy.Spec().Networks[0].File, "walker.onnx")
	r.warned(t, "by their place")
}

func mjlabRun(width int, pairs ...string) files {
	values := map[string]string{
		"joint_names":       "l_hip,r_hip,l_knee,r_knee",
		"joint_stiffness":   "10.000,10.000,20.000,20.000",
		"joint_damping":     "1.000,1.000,2.000,2.000",
		"default_joint_pos": "0.100,-0.100,-1.500,-1.500",
		"action_scale":      "0.25",
		"observation_names": "joint_pos,command",
	}
	for i := 0; i < len(pairs); i += 2 {
		values[pairs[i]] = pairs[i+1]
	}
	g := onnxtest.Dense(width, 4)
	for key, value := range values {
		g.Metadata(key, value)
	}
	return files{"2026.onnx": string(g.Bytes())}
}

func TestMetadata(t *testing.T) {
	for _, clip := range [][2]string{
		{"observation_terms_clip", "-3.000;3.000,-inf;inf"},
		{"observation_term_clip", "[-3.0, 3.0],None"},
	} {
		s := mjlabRun(11, clip[0], clip[1],
			"observation_terms_scale", "0.500,2.000;2.000;0.250", "observation_terms_history_length", "2.000,0.000").
			must(t, Options{RateHz: 50}).Policy.Spec()
		same(t, "terms", s.Observations[0].Terms, []policy.Term{
			{Kind: policy.JointPosition, Scale: f32{0.5, 0.5, 0.5, 0.5}, Clip: limit(3), ClipFirst: true, Frames: 2},
			term(policy.CommandTerm, 2, 2, 0.25),
		})
		same(t, "gains", []any{s.Kp, s.Kd}, []f32{{10, 10, 20, 20}, {1, 1, 2, 2}})
	}
	r := mjlabRun(27, "observation_names", "height_scan,phase,command").must(t, Options{RateHz: 100, PhasePeriod: 0.5})
	r.warned(t, "remove `zero_below`")
	s := r.Policy.Spec()
	same(t, "rate, scan and phase",
		[]any{s.RateHz, s.Observations[0].Terms[0].External.Size, s.Observations[0].Terms[1].Period},
		[]any{100, 22, time.Second / 2})
	mjlabRun(7, "action_scale", "0.4,0.2,0.4,0.2").must(t, Options{RateHz: 50}).warned(t, "order of the actuators")
}

func TestRefusals(t *testing.T) {
	urdf := robotOf(simulatorOrder...)
	urdf.OrderKnown = false
	ordered, wired, rated := Options{Joints: simulatorOrder}, Options{Robot: biped}, Options{RateHz: 50}
	for _, c := range []struct {
		want string
		run  files
		o    Options
	}{
		{"give --robot", deployRun(t), Options{}},
		{"means nothing", deployRun(t), Options{Robot: urdf}},
		{"past the 2 joints", deployRun(t), Options{Robot: robotOf("a", "b")}},
		{"--joints has 1 names", deployRun(t), Options{Joints: []string{"a"}}},
		{"index 2 appears twice", deployRun(t, "3, 1]", "3, 2]"), wired},
		{"goes up to index 3", deployRun(t, ", 13.0]", "]"), wired},
		{`deploy.yaml:25:16: observations.clock`, deployRun(t, "gait_phase:", "clock:     "), wired},
		{`unknown observation term "beat"`,
			deployRun(t, "gait_phase: {params: {period: 0.6}", "beat: {params: {command_name: base_velocity}"), wired},
		{"--phase-period", deployRun(t, "period: 0.6", ""), wired},
		{"does not fit the model", deployRun(t).with("exported/policy.onnx", onnx(20, 4)), wired},
		{"--action", deployRun(t).with("exported/policy.onnx", onnx(17, 8)), wired},
		{"agent.yaml:1:", deployRun(t).with("params/agent.yaml", "a: [1"), wired},
		{"env.yaml:1:", envRun(t).with("params/env.yaml", "a: [1"), ordered},
		{"both ", deployRun(t).with("old.yaml", sample(t, "deploy/deploy.yaml")), wired},
		{"depends on the simulator", envRun(t), wired},
		{"matches none of the joints", envRun(t), Options{Joints: []string{"l_hip", "r_hip", "l_calf", "r_calf"}}},
		{`unknown observation term "foot_height"`, envRun(t, ":base_ang_vel", ":foot_height"), ordered},
		{"modifiers run Python", envRun(t, "modifiers: null", "modifiers: [{func: a}]"), ordered},
		{`matches both "l_.*" and ".*_knee"`, envRun(t, "l_hip: 0.1", "l_.*: 0.1"), ordered},
		{"not a regular expression", envRun(t, "- .*_hip", "- (hip"), ordered},
		{"not a velocity command", envRun(t, "limit_ranges: {lin_vel_x", "limit_ranges: {pos_x"), ordered},
		{"--kp and --kd", envRun(t, "stiffness: 25.0", "stiffness: null"), ordered},
		{"unknown action term arm (HoldAction); the network gives actions [1 6], and the known terms take only 4",
			envRun(t, "actions:\n  joint_pos:", armAction).with("exported/policy.onnx", onnx(24, 6)), ordered},
		{"direct workflow", files{"env.yaml": "sim: {dt: 0.005}\ndecimation: 4\nobservation_space: 48"}, ordered},
		{"examples/export", files{"env.yaml": sample(t, "env/env.yaml"), "model_9.pt": ""}, ordered},
		{"cannot describe", descriptorsRun(t).with("exported/policy.onnx", onnx(13, 4)), Options{}},
		{"extras.modifiers", descriptorsRun(t, "    shape: [2]", "    extras: {modifiers: [a]}"), Options{}},
		{"only renames", descriptorsRun(t), Options{Joints: biped.JointNames()}},
		{`unknown observation term "phase"`, rlSarRun(t, `"dof_vel"`, `"phase"`), Options{}},
		{"an index is past the 4 joints", rlSarRun(t, "  clip_obs", "  wheel_indices: [4]\n  clip_obs"), Options{}},
		{"state_mapping: this key is from an earlier rl_sar", rlSarRun(t, "joint_mapping", "state_mapping"), Options{}},
		{"hip_scale_reduction: this key",
			rlSarRun(t, "  clip_obs", "  hip_scale_reduction: 0.5\n  clip_obs"), Options{}},
		{"use_history: this key", rlSarRun(t, "  observations:", "  use_history: True\n  #"), Options{}},
		{"have 11 values", rlSarRun(t, "num_observations: 11", "num_observations: 12"), Options{}},
		{"found 2 ONNX files", rlSarRun(t).with("other.onnx", onnx(22, 4)), Options{}},
		{"give it with --rate", mjlabRun(7), Options{}},
		{`unknown observation term "feet"`, mjlabRun(7, "observation_names", "feet"), rated},
		{`found "nan"`, mjlabRun(7, "action_scale", "nan"), rated},
		{"no usable gains", mjlabRun(7, "joint_stiffness", "1.000", "joint_damping", "-0.000"), rated},
		{"use --preset", files{"a.onnx": onnx(45, 12)}, Options{}},
		{`did you mean "genesis"`, files{"a.onnx": onnx(45, 12)}, Options{Preset: "genisis"}},
		{"with --joints", files{"a.onnx": onnx(45, 12)}, Options{Preset: "genesis", Robot: biped}},
		{"takes two ONNX files", files{"a.onnx": onnx(2100, 2)}, Options{Preset: "walk-these-ways"}},
		{"6 x 45", files{"a.onnx": onnx(270, 12)}, Options{Preset: "genesis"}},
	} {
		t.Run(c.want, func(t *testing.T) {
			parent := t.TempDir()
			c.o.Dir = filepath.Join(parent, "deep", "out")
			_, err := c.run.try(t, c.o)
			refused(t, err, c.want)
			same(t, "left behind", contents(t, parent), files{"./": ""})
		})
	}
}

func TestSavedForms(t *testing.T) {
	plain := rlSarRun(t)
	text := plain["config.yaml"]
	want := plain.must(t, Options{}).Policy.Spec()
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"---\n# mine\n" + strings.ReplaceAll(text, "\n", " # note\n\n"),
		strings.NewReplacer(
			"0.01", "1e-2", "50.0", `"50"`, "[10, 11,", "['10', 1.1e1,", "3, 1]", "3, 1.0,]",
		).Replace(text),
	} {
		same(t, saved, plain.with("config.yaml", saved).must(t, Options{}).Policy.Spec(), want)
	}
}

func FuzzConfig(f *testing.F) {
	widths := []int{17, 24, 12, 22}
	for i, name := range []string{
		"deploy/deploy.yaml", "env/env.yaml", "descriptors/walk_IO_descriptors.yaml", "rlsar/walker/config.yaml",
	} {
		f.Add(sample(f, name), uint8(i), true)
	}
	f.Fuzz(func(t *testing.T, text string, width uint8, joints bool) {
		o := Options{RateHz: 50}
		if joints {
			o.Joints = simulatorOrder
		}
		r, err := files{"config.yaml": text, "a.onnx": onnx(widths[width%4], 4)}.try(t, o)
		if err == nil && r.Summary() == "" {
			t.Error("there is no summary")
		}
	})
}

func FuzzMetadata(f *testing.F) {
	f.Add("l_hip,r_hip,l_knee,r_knee", "joint_pos,command", "1,2;2;3", "-inf;1,[0,1]", "0,1.000")
	f.Fuzz(func(t *testing.T, joints, terms, scale, clip, history string) {
		r, err := mjlabRun(7, "joint_names", joints, "observation_names", terms, "observation_terms_scale", scale,
			"observation_terms_clip", clip, "observation_terms_history_length", history).try(t, Options{RateHz: 50})
		if err == nil && len(r.Policy.Spec().Joints) != 4 {
			t.Errorf("the joints are %q", r.Policy.Spec().Joints)
		}
	})
}
