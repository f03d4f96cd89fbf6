package importer

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
)

// doubted wants one doubt in the folder, which the import warned of too.
func (r *Result) doubted(t testing.TB, phrases ...string) {
	t.Helper()
	doubts := r.Policy.Spec().Doubts
	if len(doubts) != 1 {
		t.Fatalf("want one doubt, with %q; got %q", phrases, doubts)
	}
	says(t, doubts[0].String(), phrases...)
	r.warned(t, phrases...)
}

func (r *Result) unflagged(t testing.TB) {
	t.Helper()
	same(t, "warnings and doubts", []any{r.Warnings, r.Policy.Spec().Doubts}, []any{[]string{}, nil})
}

// trainedEnv agrees with the sample deploy.yaml.
const trainedEnv = `
sim: {dt: 0.005}
decimation: 4
scene:
  robot:
    init_state: {joint_pos: {r_hip: 0.5, l_hip: -0.5, r_knee: 1.0004, l_knee: -1}}
    actuators:
      legs:
        joint_names_expr: [.*]
        stiffness: {l_hip: 10, l_knee: 11, r_hip: 12, r_knee: 13}
        damping: {l_hip: 0.1, l_knee: 0.2, r_hip: 0.3, r_knee: 0.4}
observations:
  policy:
    base_ang_vel: {func: "m:base_ang_vel", clip: [-9, 9], scale: 0.2, history_length: 2}
    stick_commands: {func: "m:generated_commands", params: {command_name: base_velocity}, scale: [2, 2, 0.25]}
    joint_pos: {func: "m:joint_pos", params: {asset_cfg: {joint_names: [l_knee, l_hip], preserve_order: true}}}
    gait_phase: {func: "m:gait_phase", params: {period: 0.6}}
    last_action: {func: "m:last_action"}
actions:
  legs: {class_type: "m:JointPositionAction",
    joint_names: [.*], scale: {r_hip: 0.1, l_hip: 0.2, r_knee: 0.3, l_knee: 0.4}}
commands:
  base_velocity:
    ranges: {lin_vel_x: [-0.1, 0.1], lin_vel_y: [-0.1, 0.1], ang_vel_z: [-0.3, 0.3]}
    limit_ranges: {lin_vel_x: [-0.5, 1.5], lin_vel_y: [-0.25, 0.25], ang_vel_z: [-2, 2]}
curriculum:
  a: {func: "m:lin_vel_cmd_levels"}
  b: {func: "m:ang_vel_cmd_levels"}
`

func trainedRun(t testing.TB, edits ...string) files {
	return deployRun(t).with("params/env.yaml", strings.NewReplacer(edits...).Replace(trainedEnv))
}

func TestAStaleDeployIsFlagged(t *testing.T) {
	trainedRun(t).must(t, Options{Robot: biped}).unflagged(t)
	const phase, action = "    gait_phase: {func: \"m:gait_phase\", params: {period: 0.6}}\n",
		"    last_action: {func: \"m:last_action\"}\n"
	for want, edit := range map[string][]string{
		"rate in Hz; taking 50":   {"decimation: 4", "decimation: 2"},
		"stiffness":               {"l_knee: 11", "l_knee: 12"},
		"damping":                 {"r_hip: 0.3", "r_hip: 0.35"},
		"action's scale":          {"r_knee: 0.3", "r_knee: 0.25"},
		"action's offset":         {"joint_names: [.*], scale", "use_default_offset: false, joint_names: [.*], scale"},
		"action's joints":         {"joint_names: [.*]", "preserve_order: true, joint_names: [l_.*, r_.*]"},
		"terms or their order":    {phase + action, action + phase},
		"scale of base_ang_vel":   {"scale: 0.2,", "scale: 0.25,"},
		"scale of last_action":    {`"m:last_action"`, `"m:last_action", scale: 2`},
		"history of base_ang_vel": {"history_length: 2", "history_length: 3"},
		"clip of base_ang_vel":    {"[-9, 9]", "null"},
		"joints of joint_pos":     {"preserve_order: true", "preserve_order: false"},
		"period of gait_phase":    {"period: 0.6", "period: 0.5"},
		"default pose":            {"l_knee: -1}", "l_knee: -1.1}"},
	} {
		t.Run(want, func(t *testing.T) {
			trainedRun(t, edit...).must(t, Options{Robot: biped}).doubted(t, "deploy.yaml and env.yaml disagree", want)
		})
	}
	// What cannot be read of env.yaml hides no other difference.
	trainedRun(t, "r_hip: 0.5", "tail: 0.5", "scale: 0.2,", "scale: 1,").
		must(t, Options{Robot: biped}).doubted(t, "scale of")
}

func TestACommandStaysWhereTrainingWent(t *testing.T) {
	const turning = "  b: {func: \"m:ang_vel_cmd_levels\"}\n"
	for _, deployed := range []bool{true, false} {
		yawRate := func(edits ...string) policy.Range {
			run, o := trainedRun(t, edits...), Options{Robot: biped}
			if !deployed {
				delete(run, "params/deploy.yaml")
				o.Joints = simulatorOrder
			}
			commands := run.must(t, o).Policy.Spec().Commands
			same(t, "vx", commands[0].Range, f32{-0.5, 1.5})
			return commands[2].Range
		}
		same(t, "with a curriculum", yawRate(), limit(2))
		same(t, "with none", yawRate(turning, ""), limit(0.3))
		same(t, "with one set to None", yawRate(turning, "  b: null\n"), limit(0.3))
		same(t, "with a fork's own", yawRate("ang_vel_cmd_levels", "command_levels"), limit(2))
	}
}

func TestAMissingNormaliserIsFlaggedForEveryTrainer(t *testing.T) {
	g := onnxtest.New()
	centred := g.Op("Sub", g.Input("obs", 1, 17), g.Random(1, 17))
	g.Output("actions", g.Layers(g.Op("Div", centred, g.Floats(slices.Repeat(f32{2}, 17), 17)), 17, 4))
	for _, agent := range []string{
		"empirical_normalization: true",
		"{policy: MlpPolicy, normalize_input: true}",
		"params: {config: {normalize_input: true}}",
		"{models: {}, agent: {state_preprocessor: RunningStandardScaler}}",
	} {
		run, o := trainedRun(t).with("params/agent.yaml", agent), Options{Robot: biped}
		run.must(t, o).doubted(t, "does not begin with a normaliser")
		run.with("exported/policy.onnx", string(g.Bytes())).must(t, o).unflagged(t)
		off := strings.NewReplacer("true", "False", "RunningStandardScaler", "null").Replace(agent)
		run.with("params/agent.yaml", off).must(t, o).unflagged(t)
	}
}

func TestRLGamesClips(t *testing.T) {
	clips := func(text string) *Result {
		return trainedRun(t).with("params/agent.yaml", "params: {env: "+text+"}").must(t, Options{Robot: biped})
	}
	r := clips("{clip_observations: 5.0, clip_actions: 1.0}")
	r.unflagged(t)
	s := r.Policy.Spec()
	same(t, "clips", []any{s.Observations[0].Clip, s.Action.Clip[3]}, []any{limit(5), limit(1)})
	clips("{clip_observations: .inf, clip_actions: 100}").doubted(t, "clip_actions 100")
}

func TestAnyConfigIsComparedWithTheMetadata(t *testing.T) {
	agreeing := []string{
		"joint_names", "r_hip,r_knee,l_hip,l_knee", "default_joint_pos", "0.1,0.2,0.3,0.4",
		"joint_stiffness", "10,11,12,13", "joint_damping", "0.1,0.2,0.3,0.4", "action_scale", "0.125,0.25,0.125,0.25",
		"observation_names", "command,joint_vel,actions", "observation_terms_history_length", "2,2,2",
		"observation_terms_scale", "2;2;0.25,0.05,0.5;1;0.5;1",
	}
	with := func(pairs ...string) *Result {
		model := mjlabRun(22, slices.Concat(agreeing, pairs)...)["2026.onnx"]
		return ros2ControlRun(t).with("mine.onnx", model).must(t, Options{})
	}
	same(t, "doubts", with().Policy.Spec().Doubts, nil)
	with("observation_names", "joint_vel,command,actions").doubted(t, "the observation's terms")
	with("observation_terms_scale", "1,0.05,0.5;1;0.5;1").doubted(t, "the scale of command")
	with("observation_terms_history_length", "2,2,0").doubted(t, "the history of actions")
	with("joint_names", "l_hip,l_knee,r_hip,r_knee").warned(t, "the joints' order")
}

func TestPassiveJoints(t *testing.T) {
	linked := func(width int) files {
		return mjlabRun(width, "joint_names", "l_hip,l_rod,r_hip,l_knee,r_knee",
			"default_joint_pos", "0.1,9,0.2,0.3,0.4",
			"action_scale", "1,1,2,2")
	}
	for _, o := range []Options{{RateHz: 50, Robot: biped}, {RateHz: 50, Joints: simulatorOrder}} {
		s := linked(7).must(t, o).Policy.Spec()
		same(t, "powered", []any{s.Joints, s.DefaultPose, s.Kp, s.Action.Scale},
			[]any{simulatorOrder, f32{0.1, 0.2, 0.3, 0.4}, f32{10, 10, 20, 20}, f32{1, 1, 2, 2}})
	}
	_, err := linked(7).try(t, Options{RateHz: 50})
	refused(t, err, "name the powered ones")
	_, err = linked(8).try(t, Options{RateHz: 50, Robot: biped})
	refused(t, err, "the passive joints were left out")
}

func TestAnInputThatTheActionDoesNotNeed(t *testing.T) {
	for _, order := range [][]string{{"obs", "states"}, {"states", "obs"}} {
		for _, reader := range []string{"nothing", "the critic", "the actor"} {
			g := onnxtest.New()
			for _, name := range order {
				g.Input(name, 1, 45)
			}
			seen := "obs"
			if reader == "the actor" {
				seen = g.Op("Add", "obs", "states")
			}
			g.Output("actions", g.Layers(seen, 45, 12))
			if reader == "the critic" {
				g.Output("value", g.Layers("states", 45, 1))
			}
			r, err := files{"a.onnx": string(g.Bytes())}.try(t, Options{Preset: "robot-lab"})
			if reader == "the actor" {
				refused(t, err, "not recurrent state")
				continue
			}
			same(t, "inputs", must.Get(r, err).Policy.Spec().Networks[0].Inputs, map[string][]string{"obs": {"obs"}})
		}
	}
}

func TestAChainInOneFile(t *testing.T) {
	o := Options{Preset: "walk-these-ways"}
	same(t, "networks", len(files{"a.onnx": onnx(2100, 12)}.must(t, o).Policy.Spec().Networks), 1)
	_, err := files{"body.onnx": onnx(2102, 12)}.try(t, o)
	refused(t, err, "takes two")
}

func TestSimulatorsOrders(t *testing.T) {
	robot := &go2(t).Description
	same(t, "PhysX", byDepth(robot)[2:6], []string{"RL_hip_joint", "RR_hip_joint", "FL_thigh_joint", "FR_thigh_joint"})
	same(t, "Isaac Gym", byBranch(robot)[1:5],
		[]string{"FL_thigh_joint", "FL_calf_joint", "FR_hip_joint", "FR_thigh_joint"})
}

// demoEnv describes the demo policy as Isaac Lab would.
const demoEnv = `
sim: {dt: 0.005}
decimation: 4
scene:
  robot:
    init_state: {joint_pos: {.*_thigh_joint: 0.8, .*_calf_joint: -1.6}}
    actuators: {legs: {joint_names_expr: [.*], stiffness: 25, damping: 0.6}}
observations:
  policy:
    command: {func: "m:generated_commands", scale: [2, 2, 1]}
    gyro: {func: "m:base_ang_vel", scale: 0.25}
    gravity: {func: "m:projected_gravity"}
    angles: {func: "m:joint_pos_rel"}
    speeds: {func: "m:joint_vel_rel", scale: 0.05}
    action: {func: "m:last_action"}
    phase: {func: "m:gait_phase", params: {period: 0.4}}
actions: {legs: {class_type: "m:JointPositionAction", joint_names: [.*], scale: 0.25}}
commands: {base_velocity: {ranges: {lin_vel_x: [-0.6, 0.6], lin_vel_y: [-0.3, 0.3], ang_vel_z: [-1, 1]}}}
`

func TestATrialWalkFindsTheJointOrder(t *testing.T) {
	demo, _ := must.Get(config.DemoPolicy()).Files()
	run := files{"env.yaml": demoEnv, "policy.onnx": string(must.Get(fs.ReadFile(demo, "policy.onnx")))}
	robot := must.Get(config.LoadRobot("demo"))

	// The demo's legs run FR, FL, RR, RL, which no simulator would give for those names.
	// With its sides exchanged it still walks straight, so only a turn shows that order to be wrong.
	r := run.must(t, Options{Robot: robot})
	r.doubted(t, "`joints` is a guess", "no trial walk confirmed it")

	for i := range robot.Joints {
		robot.Joints[i].Name = "abcd"[i/3:][:1] + robot.Joints[i].Name
	}
	r = run.must(t, Options{Robot: robot})
	r.unflagged(t)
	same(t, "the order that walks", r.Policy.Spec().Joints, robot.JointNames())
	says(t, r.yaml(t), "leg by leg and by name; confirmed by a trial walk")
}
