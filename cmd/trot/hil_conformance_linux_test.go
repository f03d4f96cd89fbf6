package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/trotrt/trot/internal/hal/bridge/conformance"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/testenv/witness"
)

func TestConformanceOfTheSimulator(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	dir := t.TempDir()
	link, xml := filepath.Join(dir, "robot"), filepath.Join(dir, "junit.xml")
	robot := startTrot(t, nil, "sim", "--robot", "demo", "--link", link, "--json")
	robot.await(t, "ready")
	conform := func(args ...string) []string {
		return append([]string{"hil", "--conformance", "--port", link}, args...)
	}
	startTrot(t, nil, conform()...).finish(t).expect(t, exitUsage, "give --yes")
	startTrot(t, nil, conform("--yes", "a.yaml")...).finish(t).expect(t, exitUsage, "plays no scenario")
	direct := configtest.Example(t, "m8010").Source
	startTrot(t, nil, conform("--yes", "--robot", direct)...).finish(t).expect(t, exitUsage, "has no bridge")

	var report conformance.Report
	startTrot(t, nil, conform("--yes", "--json", "--junit", xml)...).finish(t).decode(t, &report)
	if !report.OK() || !report.Armed || report.Warned > 0 || report.Left != conformance.Damping {
		t.Errorf("%+v", report)
	}
	if got := strings.Count(string(must.Get(os.ReadFile(xml))), "<testcase "); got != len(report.Results) {
		t.Errorf("the JUnit file has %d of %d checks", got, len(report.Results))
	}
	_ = robot.Process.Signal(syscall.SIGINT)
	var device simResult
	robot.finish(t).decode(t, &device)
	if device.Motors != "damping" {
		t.Errorf("the robot was left as %+v", device)
	}
}
