package preflight

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

const sample = `format: 1
rate_hz: 50
joints: [FL_thigh_joint, FR_thigh_joint]
default_pose: 0.8
gains: {kp: 25, kd: 0.5}
observations:
  obs:
    terms: [{term: gravity}, {term: joint_position}]
networks: [{name: actor, file: p.onnx, inputs: {obs: obs}}]
action: {from: actor.actions, scale: 0.25}
`

// build loads the sample with pairs of old and new text replaced.
func build(t testing.TB, fsys fstest.MapFS, edits ...string) *policy.Policy {
	t.Helper()
	root, err := yamlfile.Parse("policy.yaml", []byte(strings.NewReplacer(edits...).Replace(sample)))
	if err != nil {
		t.Fatal(err)
	}
	p, err := config.BuildPolicy(root, "sample", fsys)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// network is a dense layer behind what first builds on the five observed values.
func network(first func(g *onnxtest.Graph, obs string) string) fstest.MapFS {
	g := onnxtest.New()
	return g.Output("actions", g.Layers(first(g, g.Input("obs", 1, 5)), 5, 2)).FS("p.onnx")
}

func plain() fstest.MapFS { return onnxtest.Dense(5, 2).FS("p.onnx") }

// withGolden adds one case of zeros, whose outputs are off by miss.
func withGolden(t testing.TB, fsys fstest.MapFS, p *policy.Policy, miss float32) fstest.MapFS {
	t.Helper()
	s := p.Model(0).NewSession()
	s.Run()
	s.Output(0)[1] += miss
	var b bytes.Buffer
	err := npz.Write(&b, npz.Array{Name: "obs", Shape: []int{1, len(s.Input(0))}, Data: s.Input(0)},
		npz.Array{Name: "actions", Shape: []int{1, 2}, Data: s.Output(0)})
	if err != nil {
		t.Fatal(err)
	}
	fsys["g.npz"] = &fstest.MapFile{Data: b.Bytes()}
	return fsys
}

var golding = []string{"p.onnx,", "p.onnx, golden: g.npz,"}

func TestStart(t *testing.T) {
	root := func(g *onnxtest.Graph, obs string) string { return g.Named("root", "Sqrt", obs) }
	for name, c := range map[string]struct {
		p              *policy.Policy
		warning, cause string
		unsafe         bool
	}{
		"golden": {p: build(t, withGolden(t, plain(), build(t, plain()), 0), golding...)},
		"wrong golden": {
			p:     build(t, withGolden(t, plain(), build(t, plain()), 0.01), golding...),
			cause: "case 0, value 1", unsafe: true,
		},
		"missing golden": {p: build(t, plain(), golding...), cause: "g.npz"},
		"NaN standing":   {p: build(t, network(root)), warning: `"root"`, cause: `"root"`, unsafe: true},
		"NaN later": {p: build(t, network(root), "gravity", "gravity, scale: -1"),
			warning: "might not stay finite"},
		"clipped safe": {p: build(t, network(root), "joint_position}]", "joint_position}]\n    clip: [0.5, 9]")},
	} {
		warnings, err := Start(c.p)
		rightCause := (err == nil) == (c.cause == "") && (err == nil || strings.Contains(err.Error(), c.cause))
		if !rightCause || errors.Is(err, ErrUnsafe) != c.unsafe {
			t.Errorf("%s: the error is %v, want %q", name, err, c.cause)
		}
		text := strings.Join(warnings, "\n")
		if (text == "") != (c.warning == "") || !strings.Contains(text, c.warning) {
			t.Errorf("%s: the warnings are %q, want %q", name, text, c.warning)
		}
	}
}

func TestRanges(t *testing.T) {
	fsys := onnxtest.Dense(7, 2).FS("p.onnx")
	fsys["e.onnx"] = onnxtest.Dense(14, 2).FS("e.onnx")["e.onnx"]
	p := build(t, fsys, "{term: gravity}, {term: joint_position}]",
		`{term: constant, values: [3], offset: 1, scale: -2},
      {term: command, commands: [vy], scale: 4}, {term: last_action},
      {term: joint_velocity, joints: [FL_thigh_joint], clip: 10, clip_first: true, scale: 0.5},
      {term: joint_velocity, clip: 10, scale: [0.5, 0.01]}]
    history: {frames: 2, order: newest_first}`,
		"networks: [", "networks: [{name: e, file: e.onnx, inputs: {obs: obs}}, ",
		"p.onnx, inputs: {obs: obs}", `p.onnx, inputs: {obs: ["obs[7:8]", "e.actions[1:]", "obs[:5]"]}`,
		"scale: 0.25", "scale: 1, clip: [-1, 3]")
	for i, want := range [][2][]float32{
		{{-8, -2, -1, -1, -5, -10, -1, -8, -2, -1, -1, -5, -10, -1}, {-8, 2, 3, 3, 5, 10, 1, 0, 2, 3, 3, 5, 10, 1}},
		{{-8, -100, -8, -2, -1, -1, -5}, {0, 100, -8, 2, 3, 3, 5}},
	} {
		if got := Ranges(p, i)["obs"]; !slices.Equal(got.Min, want[0]) || !slices.Equal(got.Max, want[1]) {
			t.Errorf("network %d: got %v, want %v", i, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	robot, err := config.LoadRobot("go2")
	if err != nil {
		t.Fatal(err)
	}
	normalised := network(func(g *onnxtest.Graph, obs string) string {
		mean, std := g.Floats([]float32{0, 0, -1, 0, 0}, 5), g.Floats([]float32{0.1, 0.1, 0.1, 0.2, 0.2}, 5)
		return g.Op("Div", g.Op("Sub", obs, mean), std)
	})
	huge := network(func(g *onnxtest.Graph, obs string) string { return g.Op("Mul", obs, g.Scalar(1e7)) })
	for _, c := range []struct {
		fsys  fstest.MapFS
		edits []string
		level Level
		want  string
	}{
		{normalised, nil, OK, "within 0.0 standard deviations"},
		{normalised, []string{"gravity", "gravity, scale: 9.81"}, Failure, "gravity z is 88.1"},
		{normalised, []string{"joint_position", "joint_position, absolute: true, scale: 2"},
			Failure, "joint_position FL_thigh_joint"},
		{normalised, []string{"joint_position", "command, commands: [vy, vx], scale: 2"},
			Warning, "command vx is 10.0"},
		{withGolden(t, plain(), build(t, plain()), 1), golding, Failure, "differs from the golden file"},
		{huge, nil, Failure, "beyond ±100"},
		{plain(), []string{"scale: 0.25", "scale: 0.25, offset: 3"}, Warning, "from the default pose"},
		{plain(), []string{"FR_thigh_joint", "FR_thigh"}, Failure, `did you mean "FR_thigh_joint"`},
		{plain(), []string{"pose: 0.8", "pose: -2.5"}, Failure, "outside its limits"},
		{plain(), nil, Warning, "RL_calf_joint, which will hold"},
		{plain(), []string{"term: gravity", "term: external, name: scan, size: 3"}, Warning, `"scan"`},
		{plain(), []string{"term: gravity", "term: linear_velocity"}, OK, "estimated"},
		{plain(), []string{"kp: 25, kd: 0.5", "kp: 0.5, kd: 25"}, Failure, "swapped"},
		{plain(), []string{"kd: 0.5", "kd: 10"}, Warning, "heavy damping"},
		{plain(), []string{"kd: 0.5", "kd: 0"}, Warning, "nothing damps"},
		{plain(), []string{"kp: 25", "kp: 900"}, Warning, "larger robot"},
		{plain(), []string{"kp: 25", "kp: 2"}, Warning, "too soft"},
		{plain(), []string{"kp: 25", "kp: [25, 40]"},
			Warning, "gains.kp is not left-right symmetric: 25 for FL_thigh_joint, 40 for FR_thigh_joint"},
		{plain(), []string{"scale: 0.25", "scale: [0.25, 0.125]"}, Warning, "action.scale is not"},
		{plain(), []string{"pose: 0.8", "pose: [0.8, 1]"}, Warning, "default_pose is not"},
		{plain(), []string{"pose: 0.8", "pose: [0.8, -0.8]"}, OK, "symmetric in 1 pairs"},
	} {
		found, err := Check(build(t, c.fsys, c.edits...), &robot.Description, robot.Limits)
		told := slices.ContainsFunc(found, func(f Finding) bool {
			return f.Level == c.level && strings.Contains(f.Message, c.want)
		})
		if err != nil || !told || found.Passed() == (c.level == Failure) {
			t.Errorf("%q: want %s %q, got %v, %v", c.edits, c.level, c.want, found, err)
		}
	}
}

func TestPairsByPlace(t *testing.T) {
	robot, err := config.LoadRobot("go2")
	if err != nil {
		t.Fatal(err)
	}
	byName := mirrorPairs(robot.JointNames(), nil)
	for i := range robot.Joints {
		robot.Joints[i].Name = "m" + string(rune('0'+i))
	}
	byPlace := mirrorPairs(robot.JointNames(), &robot.Description)
	if len(byName) != 6 || !slices.Equal(byPlace, byName) {
		t.Errorf("by name %v, by place %v", byName, byPlace)
	}
}

// BenchmarkStart has a network of the stock size.
func BenchmarkStart(b *testing.B) {
	fsys := onnxtest.Dense(5, 512, 256, 128, 2).FS("p.onnx")
	p := build(b, withGolden(b, fsys, build(b, fsys), 0), golding...)
	for b.Loop() {
		if _, err := Start(p); err != nil {
			b.Fatal(err)
		}
	}
}
