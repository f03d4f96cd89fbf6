package policy_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

// The action is the pair of joint speeds, so a test can make it anything.
const head = `format: 1
rate_hz: 50
joints: [a, b]
default_pose: [0.5, -1]
gains: {kp: 20, kd: 1}
commands: [{name: vx}, {name: f, default: 3}, {name: p, default: 0.5}, {name: zero, default: 0},
  {name: d, default: 0.5}]
`

func load(text string) (*policy.Policy, error) {
	root, err := yamlfile.Parse("policy.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return config.BuildPolicy(root, "test", testModels())
}

func start(t *testing.T, observation, action string) (*policy.Pipeline, *policy.Readings) {
	t.Helper()
	p, err := load(head + "observations:\n  obs: " + observation + "\n  speeds: {terms: [{term: joint_velocity}]}\n" +
		"networks: [{name: net, file: copy2.onnx, inputs: {x: speeds}}]\naction: {from: net.y, " + action + "}")
	if err != nil {
		t.Fatal(err)
	}
	return p.NewPipeline(), p.NewReadings()
}

// tick returns the observation under test.
func tick(pipe *policy.Pipeline, r *policy.Readings, speeds ...float32) []float32 {
	copy(r.Velocity, speeds)
	pipe.Observe(r)
	pipe.Infer()
	pipe.Commit(1)
	return pipe.Observation()[:len(pipe.Observation())-2]
}

func near(t *testing.T, what string, got []float32, want ...float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 3e-5 }) {
		t.Errorf("%s: got %g, want %g", what, got, want)
	}
}

func TestTerms(t *testing.T) {
	for term, want := range map[string][]float32{
		"gravity":                                                   {0.5, 0, -0.86603},
		"angular_velocity, scale: [1, 2, -1]":                       {1, 4, -3},
		"angular_velocity, scale: 0.5, clip: 1":                     {0.5, 1, 1},
		"angular_velocity, scale: 0.5, clip: 1, clip_first: true":   {0.5, 0.5, 0.5},
		"linear_velocity, offset: -4, scale: {z: 2, '*': 1}":        {0, 1, 4},
		"acceleration":                                              {0, 0, 9.81},
		"joint_position":                                            {0.5, 3},
		"joint_position, joints: [b], absolute: true":               {2},
		"joint_velocity, joints: [b, a]":                            {8, 7},
		"command, commands: [f, vx]":                                {3, 0.25},
		"quaternion, order: xyzw":                                   {0, 0.25882, 0, 0.96593},
		"constant, values: [4, 2]":                                  {4, 2},
		"phase, period_s: 0.8":                                      {0, 1},
		"phase, period_s: 0.08, start_tick: 1":                      {1, 0},
		"phase, period_s: 0.8, zero_below: 0.25":                    {0, 1},
		"phase, period_s: 0.8, zero_below: 0.26":                    {0, 0},
		"foot_contact, feet: [l, r], threshold_n: 5":                {0, 1},
		"external, name: scan, size: 2, scale: 5":                   {5, 10},
		"gait_clock, commands: [f, p, zero, zero, d]":               {-0.36812, 0.36812, 0.36812, -0.36812},
		"gait_clock, commands: [f, zero, p, zero, vx]":              {-0.96316, -0.96316, 0.68455, 0.68455},
		"gait_clock, commands: [f, zero, p, zero, d], pacing: true": {-0.36812, 0.36812, -0.36812, 0.36812},
	} {
		pipe, r := start(t, "{terms: [{term: "+term+"}]}", "scale: 1")
		r.Quaternion = [4]float32{0.96593, 0, 0.25882, 0} // 30° nose down
		r.Gyro, r.LinearVelocity = [3]float32{1, 2, 3}, [3]float32{4, 5, 6}
		r.Position = []float32{1, 2}
		r.Commands[0] = 0.25
		r.FootForce, r.External = []float32{5, 6}, [][]float32{{1, 2}}
		near(t, term, tick(pipe, r, 7, 8), want...)
	}
}

func TestHistory(t *testing.T) {
	const terms = "terms: [{term: joint_velocity, joints: [a]}, {term: joint_velocity, joints: [b]%s}]"
	for _, c := range []struct {
		history, own  string
		second, fifth []float32
	}{
		{"frames: 3", "", []float32{0, 0, 1, -1, 2, -2}, []float32{3, -3, 4, -4, 5, -5}},
		{"frames: 3, order: newest_first", "", []float32{2, -2, 1, -1, 0, 0}, []float32{5, -5, 4, -4, 3, -3}},
		{"frames: 3, layout: by_term, fill: first", "", []float32{1, 1, 2, -1, -1, -2}, []float32{3, 4, 5, -3, -4, -5}},
		{"frames: 3, layout: by_term", ", frames: 1", []float32{0, 1, 2, -2}, []float32{3, 4, 5, -5}},
		{"layout: by_frame", ", frames: 2", []float32{-1, 2, -2}, []float32{-4, 5, -5}},
		{"ages: [0, 3]", "", []float32{2, -2, 0, 0}, []float32{5, -5, 2, -2}},
	} {
		pipe, r := start(t, "{"+strings.Replace(terms, "%s", c.own, 1)+", history: {"+c.history+"}}", "scale: 1")
		for range 2 { // a reset forgets it all
			tick(pipe, r, 1, -1)
			near(t, c.history, tick(pipe, r, 2, -2), c.second...)
			tick(pipe, r, 3, -3)
			r.Velocity[0] = 99 // a tick that is not committed
			pipe.Observe(r)
			tick(pipe, r, 4, -4)
			near(t, c.history, tick(pipe, r, 5, -5), c.fifth...)
			pipe.Reset()
		}
	}
}

func TestAction(t *testing.T) {
	for action, want := range map[string][]float32{
		"scale: {a: 0.5, b: 0.25}":            {1.5, -2},
		"scale: 1, clip: 3":                   {2.5, -4},
		"scale: 1, clip: [[0, 1], [-2, 2]]":   {1.5, -3},
		"scale: 1, offset: 0":                 {2, -4},
		"scale: 1, target_clip: {b: [-2, 0]}": {2.5, -2},
		"scale: 1, smoothing: 0.75":           {1, -2},
		"scale: [1, 0.5], joints: [b, a]":     {-1.5, 1},
	} {
		pipe, r := start(t, "{terms: [{term: gravity}]}", action)
		for range 2 {
			tick(pipe, r, 2, -4)
			near(t, action, pipe.Targets(), want...)
			pipe.Reset()
		}
	}
}

func TestFadeStartsFromTheDefaultPose(t *testing.T) {
	pipe, r := start(t, "{terms: [{term: last_action}]}", "scale: 1, offset: 0")
	copy(pipe.Action(), []float32{1.5, 1})
	pipe.Commit(0.5)
	near(t, "targets", pipe.Targets(), 1, 0)
	near(t, "fed back", tick(pipe, r), 1, 0)
}

func TestEarlierActions(t *testing.T) {
	const lastActions = "{terms: [{term: last_action}, {term: last_action, delay: 1, joints: [b]}]}"
	pipe, r := start(t, lastActions, "scale: 1, clip: 5")
	near(t, "first", tick(pipe, r, 1, 9), 0, 0, 0)
	near(t, "second", tick(pipe, r, 3, 4), 1, 5, 0)
	near(t, "third", tick(pipe, r, 0, 0), 3, 4, 5)
}

func TestClocksDoNotDrift(t *testing.T) {
	const clocks = "{terms: [{term: phase, period_s: 0.8}, {term: gait_clock, commands: [f, p, zero, zero, d]}]}"
	pipe, r := start(t, clocks, "scale: 1")
	first := slices.Clone(tick(pipe, r))
	for range 24*time.Hour/time.Second - 1 {
		pipe.Skip(49)
		tick(pipe, r)
	}
	pipe.Skip(49)
	near(t, "a day later", tick(pipe, r), first...)
}

func TestChainAndState(t *testing.T) {
	p, err := load(head + `observations: {speeds: {terms: [{term: joint_velocity}]}}
networks:
  - {name: adder, file: sum2.onnx, inputs: {x: speeds}, state: {sum: next}}
  - {name: last, file: copy2.onnx, inputs: {x: ["adder.next[1:]", "speeds[:1]"]}}
action: {from: last.y, scale: 1}`)
	if err != nil {
		t.Fatal(err)
	}
	pipe, r := p.NewPipeline(), p.NewReadings()
	for range 2 {
		tick(pipe, r, 1, 10)
		r.Velocity[1] = float32(math.Inf(1))
		pipe.Observe(r)
		pipe.Infer()
		if pipe.Finite() {
			t.Error("an infinite state passes")
		}
		tick(pipe, r, 2, 20)
		near(t, "action", pipe.Action(), 30, 2)
		pipe.Reset()
	}
}

func TestMistakesAreExplained(t *testing.T) {
	const good = head + `observations:
  obs: {terms: [{term: joint_velocity}]}
networks: [{name: net, file: copy2.onnx, inputs: {x: obs}}]
action: {from: net.y, scale: 1}`
	for _, c := range [][3]string{
		{"copy2", "copy12", `policy.yaml:9:3: observation "obs" has 2 values, but input "x" of copy12.onnx takes 12` +
			"\n  12 is 6 x 2: was the policy trained with `history: {frames: 6}`?"},
		{"joint_velocity}", "joint_velocity}, {term: linear_velocity}", "without linear_velocity"},
		{"]}\nnet", "], history: {frames: 4}}\nnet", "without history"},
		{"copy2", "copy5", "3 too few: was it trained with linear_velocity"},
		{"copy2", "sum2", `no output "y"`},
		{
			"copy2.onnx, inputs: {x: obs}}]\naction: {from: net.y",
			"sum2.onnx, inputs: {x: obs}}]\naction: {from: net.next",
			`nothing feeds input "sum"`,
		},
		{"copy2", "../copy2", "inside its folder"},
		{"copy2", "absent", "absent.onnx"},
		{"{x: obs}", "{obs: obs}", `did you mean "x"`},
		{"{x: obs}", "{x: ob}", `did you mean "obs"`},
		{"from: net.y", "from: 'net.y[1:3]'", "reaches past"},
		{"from: net.y", "from: 'net.y[1:]'", "drives 2 joints"},
		{"from: net.y", "from: y", "nothing reads"},
		{", scale: 1", "", "action.scale: this is required"},
		{"joint_velocity}", "joint_velocty}", `did you mean "joint_velocity"`},
		{"joint_velocity}", "joint_velocity, joints: [a, c]}", `no joint "c"`},
		{"joint_velocity}", "joint_velocity, period_s: 1}", `unknown key "period_s"`},
		{"joint_velocity}", "joint_velocity, frames: 2}", "how they are stacked"},
		{"rate_hz: 50", "rate_hz: 25", "policy.yaml:2:1: found 25, expected 30 to 1000"},
		{"[a, b]", "[a, a]", "appears twice"},
		{"[0.5, -1]", "{a: 0.5}", `no pattern matches "b"`},
		{"kp: 20", "kp: -20", "kp must be positive"},
		{"{name: vx}", "{name: vx, default: 1}", "takes no default"},
		{"{name: vx}", "{name: x}", "needs a `default`"},
	} {
		if _, err := load(strings.Replace(good, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func FuzzPolicyFile(f *testing.F) {
	f.Add(head + `observations:
  o: {terms: [{term: last_action, delay: 2, frames: 1}], history: {frames: 2, fill: first}}
networks: [{name: n, file: sum2.onnx, inputs: {x: ["o[0:2]"]}, state: {sum: next}}]
action: {from: n.next, scale: 1, clip: [[0, 1], [0, 2]]}`)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := load(text)
		if err != nil {
			return
		}
		pipe := p.NewPipeline()
		pipe.Observe(p.NewReadings())
		pipe.Infer()
		pipe.Commit(1)
		if len(pipe.Targets()) != len(p.Spec().Joints) {
			t.Errorf("%d targets", len(pipe.Targets()))
		}
	})
}
