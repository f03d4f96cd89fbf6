package hil

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/testenv"
)

var onlyKind = flag.String("kind", "", "TestRandomFaults runs only this kind of action: position, speed or torque")

// cast is a policy for the random runs, and the robots that it drives, by wiring.example.
type cast struct {
	kind, policy string
	robots       map[string]string
	wheels       bool
}

func randomCasts(t *testing.T) []cast {
	examples := filepath.Join(testenv.Root(t), "examples")
	on := func(names ...string) map[string]string {
		robots := map[string]string{"": config.Demo}
		for _, name := range names {
			robots[name] = filepath.Join(examples, "robots", name+".yaml")
		}
		return robots
	}
	position := cast{kind: "position", policy: config.Demo, robots: on("dynamixel", "feetech", "m8010", "mit-can")}
	rolling := filepath.Join(examples, "hil", "parts", "rolling-policy.yaml")
	casts := []cast{
		position, position, position,
		{"speed", rolling, map[string]string{"": "go2w", "mit-can": wheelsOn(t, canBus)}, true},
		{"torque", demoByTorque(t), on("m8010", "mit-can"), false},
	}
	return slices.DeleteFunc(casts, func(c cast) bool { return *onlyKind != "" && c.kind != *onlyKind })
}

func save(t *testing.T, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// canBus has motors whose angles wrap every 25 rad.
const canBus = "{type: mit_can, port: /dev/null%d, dialect: damiao, motor_timeout_s: 0.1, " +
	"ranges: {position_rad: 12.5, velocity_rad_s: 45, torque_nm: 54}}"

// wheelsOn is a Go2W's body on two direct buses, whose settings take the bus's number.
func wheelsOn(t *testing.T, bus string) string {
	text := "format: 1\nbase: go2w\nhardware:\n  imu: {type: witmotion, port: /dev/null9}\n" +
		fmt.Sprintf("  buses: {b0: "+bus+", b1: "+bus+"}\n  motors:\n", 0, 1)
	for i, name := range must.Get(config.LoadRobot("go2w")).JointNames() {
		text += fmt.Sprintf("    %s: {bus: b%d, id: %d, direction: %d}\n", name, i/8, 1+i%8, 1-i%2*2)
	}
	return save(t, t.TempDir(), "robot.yaml", []byte(text))
}

// demoByTorque is the demo policy with a second network, which works out the torque of its spring once a tick.
func demoByTorque(t *testing.T) string {
	dir := t.TempDir()
	demo := os.DirFS(filepath.Join(testenv.Root(t), "internal", "runtime", "config", "builtin", "policies", "demo"))
	save(t, dir, "policy.onnx", must.Get(fs.ReadFile(demo, "policy.onnx")))

	// The spring's output is the error in angle. With the angle, the last of those gives the actor's last action.
	g := onnxtest.New()
	g.Output("y", g.Op("Sub", g.Op("Mul", g.Input("action", 1, 12), g.Scalar(0.25)), g.Input("q", 1, 12)))
	save(t, dir, "spring.onnx", g.Bytes())
	g = onnxtest.New()
	g.Output("y", g.Op("Mul", g.Op("Add", g.Input("error", 1, 12), g.Input("q", 1, 12)), g.Scalar(4)))
	save(t, dir, "last.onnx", g.Bytes())

	head, _, _ := strings.Cut(string(must.Get(fs.ReadFile(demo, config.PolicyFile))), "networks:")
	save(t, dir, config.PolicyFile, []byte(strings.Replace(head, "kp: 25", "kp: 0", 1)+`
  before: {terms: [{term: joint_position}], history: {ages: [1]}}
networks:
  - {name: last, file: last.onnx, inputs: {error: "obs[33:45]", q: before}}
  - {name: actor, file: policy.onnx, inputs: {obs: ["obs[0:33]", last.y, "obs[45:47]"]}}
  - {name: spring, file: spring.onnx, inputs: {action: actor.actions, q: "obs[9:21]"}}
action: {from: spring.y, control: torque, scale: 25}
`))
	return dir
}

func TestTheExamplesOfWheelsAndTorquesPass(t *testing.T) {
	examples := filepath.Join(testenv.Root(t), "examples", "hil")
	folders := []string{filepath.Join(examples, "wheels"), filepath.Join(examples, "torque")}
	for _, s := range must.Get(LoadAll(folders, Defaults{})) {
		expectResult(t, (&Runner{Target: Sim}).Run(s, s.Seed), Passed)
	}
}

// Each cast must get along with no fault, or the random runs would show little.
func TestEveryKindOfActionGetsAlongOnEveryBus(t *testing.T) {
	for _, c := range randomCasts(t)[3:] {
		for _, robot := range c.robots {
			text := fmt.Sprintf("format: 1\nrobot: %q\npolicy: %q\nnoise: true\nduration_s: 3\n", robot, c.policy) +
				"timeline: [{command: [0.6, 0, 0]}]\n" +
				"expect: [{mode: policy, fell: false, count: {bad_state: 0}}, {from_s: 2, speed: {vx: [0.3, 0.8]}}]"
			expectResult(t, simulate(t, text), Passed)
		}
	}
}

func TestServosRefuseARobotWithAWheel(t *testing.T) {
	robot := wheelsOn(t, "{type: dynamixel, port: /dev/null%d}")
	policy := filepath.Join(testenv.Root(t), "examples", "hil", "parts", "rolling-policy.yaml")
	text := fmt.Sprintf("format: 1\nrobot: %q\npolicy: %q\nrefused: is a wheel, but", robot, policy)
	expectResult(t, simulate(t, text), Passed)
}

func TestASpeedWithNoActionBehindItIsABreach(t *testing.T) {
	joints := []hal.Joint{{Name: "wheel", Unbounded: true, MaxVelocity: 30, MaxTorque: 20}}
	for _, c := range []struct {
		inferred      bool
		rules         control.Rules
		speed, torque float32
		breach        bool
	}{
		{true, 0, 5, 5, false}, {false, 0, 0, 0, false}, {false, control.RuleBadState, 5, 0, true},
		{true, control.RuleBadAction, 5, 0, true}, {true, control.RuleBadAction, 0, 5, true},
	} {
		out := control.Output{Inferred: c.inferred, Rules: c.rules}
		out.Command.Velocity[0], out.Command.Torque[0] = c.speed, c.torque
		if got := checkFresh(&out, joints); (got != "") != c.breach {
			t.Errorf("%+v: %q", c, got)
		}
	}
}
