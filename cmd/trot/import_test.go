package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/testenv"
)

func TestPublishedPoliciesWalkAsImported(t *testing.T) {
	for _, c := range []struct {
		name, robot, preset string
		speed, yawRate      float64 // in MuJoCo
	}{
		{"go2-isaaclab", "go2", "", 0.42, 0.44},
		{"go2-robotlab", "go2", "", 0.49, 0.49},
		{"go2-himloco", "go2", "", 0.44, 0.39},
		{"go2-moe-conv", "go2", "", 0.42, 0.47},
		{"go1-playground", "go1", "playground-go1", 0.51, 0.50},
		{"go2-isaaclab", "go2", "unitree-rl-lab", 0.42, 0.44},
		{"go2-robotlab", "go2", "robot-lab", 0.49, 0.49},
	} {
		t.Run(c.name+"/"+c.preset, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "policy")
			trot("import", testenv.Shared(t, "policies", c.name), "--preset="+c.preset, "--robot", c.robot, "-o", dir).
				expect(t, exitOK)
			if o := trot("check", dir, "--robot", c.robot).expect(t, exitOK, "agrees with golden.npz"); o.stderr != "" {
				t.Errorf("check warns: %s", o.stderr)
			}
			walk := func(command string) [3]float64 {
				var got struct {
					Sim struct {
						Mean [3]float64 `json:"mean_velocity"`
					}
				}
				trot("run", dir, "--robot", c.robot, "--sim", "--command", command, "--duration", "6s", "--json").
					expect(t, exitOK).decode(t, &got)
				return got.Sim.Mean
			}
			speed, yawRate := walk("0.5,0,0")[0], walk("0.5,0,0.5")[2]
			t.Logf("%.2f m/s, %.2f rad/s", speed, yawRate)
			if math.Abs(speed-c.speed) > 0.1 || math.Abs(yawRate-c.yawRate) > 0.15 {
				t.Errorf("want %.2f m/s and %.2f rad/s", c.speed, c.yawRate)
			}
		})
	}
}

func TestImportCommand(t *testing.T) {
	source, dir := onnxtest.Dense(45, 12).Write(t), filepath.Join(t.TempDir(), "policy")
	trot("import", source, "--preset", "robot-lab", "-o", dir).
		expect(t, exitOK, "gains.kp", "0.125", "33:45  last_action", "default applies")
	trot("import", source, "--preset", "robot-lab", "-o", dir).expect(t, exitUsage, "--force")
	var got importer.Result
	trot("import", source, "--preset", "genesis", "-o", dir, "--force", "--json", "--kp", "30",
		"--joints", "['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l']").expect(t, exitOK).decode(t, &got)
	const joints = "[a, b, c, d, e, f, g, h, i, j, k, l]"
	kp := importer.Value{Key: "gains.kp", Value: "30", From: "--kp"}
	if got.Values[1].Value != joints || got.Values[3] != kp || len(got.Layout) != 6 {
		t.Errorf("got %+v", got)
	}
	trot("import", "--help").expect(t, exitOK, importer.Presets()...)
}

func TestCheckPolicy(t *testing.T) {
	imported := func(g *onnxtest.Graph) string {
		dir := filepath.Join(t.TempDir(), "policy")
		trot("import", g.Write(t), "--preset", "robot-lab", "-o", dir).expect(t, exitOK)
		return dir
	}
	trot("check", "demo", "--robot", "demo").expect(t, exitOK, "proved finite")
	trot("check", "demo", "--golden", "a.npz").expect(t, exitUsage, "for an ONNX file")
	trot("check", "absent").expect(t, exitUsage, "does not exist")
	// Finite when standing, so only the search finds it.
	trot("check", imported(onnxtest.NaNAbove(0, 1, 45, 12))).expect(t, exitFailed, `"trap"`)

	dir := imported(onnxtest.Dense(45, 12))
	file := filepath.Join(dir, "policy.yaml")
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	edited := func(from, to string) outcome {
		if err := os.WriteFile(file, []byte(strings.Replace(string(text), from, to, 1)), 0o666); err != nil {
			t.Fatal(err)
		}
		return trot("check", file, "--robot", "go2", "--json")
	}
	edited("    terms:\n", "    terms:\n      - {term: linear_velocity}\n").
		expect(t, exitUsage, "without linear_velocity")
	var got policyVerdict
	edited("kd: 0.5", "kd: 0").expect(t, exitOK, "nothing damps").decode(t, &got)
	if !got.OK || !got.Networks[0].ProvedFinite {
		t.Errorf("got %+v", got)
	}
	edited("-1.5", "1.5").expect(t, exitFailed, "outside its limits").decode(t, &got)
	if got.OK {
		t.Errorf("got %+v", got)
	}
}
