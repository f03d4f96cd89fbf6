package main

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/internal/promise"
	"github.com/trotrt/trot/internal/runtime/hil"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/runtime/offline/bench"
	"github.com/trotrt/trot/internal/runtime/offline/parity"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/offline/report"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
)

func TestReleasedFlags(t *testing.T) {
	root := newParser(new(globalFlags)).Model.Node
	var today []string
	for _, command := range append([]*kong.Node{root}, root.Children...) {
		today = append(today, command.Name+" is a command")
		for _, flag := range command.Flags {
			name := command.Name + " --" + flag.Name
			today = append(today, describeValue(name, flag.Value)...)
			if flag.Short != 0 {
				today = append(today, name+" is also -"+string(flag.Short))
			}
		}
		for i, argument := range command.Positional {
			today = append(today, describeValue(command.Name+" argument "+strconv.Itoa(i+1), argument)...)
		}
	}
	promise.Keep(t, "flags", today)
}

func describeValue(name string, v *kong.Value) []string {
	t := v.Target.Type()
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	kind := promise.Kind(t)
	switch {
	case t == reflect.TypeFor[time.Duration]():
		kind = "duration"
	case t.Kind() == reflect.Slice:
		kind += " of " + promise.Kind(t.Elem())
	}
	lines := []string{name + ": " + kind}
	if v.HasDefault {
		lines = append(lines, name+" defaults to "+strconv.Quote(v.Default))
	}
	if v.Required {
		lines = append(lines, name+promise.Required)
	}
	if v.Enum != "" {
		for _, choice := range v.EnumSlice() {
			lines = append(lines, name+" accepts "+strconv.Quote(choice))
		}
	}
	return lines
}

// A new command, or a new form of one, needs a line here before its release.
func TestReleasedJSON(t *testing.T) {
	printed := func(subject string, args ...string) []string {
		return promise.Values(t, subject, trot(append([]string{"--json"}, args...)...).stdout)
	}
	dir := t.TempDir()
	log, cases := filepath.Join(dir, "run.mcap"), filepath.Join(dir, "in.npz")
	trot("run", "demo", "--robot", "demo", "--sim", "--duration", "100ms", "--log", log).expect(t, exitOK)
	if err := atomicfile.Write(cases, false, func(w io.Writer) error {
		return npz.Write(w, npz.Array{Name: "x", Shape: []int{1, 1, 3}, Data: make([]float32, 3)},
			npz.Array{Name: "b", Shape: []int{1, 2}, Data: make([]float32, 2)})
	}); err != nil {
		t.Fatal(err)
	}
	// This scenario fails with no delay, which ends the sweep at once.
	scenario := filepath.Join(dir, "brief.yaml")
	text := "format: 1\nduration_s: 0.1\nexpect: [{fell: true}]\n"
	if err := os.WriteFile(scenario, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	sweep := printed("hil(sweep)", "hil", scenario, "--sweep", "delay", "--runs", "1", "--logs", dir)
	// What its entries hold depends on the outcome, so their type describes them.
	sweep = slices.DeleteFunc(sweep, func(line string) bool { return strings.Contains(line, "[].") })

	promise.Keep(t, "json", slices.Concat(
		promise.Fields[bench.Result]("bench"),
		promise.Fields[calibrateResult]("calibrate"),
		promise.Fields[modelVerdict]("check(model)"),
		promise.Fields[policyVerdict]("check(policy)"),
		promise.Fields[doctorResult]("doctor"),
		promise.Fields[hil.Report]("hil"),
		promise.Fields[hil.Sweep]("hil(sweep).sweeps[]"),
		promise.Fields[importer.Result]("import"),
		promise.Fields[inspectReport]("inspect"),
		promise.Fields[socket.Status]("monitor"),
		promise.Fields[replay.Outcome]("replay(log)"),
		promise.Fields[replaySummary]("replay(logs)"),
		promise.Fields[parity.Result]("replay(trace)"),
		promise.Fields[report.Verdict]("report.verdict"),
		promise.Fields[runResult]("run,demo"),
		promise.Fields[simResult]("sim"),

		// These print an object that has no type of its own.
		printed("completion(script)", "completion", "bash"),
		printed("completion(words)", "completion", "bash", "--", "trot", "ver"),
		printed("error", "--no-such-flag"),
		sweep,
		printed("infer", "infer", sumModel, "--inputs", cases, "--outputs", filepath.Join(dir, "out.npz")),
		printed("report", "report", log, "-o", filepath.Join(dir, "run.html")),
		printed("version", "version"),
	))
}

func TestReleasedScenariosPass(t *testing.T) {
	for _, dir := range promise.Releases(t) {
		for _, robot := range []string{"robot/robot.yaml", "calibrated.yaml"} {
			scenario := filepath.Join(dir, "scenario.yaml")
			run := trot("hil", scenario, "--robot", filepath.Join(dir, robot), "--logs", t.TempDir())
			run.expect(t, exitOK, "1 passed")
		}
	}
}
