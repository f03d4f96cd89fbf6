package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestRunInTheSimulator(t *testing.T) {
	o := trot("run", "demo", "--robot", "demo", "--sim", "--command", "-0.3,0,0.5", "--duration", "6s", "--json").
		expect(t, exitOK)
	var got runResult
	o.decode(t, &got)
	v := got.Sim.MeanVelocity
	if got.PolicyTicks != 300 || got.Sim.Fell || math.Abs(v[0]+0.3) > 0.1 || math.Abs(v[2]-0.5) > 0.15 {
		t.Errorf("%d ticks at %g", got.PolicyTicks, v)
	}
	var fields map[string]json.RawMessage
	o.decode(t, &fields)
	for _, name := range []string{
		"policy_ticks", "missed_ticks", "non_finite_actions", "fault",
		"wake_late_us", "step_us", "sense_to_command_us", "sim",
	} {
		if fields[name] == nil {
			t.Errorf("no field %s", name)
		}
	}
}

func demoRobotWith(t *testing.T, lines string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "robot.yaml")
	if err := os.WriteFile(path, []byte("format: 1\nbase: demo\n"+lines), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFaultEndsAnAutomaticRun(t *testing.T) {
	trot("run", "demo", "--robot", demoRobotWith(t, "safety: {max_action: 0.1}"), "--sim", "--command", "0.5,0,0").
		expect(t, exitFailed, "fault absurd_action", "beyond ±0.1")
}

func TestRunRefusesBadInput(t *testing.T) {
	for want, args := range map[string][]string{
		"three finite numbers":   {"demo", "--robot", "demo", "--sim", "--command", "nan,0,0"},
		"such as 0.5,0,0":        {"demo", "--robot", "demo", "--sim", "--command", "1,2,3,4"},
		"must be positive":       {"demo", "--robot", "demo", "--sim", "--duration", "0s"},
		"--port":                 {"demo", "--robot", "demo"},
		"can't be used together": {"demo", "--robot", "demo", "--sim", "--port", "x"},
		"no-such-port":           {"demo", "--robot", "demo", "--port", filepath.Join(t.TempDir(), "no-such-port")},
		"does not exist":         {"nowhere", "--robot", "demo", "--sim"},
		"has no policy.yaml":     {t.TempDir(), "--robot", "demo", "--sim"},
		"not a policy folder":    {"run_test.go", "--robot", "demo", "--sim"},
		`did you mean "hold_s"`:  {"demo", "--sim", "--robot", demoRobotWith(t, "safety: {hold: 1}")},
		"max_tilt_rad is 0":      {"demo", "--sim", "--robot", demoRobotWith(t, "safety: {max_tilt_rad: 0}")},
		"joint order means nothing": {
			"demo", "--port", "x", "--robot", "../../internal/runtime/config/builtin/robots/demo/demo.urdf",
		},
	} {
		trot(append([]string{"run"}, args...)...).expect(t, exitUsage, want)
	}
}

// policyWithScan is the demo policy, with an external term in the place of gravity.
func policyWithScan(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../internal/runtime/config/builtin/policies/demo")); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "policy.yaml")
	text, _ := os.ReadFile(path)
	text = bytes.Replace(text, []byte("term: gravity"), []byte("term: external, name: scan, size: 3"), 1)
	if err := os.WriteFile(path, text, 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAnExternalTermNeedsAProgram(t *testing.T) {
	trot("run", policyWithScan(t), "--robot", "demo", "--sim").expect(t, exitUsage, `external term "scan"`)
}
