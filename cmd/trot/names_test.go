package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

// copyDemo puts the demo's robot and policy in the current folder, with each old text replaced by the new one after it.
func copyDemo(t *testing.T, edits ...string) {
	t.Helper()
	builtin := os.DirFS(filepath.Join(testenv.Root(t), "internal", "runtime", "config", "builtin"))
	t.Chdir(t.TempDir())
	for _, name := range must.Get(fs.Glob(builtin, "*/demo/*")) {
		data := must.Get(fs.ReadFile(builtin, name))
		if filepath.Ext(name) != ".onnx" {
			data = []byte(strings.NewReplacer(edits...).Replace(string(data)))
		}
		must.Get(0, os.WriteFile(filepath.Base(name), data, 0o666))
	}
}

func writeText(name, text string) { must.Get(0, os.WriteFile(name, []byte(text), 0o666)) }

func TestANameCannotForgeALine(t *testing.T) {
	const forged = `\nforged\tforged`
	copyDemo(t,
		`"FR_hip_joint"`, `"FR&#10;forged&#9;forged_hip_joint"`, "FR_hip_joint", `"FR`+forged+`_hip_joint"`,
		"name: demo\n", "", "format: 1\n", "format: 1\nname: \"rex"+forged+"\"\n")
	policy := string(must.Get(os.ReadFile("policy.yaml")))
	writeText("stiff.yaml", strings.Replace(policy, "kp: 25", `kp: {"FR*": 0, "*": 25}`, 1))
	writeText("bent.yaml", strings.Replace(policy, `"*_hip_joint": 0`, `"*_hip_joint": 3`, 1))
	writeText("wide.yaml", "{format: 1, base: demo, name: x, limits: {torque: {\"a"+forged+"\": 1}}}")
	writeText("scenario.yaml",
		`{format: 1, robot: robot.yaml, policy: policy.yaml, duration_s: 0.2, expect: [{mode: policy}],
  timeline: [{at_s: 0, inject: motor_error, joint: "FR*hip_joint"}]}`)
	for _, args := range [][]string{
		{"check", ".", "--robot", "robot.yaml"},
		{"check", "stiff.yaml", "--robot", "robot.yaml"},
		{"check", "bent.yaml", "--robot", "robot.yaml"},
		{"check", ".", "--robot", "demo"},
		{"check", ".", "--robot", "wide.yaml"},
		{"run", "bent.yaml", "--robot", "robot.yaml", "--sim"},
		{"run", ".", ".", "--robot", "robot.yaml", "--sim", "--duration", "0.1s", "--log", "a.mcap"},
		{"replay", "a.mcap", "--policy", "stiff.yaml"},
		{"hil", "scenario.yaml"},
	} {
		o := trot(args...)
		out := o.stdout + o.stderr
		if !strings.Contains(out, forged) || strings.Contains(out, "\tforged") || strings.Contains(out, "\nforged") {
			t.Errorf("trot %s:\n%s", strings.Join(args, " "), out)
		}
	}
}
