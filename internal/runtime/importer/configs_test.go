package importer

import (
	"encoding/json"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
)

func gymRun(t testing.TB, width int, edits ...string) files {
	return files{"walker.yaml": sample(t, "gym/walker.yaml", edits...), "policy_1.onnx": onnx(width, 4)}
}

func newtonRun(t testing.TB, model string) files {
	return files{"walker.yaml": sample(t, "newton/walker.yaml"), model: onnx(24, 4)}
}

func ros2ControlRun(t testing.TB, edits ...string) files {
	return files{
		"config.yaml": sample(t, "ros2control/config.yaml", edits...), "mine.onnx": onnx(22, 4),
		"../robot_control.yaml": sample(t, "ros2control/robot_control.yaml"),
	}
}

func mjswanRun(t testing.TB, edits ...string) files {
	return files{"walker.json": sample(t, "mjswan/walker.json", edits...),
		"walker.onnx": onnx(18, 4), "b.onnx": onnx(1, 1)}
}

func directRun(t testing.TB, width int) files {
	return files{"params/env.yaml": sample(t, "direct/env.yaml"), "exported/policy.onnx": onnx(width, 4)}
}

// pupperRun has a network of two layers: (x₀ - 1, 3x₁) through elu, then (a, b, a + b, 0.5) through tanh.
func pupperRun(t testing.TB, width int) files {
	first := slices.Repeat([][]float32{{0, 0}}, width)
	first[0], first[1] = f32{1, 0}, f32{0, 3}
	layer := func(activation string, weights [][]float32, bias f32) any {
		return map[string]any{"type": "dense", "activation": activation, "weights": []any{weights, bias}}
	}
	text := must.Get(json.MarshalIndent(map[string]any{
		"in_shape": []any{nil, width}, "observation_history": 2, "kp": 5, "action_scale": 0.75,
		"default_joint_pos":  f32{0.1, 0.2, 0.3, 0.4},
		"joint_lower_limits": f32{-1, -2, -3, -4}, "joint_upper_limits": f32{5, 6, 7, 8},
		"layers": []any{
			layer("elu", first, f32{-1, 0}), layer("tanh", [][]float32{{1, 0, 1, 0}, {0, 1, 1, 0}}, f32{0, 0, 0, 0.5}),
		},
	}, "", "\t"))
	return files{"walker.json": string(text), "config.yaml": sample(t, "pupper/config.yaml")}
}

func kinds(o policy.Observation) string {
	return list(each(o.Terms, func(t policy.Term) string { return string(t.Kind) }))
}

func guessed(r *Result) []string {
	return each(r.Policy.Spec().Doubts, func(d policy.Doubt) string { return d.Guessed })
}

func TestGym(t *testing.T) {
	r := gymRun(t, 24).must(t, Options{Robot: biped})
	s := r.Policy.Spec()
	same(t, "joints", s.Joints, []string{"r_hip", "l_hip", "r_knee", "l_knee"})
	same(t, "numbers", []any{s.RateHz, s.DefaultPose, s.Kp, s.Kd, s.Action.Scale[3], s.Commands[2].Range},
		[]any{100, f32{0.5, -0.5, 1, -1}, f32{10, 11, 12, 13}, f32{0.1, 0.2, 0.3, 0.4}, 0.25, f32{-1.5, 1.5}})
	same(t, "terms", s.Observations[0].Terms, []policy.Term{
		term(policy.LinearVelocity, 3, 3, 3), term(policy.AngularVelocity, 0.2, 0.2, 0.2), gravity,
		term(policy.CommandTerm, 3, 3, 0.5), position, term(policy.JointVelocity, 0.05, 0.05, 0.05, 0.05), lastAction,
	})
	same(t, "guessed", guessed(r), []string{"observations.obs"})

	const blind = "angular_velocity, gravity, command, joint_position, joint_velocity, last_action"
	for _, c := range []struct {
		width, stated, frames int
		want                  string
	}{{21, 21, 0, blind}, {63, 21, 3, blind}, {63, 63, 3, blind}, {23, 23, 0, blind + ", phase"}} {
		run := gymRun(t, c.width, "num_obs: 24", fmt.Sprint("num_obs: ", c.stated),
			"control_dt: 0.01", "simulation_dt: 0.002\ncontrol_decimation: 10")
		s := run.must(t, Options{Robot: biped}).Policy.Spec()
		same(t, "layout", []any{kinds(s.Observations[0]), s.Observations[0].History.Frames, s.RateHz},
			[]any{c.want, c.frames, 50})
	}
}

func TestNewton(t *testing.T) {
	s := newtonRun(t, "mjw_walker.onnx").with("physx_walker.onnx", onnx(24, 4)).must(t, Options{}).Policy.Spec()
	same(t, "mjw", []any{s.Joints, s.Kp, s.RateHz, s.Doubts}, []any{biped.JointNames(), f32{10, 20, 30, 40}, 50, nil})
	s = newtonRun(t, "PhysX_walker.onnx").must(t, Options{}).Policy.Spec()
	same(t, "physx", []any{s.Joints, s.DefaultPose, s.Kd, s.Armature},
		[]any{simulatorOrder, f32{0.1, 0.3, 0.2, 0.4}, f32{1, 3, 2, 4}, f32{0.01, 0.03, 0.02, 0.04}})
	same(t, "renamed", guessed(newtonRun(t, "policy.onnx").must(t, Options{})), []string{"joints"})
}

func TestROS2Control(t *testing.T) {
	s := ros2ControlRun(t).must(t, Options{}).Policy.Spec()
	same(t, "robot", []any{s.Joints, s.DefaultPose, s.RateHz, s.Doubts},
		[]any{[]string{"r_hip", "r_knee", "l_hip", "l_knee"}, f32{0.1, 0.2, 0.3, 0.4}, 100, nil})
	same(t, "action", []any{s.Action.Scale, s.Action.Clip[1]}, []f32{{0.125, 0.25, 0.125, 0.25}, {-2, 6}})
	o := s.Observations[0]
	same(t, "observation", []any{o.History, o.Terms[2], o.Clip},
		[]any{policy.History{Frames: 2, NewestFirst: true}, term(policy.LastAction, 0.5, 1, 0.5, 1), limit(50)})

	r := ros2ControlRun(t, "rl_kp", "default_dof_pos: [1, 1, 1, 1]\nrl_kp").must(t, Options{})
	same(t, "pose", r.Policy.Spec().DefaultPose, s.DefaultPose)
	r.doubted(t, "default_dof_pos")
}

func TestMjswan(t *testing.T) {
	s := mjswanRun(t).must(t, Options{}).Policy.Spec()
	same(t, "numbers", []any{s.Joints, s.RateHz, s.Kd[0], s.Action.Scale},
		[]any{simulatorOrder, 50, 0.5, f32{0.5, 0.5, 0.25, 0.25}})
	o := s.Observations[0]
	same(t, "history", o.History, policy.History{ByTerm: true, NewestFirst: true, FillFirst: true})
	same(t, "terms", o.Terms[:4], []policy.Term{
		{Kind: policy.Gravity, Frames: 2}, term(policy.JointPosition, 2, 2, 2, 2),
		{Kind: policy.LastAction, Of: []string{"l_hip"}, Frames: 2},
		{Kind: policy.LastAction, Of: []string{"r_hip"}, Frames: 2},
	})

	s = mjswanRun(t, `"stiffness"`, `"control_type": "torque", "stiffness"`).must(t, Options{}).Policy.Spec()
	same(t, "torque", []any{s.Action.Control[3], s.Kp[0], s.Kd[0]}, []any{policy.TorqueControl, 0, 0})
}

func TestMjswanLabelsPortsByPosition(t *testing.T) {
	g := onnxtest.New()
	memory := g.Input("a", 1, 4)
	sum := g.Op("Add", g.Layers(g.Input("b", 1, 12), 12, 4), memory)
	g.Output("x", g.Op("Tanh", sum)).Output("y", g.Op("Relu", sum)).Output("z", sum)
	s := files{"a.onnx": string(g.Bytes()),
		"a.json": `{"policy_joint_names":["a","b","c","d"],"default_joint_pos":[0,0,0,0],
		"action_scale":1,"stiffness":1,"damping":0.1,
		"onnx":{"meta":{"in_keys":["hx","obs"],"out_keys":[["next","hx"],"value","action"]}},
		"obs_config":{"obs":{"history_steps":3,"components":[{"name":"JointPositions"}]}}}`,
	}.must(t, Options{}).Policy.Spec()
	same(t, "wiring", []any{s.Networks[0].State, s.Networks[0].Inputs, s.Action.From},
		[]any{map[string]string{"a": "x"}, map[string][]string{"b": {"obs"}}, "actor.z"})
	same(t, "observation", []any{s.Observations[0].History, s.Observations[0].Terms[0].Absolute},
		[]any{policy.History{Frames: 3, NewestFirst: true, FillFirst: true}, true})
}

func TestPupper(t *testing.T) {
	r := pupperRun(t, 40).must(t, Options{})
	s := r.Policy.Spec()
	same(t, "numbers", []any{s.Joints, s.RateHz, s.Kp[0], s.Kd, s.Action.TargetClip[1],
		s.Action.TorqueBeyondRange, s.Doubts},
		[]any{simulatorOrder, 40, 5, f32{0.1, 0.2, 0.3, 0.4}, f32{-2, 6}, false, nil})
	same(t, "files", names(contents(t, r.Dir)), []string{"./", "policy.yaml", "walker.onnx"})

	pipe, readings := r.Policy.NewPipeline(), r.Policy.NewReadings()
	readings.Gyro = [3]float32{0.5, 0.25, 0}
	pipe.Observe(readings)
	pipe.Infer()
	same(t, "up, and the past", []f32{pipe.Observation()[9:12], pipe.Observation()[20:26]},
		[]f32{{0, 0, 1}, {0, 0, 0, 0, 0, -1}})
	a, b := math.Exp(-0.5)-1, 0.75
	for i, sum := range []float64{a, b, a + b, 0.5} {
		if got := float64(pipe.Action()[i]); math.Abs(got-math.Tanh(sum)) > 1e-6 {
			t.Errorf("action %d is %g, want %g", i, got, math.Tanh(sum))
		}
	}
	same(t, "without leaning", len(pupperRun(t, 34).must(t, Options{}).Policy.Spec().Observations[0].Terms), 5)
}

func TestDirectWorkflow(t *testing.T) {
	r := directRun(t, 130).must(t, Options{Joints: simulatorOrder})
	s := r.Policy.Spec()
	same(t, "numbers", []any{s.RateHz, s.DefaultPose, s.Kp[0], s.Kd[0], s.Action.Scale[0], s.Action.Clip[0]},
		[]any{100, f32{0, 0, -1.5, -1.5}, 25, 2, 0.5, limit(3)})
	same(t, "what stands in for the terms", r.Policy.Externals()[0].Size, 130)
	r.doubted(t, "cannot run yet", "5 frames of 26 values")

	r = directRun(t, 24).must(t, Options{Joints: simulatorOrder})
	same(t, "stock", []any{r.Policy.Spec().Observations[0].Terms, guessed(r)},
		[]any{stockIsaacTerms(), []string{"observations.obs"}})
}

func TestRefusalsOfMoreConfigs(t *testing.T) {
	pupper := func(from, to string) files {
		run := pupperRun(t, 40)
		return run.with("walker.json", strings.Replace(run["walker.json"], from, to, 1))
	}
	lone := ros2ControlRun(t)
	delete(lone, "../robot_control.yaml")
	for want, run := range map[string]files{
		"no usual set of them fits":    gymRun(t, 25, "num_obs: 24", "num_obs: 25"),
		"these joints have no names":   gymRun(t, 24, "leg_joint2motor_idx", "#"),
		"robot_control.yaml":           lone,
		"hip_scale_reduction_indices":  ros2ControlRun(t, "[0, 2]", "[0, 4]"),
		`term "Oscillators"`:           mjswanRun(t, "JointPos", "Oscillators"),
		`feeds the input "other"`:      mjswanRun(t, `["policy"]`, `["other"]`),
		"steps other than":             mjswanRun(t, `"joint_names": "isaac"`, `"pos_steps": [0, 8]`),
		"walker.json:13: this is not":  mjswanRun(t, "20.0,", "20.0,,"),
		`unknown activation "mish"`:    pupper(`"elu"`, `"mish"`),
		`only dense layers, not "gru"`: pupper(`"dense"`, `"gru"`),
		"finite numbers":               pupper("0.5\n", "null\n"),
		"has 40 rows":                  pupper("\t40\n", "\t41\n"),
		"does not state the order":     directRun(t, 24),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := run.try(t, Options{Robot: biped})
			refused(t, err, want)
		})
	}
}

func TestTheConfigIsChosenAmongOthers(t *testing.T) {
	other := sample(t, "gym/walker.yaml", "[10, 11,", "[99, 11,")
	run := gymRun(t, 24).with("biped.yaml", sample(t, "gym/walker.yaml")).with("walker.yaml", other)
	same(t, "by the robot's name", run.must(t, Options{Robot: biped}).Policy.Spec().Kp[0], 10)

	run = mjswanRun(t).with("b.json", sample(t, "mjswan/walker.json", "20.0", "99"))
	same(t, "by the model's name", run.must(t, Options{Sources: []string{"walker.onnx"}}).Policy.Spec().Kp[0], 20)

	run = trainedRun(t).with("summary.json", `{"loss": NaN}`).with("config.json", `{"clip_actions": 2}`)
	r := run.must(t, Options{Robot: biped})
	r.unflagged(t)
	same(t, "a logger's JSON is no config", r.Policy.Spec().Action.Clip, nil)
}

func TestARepositoryAsPublished(t *testing.T) {
	gym := sample(t, "gym/walker.yaml")
	r := files{
		"environment.yml": "name: mine", "logs/walker/exported/policies/policy_1.onnx": onnx(24, 4),
		"deploy/deploy_real/configs/biped.yaml": gym, "deploy/deploy_real/configs/g1.yaml": gym,
		"deploy/deploy_mujoco/configs/biped.yaml": strings.Replace(gym, "control_dt", "simulation_dt", 1),
	}.must(t, Options{Robot: biped})
	says(t, filepath.ToSlash(r.Source), "deploy_real/configs/biped.yaml")

	pupper := pupperRun(t, 40)
	r = files{"launch/walker.json": pupper["walker.json"],
		"launch/config.yaml": pupper["config.yaml"]}.must(t, Options{})
	same(t, "rate", r.Policy.Spec().RateHz, 40)
}

func TestEveryConfigAsPeopleSaveIt(t *testing.T) {
	for format, s := range formatSamples(t) {
		if path.Ext(s.file) == ".onnx" {
			continue
		}
		want := s.run.must(t, s.options).Policy.Spec()
		text, dir, name := s.run[s.file], path.Dir(s.file), path.Base(s.file)
		for form, saved := range map[string]struct{ name, text string }{
			"Windows":    {name, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")},
			"old Mac":    {name, strings.ReplaceAll(text, "\n", "\r")},
			"upper case": {strings.ToUpper(name), text},
		} {
			t.Run(string(format)+"/"+form, func(t *testing.T) {
				run := s.run.with(s.file, "")
				delete(run, s.file)
				got := run.with(path.Join(dir, saved.name), saved.text).must(t, s.options).Policy.Spec()
				same(t, "number of doubts", len(got.Doubts), len(want.Doubts))
				got.Doubts, got.Networks[0].File = want.Doubts, want.Networks[0].File // they repeat the file's name
				same(t, "policy", got, want)
			})
		}
	}
}

func FuzzMoreConfigs(f *testing.F) {
	for _, name := range []string{"gym/walker.yaml", "newton/walker.yaml",
		"ros2control/config.yaml", "direct/env.yaml"} {
		f.Add(sample(f, name), false)
	}
	f.Add(sample(f, "mjswan/walker.json"), true)
	f.Add(pupperRun(f, 34)["walker.json"], true)
	beside := files{"a.onnx": onnx(24, 4), "b.yaml": sample(f, "ros2control/robot_control.yaml"),
		"c.yaml": sample(f, "pupper/config.yaml")}
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		name := "walker.yaml"
		if isJSON {
			name = "walker.json"
		}
		if r, err := beside.with(name, text).try(t, Options{Joints: simulatorOrder}); err == nil && r.Summary() == "" {
			t.Error("there is no summary")
		}
	})
}
