package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
)

// recordDemo records a second of the demo policy in the simulator.
func recordDemo(t *testing.T, flags ...string) (log string) {
	t.Helper()
	var got struct{ Log string }
	args := []string{"run", "demo", "--robot", "demo", "--sim", "--command", "0.4,0,0.2", "--duration", "1s", "--json"}
	trot(append(args, flags...)...).expect(t, exitOK).decode(t, &got)
	return got.Log
}

func TestRecordReplayReport(t *testing.T) {
	t.Chdir(t.TempDir())
	if log := recordDemo(t); log != "" {
		t.Errorf("--sim recorded %s unasked", log)
	}
	log := recordDemo(t, "--log", "a.mcap")
	whole := must.Get(os.ReadFile(log))
	var got struct {
		Match  bool
		Ticks  int
		Causes []any
	}
	trot("replay", log, "--json").expect(t, exitOK, `"max_abs_error": 0`, `"causes": []`).decode(t, &got)
	if !got.Match || got.Ticks < 300 {
		t.Errorf("%+v", got)
	}
	trot("replay", log, "--policy", "demo").expect(t, exitOK, "FR_calf_joint", "0 -> 0")
	trot("replay", log, "--export", "a.csv").expect(t, exitOK, "stretch 1 of 1")
	trot("replay", "a.csv", "--policy", "demo").expect(t, exitOK, "match")
	trot("replay", log, "--export", "a.npz").expect(t, exitOK, "Wrote a.npz")
	trot("report", log).expect(t, exitOK, "No fault", "a.html")
	trot("report", log, "--force", "--no-diagnose", "--from", "1s", "--to", "2s").
		expect(t, exitOK, "From 1.00 s to 2.00 s")

	for want, args := range map[string][]string{
		"never overwrites":     {"run", "demo", "--robot", "demo", "--sim", "--log", log},
		"cannot make the log":  {"run", "demo", "--robot", "demo", "--sim", "--log", "absent/a.mcap"},
		"a.html: file already": {"report", log},
		"a.csv: file already":  {"replay", log, "--export", "a.csv"},
		"never replaced":       {"report", log, "-o", log, "--force"},
		"cannot write":         {"replay", log, "--junit", "absent/a.xml"},
		"ends in .csv or .npz": {"replay", log, "--export", "a.xlsx"},
		"no stretch 2":         {"replay", log, "--export", "b.csv", "--stretch", "2"},
		"takes one log":        {"replay", log, log, "--export", "b.csv"},
		"checked alone":        {"replay", log, "a.csv"},
		"--tolerance is NaN":   {"replay", log, "--tolerance", "nan"},
		"--from is -1s":        {"report", log, "--from=-1s"},
		"a time after 2s":      {"report", log, "--from", "2s", "--to", "1s"},
		"in that range":        {"report", log, "--from", "1h", "-o", "b.html"},
		"not an MCAP file":     {"report", "a.npz"},
		"absent.mcap: ":        {"replay", "absent.mcap"},
		"has no .mcap file":    {"replay", t.TempDir()},
	} {
		trot(args...).expect(t, exitUsage, want)
	}
	if files := must.Get(os.ReadDir(".")); len(files) != 4 || string(must.Get(os.ReadFile(log))) != string(whole) {
		t.Errorf("the folder holds %v", files)
	}
}

func TestReplayOfManyLogs(t *testing.T) {
	dir := t.TempDir()
	whole := must.Get(os.ReadFile(recordDemo(t, "--log-dir", dir)))
	write := func(name string, content []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("cut.mcap", whole[:len(whole)*3/4])
	trot("replay", dir).expect(t, exitOK, "2 of 2 logs match", "cut off", "[2/2]")
	whole[len(whole)/2]++
	write("flipped.mcap", whole)
	trot("replay", dir, "--json").expect(t, exitFailed, `"match": false`, "flipped.mcap: the log is damaged")
	write("empty.mcap", nil)
	junit := filepath.Join(dir, "out.xml")
	trot("replay", dir, "--junit", junit).expect(t, exitUsage, "2 of 4 logs match", "empty.mcap: the file is empty")
	if xml := string(must.Get(os.ReadFile(junit))); !strings.Contains(xml, `tests="4" failures="1" errors="1"`) {
		t.Errorf("got:\n%s", xml)
	}
}
