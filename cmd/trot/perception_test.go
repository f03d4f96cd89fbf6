package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/hal/sim/mujoco"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/offline/parity"
	"github.com/trotrt/trot/internal/testenv"
)

// physxOrder is Isaac Lab's for a Unitree quadruped.
const physxOrder = "FL_hip_joint,FR_hip_joint,RL_hip_joint,RR_hip_joint,FL_thigh_joint,FR_thigh_joint," +
	"RL_thigh_joint,RR_thigh_joint,FL_calf_joint,FR_calf_joint,RL_calf_joint,RR_calf_joint"

func importFromIsaacLab(t *testing.T, name string) string {
	dir, run := filepath.Join(t.TempDir(), name), testenv.Shared(t, "published", name)
	trot("import", run, filepath.Join(run, "policy.onnx"), "--joints", physxOrder, "-o", dir).expect(t, exitOK)
	return dir
}

// aliengoDirect has its terms only in its authors' code.
func aliengoDirect(t *testing.T, name string) string {
	const text = `format: 1
rate_hz: 50
joints: [` + physxOrder + `]
default_pose: {"*_hip_joint": 0, "*_thigh_joint": 0.9, "*_calf_joint": -1.8}
gains: {kp: 25, kd: 2}
observations:
  obs:
    terms:
      - {term: linear_velocity}
      - {term: angular_velocity}
      - {term: gravity}
      - {term: command}
      - {term: joint_position}
      - {term: joint_velocity}
      - {term: last_action}
      - {term: sawtooth, frequency_hz: 1.4, phases: [0, 0.5, 0.5, 0], start_tick: 1, rest_below: 0.01, rest: -1}
    history: {frames: 5}
networks: [{name: actor, file: policy.onnx, inputs: {obs: obs}}]
action: {from: actor.actions, clip: 3, scale: 0.5, blend: 0.2, beyond_range: torque}
`
	dir := t.TempDir()
	model := must.Get(os.ReadFile(testenv.Shared(t, "published", name, "policy.onnx")))
	must.Get(0, os.WriteFile(filepath.Join(dir, "policy.onnx"), model, 0o600))
	must.Get(0, os.WriteFile(filepath.Join(dir, "policy.yaml"), []byte(text), 0o600))
	return dir
}

// editPolicy returns a copy of a policy's folder, with one change to its policy.yaml.
func editPolicy(t *testing.T, dir, old, changed string) string {
	t.Helper()
	edited := t.TempDir()
	must.Get(0, os.CopyFS(edited, os.DirFS(dir)))
	path := filepath.Join(edited, "policy.yaml")
	text := string(must.Get(os.ReadFile(path)))
	if !strings.Contains(text, old) {
		t.Fatalf("no %q in:\n%s", old, text)
	}
	must.Get(0, os.WriteFile(path, []byte(strings.Replace(text, old, changed, 1)), 0o600))
	return edited
}

// The speeds are those of MuJoCo from Python, with no part of Trot.
func TestPublishedPoliciesWithRarerTerms(t *testing.T) {
	for name, c := range map[string]struct {
		folder func(*testing.T, string) string
		robot  string
		speed  float64
	}{
		"go2-rough-isaaclab": {importFromIsaacLab, "go2", 0.45},
		"go2-navila-blind":   {importFromIsaacLab, "go2", 0.44},
		"aliengo-direct":     {aliengoDirect, "aliengo", 0.49},
	} {
		t.Run(name, func(t *testing.T) {
			dir := c.folder(t, name)
			trot("replay", testenv.Shared(t, "published", name, "trace.csv"), "--policy", dir).expect(t, exitOK,
				"action, target")
			walk := func(flags ...string) {
				if speed := simulatedVelocity(t, dir, c.robot, "0.5,0,0", flags...)[0]; math.Abs(speed-c.speed) > 0.1 {
					t.Errorf("with %q it makes %.2f m/s, want %.2f", flags, speed, c.speed)
				}
			}
			walk()
			if name == "go2-rough-isaaclab" {
				walk("--flat-floor")
			}
			testenv.Tool(t, mujoco.Program)
			walk("--scene", testenv.Shared(t, "robots", c.robot, "scene.xml"))
		})
	}
}

func TestARealTraceShowsMistakesInAScan(t *testing.T) {
	dir, trace := importFromIsaacLab(t, "go2-rough-isaaclab"),
		testenv.Shared(t, "published", "go2-rough-isaaclab", "trace.csv")
	for kind, edit := range map[string][2]string{
		"order": {"fastest: x", "fastest: y"}, "sign": {"height_m:", "scale: -1, height_m:"},
		"offset": {"height_m: 0.5", "height_m: 0.4"},
	} {
		var got parity.Result
		trot("replay", trace, "--policy", editPolicy(t, dir, edit[0], edit[1]), "--json").expect(t,
			exitFailed).decode(t, &got)
		if len(got.Causes) != 1 || got.Causes[0].Kind != kind || *got.Causes[0].Term != "height_scan" {
			t.Errorf("%s: got %+v", kind, got.Causes)
		}
	}
}

// demoSeeing is the demo policy with a further observation, which no network reads.
func demoSeeing(t *testing.T, term string) string {
	return editPolicy(t, "../../internal/runtime/config/builtin/policies/demo", "\nnetworks:",
		"\n  seen: {terms: ["+term+"]}\nnetworks:")
}

const (
	smallScan  = "{term: height_scan, x_m: [0, 0.5], y_m: [0], fastest: x, height_m: 0.5}"
	depthImage = "{term: depth_image, name: depth, width: 128, height: 128, missing_m: 2}"
)

func TestAScanIsCheckedLoggedAndReported(t *testing.T) {
	policy, dir := demoSeeing(t, smallScan), t.TempDir()
	log, page, trace := filepath.Join(dir, "run.mcap"), filepath.Join(dir, "run.html"), filepath.Join(dir, "run.csv")
	trot("check", policy, "--robot", "demo").expect(t, exitOK, "ok    in a trial walk", "--flat-floor")
	trot("run", policy, "--robot", "demo", "--sim", "--duration", "1s", "--log", log).expect(t, exitOK)
	trot("replay", log, "--export", trace).expect(t, exitOK)
	trot("replay", trace, "--policy", policy).expect(t, exitOK, "height_scan, action")
	trot("report", log, "-o", page).expect(t, exitOK)
	for _, want := range []string{"bit for bit", `"externals":[{"name":"height_scan","maxAge":200}]`,
		`"external_age0"`} {
		if !strings.Contains(string(must.Get(os.ReadFile(page))), want) {
			t.Errorf("the report lacks %s", want)
		}
	}
}

func TestAScanNeverComesFromNowhere(t *testing.T) {
	trot("run", demoSeeing(t, smallScan), "--robot", "demo", "--port", "none", "--no-socket").expect(t, exitUsage,
		"--flat-floor")
	trot("run", "demo", "--robot", "demo", "--sim", "--flat-floor").expect(t, exitUsage,
		"no policy of this run has one")
	trot("run", demoSeeing(t, depthImage), "--robot", "demo", "--sim").expect(t, exitUsage, `"depth"`, "trot hil")
}

func TestARoughTerrainPolicyFaultsWhenItsScanGoesStale(t *testing.T) {
	const text = `format: 1
duration_s: 1.5
timeline: [{command: [0.5, 0, 0]}, {at_s: 1, inject: stale_external}]
expect:
  - {to_s: 1.18, mode: policy, fell: false}
  - {from_s: 1.22, fault: external_stale, message: height_scan, safe: true}
`
	dir := t.TempDir()
	scenario, policy := filepath.Join(dir, "stale.yaml"), importFromIsaacLab(t, "go2-rough-isaaclab")
	must.Get(0, os.WriteFile(scenario, []byte(text), 0o600))
	trot("hil", scenario, "--robot", "go2", "--policy", policy, "--logs", dir).expect(t, exitOK, "1 passed")
}
