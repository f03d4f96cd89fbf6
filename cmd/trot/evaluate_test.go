package main

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

var margins = flag.Bool("margins", false, "evaluate public policies in full")

type evaluation struct {
	Policies []struct {
		OK      bool
		Margins map[string]*float64
	}
}

// A robot that falls at once has no margins to search for, so this is quick.
func TestEvaluateARobotThatCannotWalk(t *testing.T) {
	robot := saved(t, "robot.yaml", "format: 1\nbase: demo\nname: \"<b>\\\"rex\\e[2J\"\n"+
		"simulated_flaws: {payload_kg: 100}")
	page := filepath.Join(t.TempDir(), "page.html")
	args := []string{"evaluate", demoPolicyFolder(t), "--robot", robot, "--seeds", "1", "-o", page}
	out := trot(args...).expect(t, exitFailed, "even with nothing added", "payload_kg: 100", "Stairs (cm)")
	text := string(must.Get(os.ReadFile(page)))
	if strings.Contains(out.stdout, "\x1b") || strings.Contains(text, `<b>"rex`) ||
		!strings.Contains(text, "&lt;b&gt;&#34;rex") {
		t.Error("the robot's name did not stay text")
	}
	trot(args...).expect(t, exitUsage, "page.html")

	var got evaluation
	trot(append(args, "--force", "--json")...).expect(t, exitFailed).decode(t, &got)
	for key, want := range map[string]float64{
		"command_delay_s": 0, "gain_low": 1, "gain_high": 1, "payload_kg": 100, "friction": 1,
	} {
		if level := got.Policies[0].Margins[key]; level == nil || *level != want || got.Policies[0].OK {
			t.Errorf("%s is %v, want %g", key, level, want)
		}
	}
}

func TestEvaluateMistakes(t *testing.T) {
	policy := demoPolicyFolder(t)
	trot("evaluate", policy, "--robot", "demo", "--seeds", "0").expect(t, exitUsage, "1 to 100")
	trot("evaluate", policy, "--robot", "lite3").expect(t, exitUsage, "joint")
	trot("evaluate", policy, "--robot", "demo", "--factory").expect(t, exitUsage, "no network protocol")
	trot("evaluate", policy, "--robot", "demo", "-o", filepath.Join(t.TempDir(), "absent", "a.html")).
		expect(t, exitUsage, "cannot write")
}

func importedForGo2(t testing.TB, name string) string {
	dir := filepath.Join(t.TempDir(), name)
	trot("import", testenv.Shared(t, "policies", name), "--robot", "go2", "-o", dir).expect(t, exitOK)
	return dir
}

// evaluateOnGo2 returns the CPU time too.
func evaluateOnGo2(t testing.TB, policy string) (got evaluation, cpu time.Duration) {
	cmd := trotProcess(t, "evaluate", policy, "--robot", "go2", "--json")
	must.Get(0, json.Unmarshal(must.Get(cmd.Output()), &got))
	return got, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// The ranges lie around the first falls in MuJoCo, with no part of Trot.
func TestMarginsAgreeWithMuJoCo(t *testing.T) {
	if !*margins {
		t.Skip("it takes half a minute of CPU; run `make margins`")
	}
	for name, ranges := range map[string]map[string][2]float64{
		"go2-robotlab": {
			"command_delay_s": {0.018, 0.040}, "gain_low": {0.33, 0.55}, "gain_high": {4, 16}, "payload_kg": {15, 28},
		},
		"go2-isaaclab": {
			"command_delay_s": {0.048, 0.074}, "gain_low": {0.25, 0.44}, "gain_high": {5, 18}, "payload_kg": {16, 32},
		},
	} {
		got, _ := evaluateOnGo2(t, importedForGo2(t, name))
		for key, want := range ranges {
			level := got.Policies[0].Margins[key]
			if level == nil {
				t.Fatalf("%s never falls with %s", name, key)
			}
			t.Logf("%s falls at %s %g; expected %g to %g", name, key, *level, want[0], want[1])
			if *level < want[0] || *level > want[1] {
				t.Fail()
			}
		}
	}
}

// The aim is under 60 s on two cores.
func BenchmarkEvaluate(b *testing.B) {
	policy := importedForGo2(b, "go2-robotlab")
	for b.Loop() {
		_, cpu := evaluateOnGo2(b, policy)
		b.ReportMetric(cpu.Seconds(), "CPU-s/op")
	}
}
