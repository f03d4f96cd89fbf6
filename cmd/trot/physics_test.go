package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
	"github.com/trotrt/trot/internal/testenv"
)

// simulatedVelocity walks for 10 s, and returns the true vx, vy and yaw rate.
func simulatedVelocity(t *testing.T, policy, robot, command string, flags ...string) [3]float64 {
	t.Helper()
	var got struct{ Sim sim.Summary }
	args := []string{"run", policy, "--robot", robot, "--sim", "--command", command, "--duration", "10s", "--json"}
	trot(append(args, flags...)...).expect(t, exitOK).decode(t, &got)
	if got.Sim.Fell || got.Sim.MeanVelocity == nil {
		t.Fatalf("it fell or never walked: %+v", got.Sim)
	}
	return *got.Sim.MeanVelocity
}

// The reference is MuJoCo from Python, with no part of Trot: the speed at command 0.5,0,0
// and the yaw rate at 0.5,0,0.5.
func TestPublicPoliciesWalkOnBothEngines(t *testing.T) {
	for name, want := range map[string]struct{ speed, turn float64 }{
		"go1-playground": {0.51, 0.50}, "go2-isaaclab": {0.42, 0.44}, "go2-robotlab": {0.49, 0.49},
		"go2-himloco": {0.44, 0.39}, "go2-moe-conv": {0.42, 0.47},
	} {
		t.Run(name, func(t *testing.T) {
			robot, dir := name[:3], filepath.Join(t.TempDir(), name)
			source := []string{testenv.Shared(t, "policies", name)}
			if robot == "go1" {
				source = []string{filepath.Join(source[0], "policy.onnx"), "--preset", "playground-go1"}
			}
			trot(append([]string{"import", "--robot", robot, "-o", dir}, source...)...).expect(t, exitOK)
			walk := func(t *testing.T, within float64, robot string, flags ...string) {
				speed := simulatedVelocity(t, dir, robot, "0.5,0,0", flags...)[0]
				turn := simulatedVelocity(t, dir, robot, "0.5,0,0.5", flags...)[2]
				t.Logf("%.2f m/s and %.2f rad/s; the reference has %.2f and %.2f", speed, turn, want.speed, want.turn)
				if math.Abs(speed-want.speed) > within || math.Abs(turn-want.turn) > 0.15 {
					t.Fail()
				}
			}
			t.Run("preset", func(t *testing.T) { walk(t, 0.1, robot) })
			t.Run("urdf", func(t *testing.T) { walk(t, 0.1, testenv.Shared(t, "robots", robot, robot+".urdf")) })
			t.Run("mujoco", func(t *testing.T) {
				testenv.Tool(t, mujoco.Program)
				walk(t, 0.07, robot, "--true-velocity", "--scene", testenv.Shared(t, "robots", robot, "scene.xml"))
			})
		})
	}
}

// This policy asks for torque with targets far past its hips' ranges. MuJoCo alone gives it 0.47 m/s.
func TestASoftPolicyGetsItsTorque(t *testing.T) {
	dir, robot := filepath.Join(t.TempDir(), "anymal"), testenv.Shared(t, "robots", "anymalc", "anymalc.urdf")
	trot("import", testenv.Shared(t, "policies", "anymalc-mjlab"), "--rate", "50", "-o", dir).expect(t, exitOK)
	trot("check", dir, "--robot", robot).expect(t, exitOK, "ok    in a trial walk")
	testenv.Tool(t, mujoco.Program)
	scene := testenv.Shared(t, "robots", "anymalc", "scene-mjlab.xml")
	if speed := simulatedVelocity(t, dir, robot, "0.5,0,0", "--scene", scene)[0]; math.Abs(speed-0.47) > 0.1 {
		t.Errorf("it makes %.2f m/s, want 0.47", speed)
	}
}

// The demo robot as another maker would draw it, known to Trot by its URDF alone.
func TestRobotWithOtherNamesAndAxesWalks(t *testing.T) {
	builtin, dir := filepath.Join(testenv.Root(t), "internal", "runtime", "config", "builtin"), t.TempDir()
	read := func(elem ...string) string {
		data, err := os.ReadFile(filepath.Join(builtin, filepath.Join(elem...)))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	rename := strings.NewReplacer("FR_", "rf.", "FL_", "lf.", "RR_", "rh.", "RL_", "lh.",
		"hip_joint", "haa", "thigh_joint", "hfe", "calf_joint", "kfe", "foot", "end")
	const flipped = `rf\.(?:hfe|kfe)|rh\.(?:haa|hfe|kfe)|lh\.haa`
	joint := regexp.MustCompile(`(?s)(<joint name="(?:` + flipped + `)".*?` +
		`<axis xyz=")(\d) (\d) 0(".*?lower=")(.*?)" upper="(.*?)"`)
	body := joint.ReplaceAllStringFunc(rename.Replace(read("robots", "demo", "demo.urdf")), func(text string) string {
		m := joint.FindStringSubmatch(text)
		lower, _ := strconv.ParseFloat(m[5], 64)
		upper, _ := strconv.ParseFloat(m[6], 64)
		return fmt.Sprintf(`%s-%s -%s 0%s%g" upper="%g"`, m[1], m[2], m[3], m[4], -upper, -lower)
	})
	signed := func(v string) string { return fmt.Sprintf(`{"r?.?fe": -%s, "?h.haa": -%[1]s, "*": %[1]s}`, v) }
	config := strings.NewReplacer(
		`{"*_haa": 0, "*_hfe": 0.8, "*_kfe": -1.6}`,
		`{"*haa": 0, "l?.hfe": 0.8, "l?.kfe": -1.6, "r?.hfe": -0.8, "r?.kfe": 1.6}`,
		"joint_position}", "joint_position, scale: "+signed("1")+"}",
		"joint_velocity, scale: 0.05", "joint_velocity, scale: "+signed("0.05"),
		"actions, scale: 0.25", "actions, scale: "+signed("0.25"),
	).Replace(rename.Replace(read("policies", "demo", "policy.yaml")))
	if n := strings.Count(body, `<axis xyz="-`); n != 6 {
		t.Fatalf("%d axes were flipped, want 6", n)
	}
	for name, text := range map[string]string{
		"other.urdf":  body,
		"policy.yaml": config,
		"policy.onnx": read("policies", "demo", "policy.onnx"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := simulatedVelocity(t, dir, filepath.Join(dir, "other.urdf"), "0.4,0,0.5")
	want := simulatedVelocity(t, filepath.Join(builtin, "policies", "demo"), "demo", "0.4,0,0.5")
	if got[0] < 0.3 || math.Abs(got[0]-want[0]) > 0.02 || math.Abs(got[2]-want[2]) > 0.02 {
		t.Errorf("it walks at %.3f, and the demo robot at %.3f", got, want)
	}
}
