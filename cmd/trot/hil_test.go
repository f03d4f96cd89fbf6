package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/runtime/hil"
)

// saveScenario writes one that starts passive and lasts 0.2 s.
func saveScenario(t *testing.T, dir, name, rest string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte("format: 1\nstart: passive\nduration_s: 0.2\n"+rest), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHILKeepsWhatAFailureNeeds(t *testing.T) {
	dir := t.TempDir()
	logs, report := filepath.Join(dir, "logs"), filepath.Join(dir, "hil.xml")
	good := saveScenario(t, dir, "true.yaml", "expect: [{mode: passive}]")
	trot("hil", good, "--logs", logs, "--junit", report).expect(t, exitOK, "1 passed, 0 failed")
	if _, err := os.Stat(logs); err == nil {
		t.Error("a pass left a folder of logs")
	}

	saveScenario(t, dir, "it's false & so.yaml", "seed: 9\nexpect: [{mode: policy}]")
	trot("hil", dir, "--logs", logs, "--junit", report).
		expect(t, exitFailed, "FAIL", "expected mode policy", `it'\''s false & so.yaml' --seed 9`)
	var xmlReport struct {
		Cases []struct {
			Failure *struct{} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	text, _ := os.ReadFile(report)
	err := xml.Unmarshal(text, &xmlReport)
	if cases := xmlReport.Cases; err != nil || len(cases) != 2 || cases[0].Failure == nil || cases[1].Failure != nil {
		t.Errorf("%v in:\n%s", err, text)
	}

	var got hil.Report
	trot("hil", dir, "--logs", logs, "--json").expect(t, exitFailed).decode(t, &got)
	kept, _ := os.ReadDir(logs)
	if len(kept) != 2 || got.Passed != 1 || !strings.HasSuffix(got.Results[0].Log, "-seed9-2.mcap") {
		t.Fatalf("%d logs, and %+v", len(kept), got)
	}
	trot("replay", saveFailedWalk(t, logs)).expect(t, exitOK)
}

func saveFailedWalk(t *testing.T, logs string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "walk.yaml")
	const scenario = "format: 1\nduration_s: 0.5\ntimeline: [{at_s: 0.3, inject: nan_action}]\nexpect: [{fault: none}]"
	if err := os.WriteFile(path, []byte(scenario), 0o666); err != nil {
		t.Fatal(err)
	}
	var got hil.Report
	trot("hil", path, "--logs", logs, "--json").expect(t, exitFailed).decode(t, &got)
	return got.Results[0].Log
}

func TestHILRefusals(t *testing.T) {
	dir := t.TempDir()
	jam := saveScenario(t, dir, "jam.yaml", "timeline: [{inject: jam}]\nexpect: [{mode: passive}]")
	onPort := []string{"hil", jam, "--port", filepath.Join(dir, "absent"), "--robot", "demo", "--policy", "demo"}
	trot(onPort[:4]...).expect(t, exitUsage, "needs --robot and --policy")
	trot(onPort...).expect(t, exitUsage, "give --yes")
	trot("hil", jam, "--hardware", "--robot", "demo", "--policy", "demo").expect(t, exitUsage, "give --yes")
	trot(append(onPort, "--yes")...).expect(t, exitFailed, "every scenario was skipped")
	trot(append(onPort, "--yes", "--sweep", "loss")...).expect(t, exitUsage, "simulated robot")
	trot("hil", jam, "--sweep", "heat").expect(t, exitUsage, "delay or loss")
	trot("hil", jam, "--junit", jam).expect(t, exitUsage, "not a JUnit report")
	trot("hil", jam, "--scene", filepath.Join(dir, "absent.xml")).expect(t, exitUsage, "could not be run")
	trot("hil", saveScenario(t, dir, "empty.yaml", "")).expect(t, exitUsage, "expects nothing")
}

func TestHILSweep(t *testing.T) {
	dir := t.TempDir()
	noLinkErrors := saveScenario(t, dir, "a.yaml", "expect: [{count: {link_errors: 0}}]")
	trot("hil", noLinkErrors, "--sweep", "loss", "--logs", dir).
		expect(t, exitOK, "% of loss, and fails at", "inject: drop")
	trot("hil", saveScenario(t, dir, "b.yaml", "expect: [{armed: true}]"), "--sweep", "delay", "--logs", dir).
		expect(t, exitFailed, "even with no delay")
}

// Without the flag, the run would get its scans from elsewhere, and so be another run.
func TestHILRepeatsAFailureOnAFlatFloor(t *testing.T) {
	dir := t.TempDir()
	scenario := saveScenario(t, dir, "false.yaml", "expect: [{mode: policy}]")
	var got hil.Report
	trot("hil", scenario, "--policy", demoSeeing(t, smallScan), "--flat-floor", "--logs", dir, "--json").
		expect(t, exitFailed).decode(t, &got)
	if command := got.Results[0].Reproduce; !strings.HasSuffix(command, " --flat-floor") {
		t.Errorf("the command that repeats the run is %q", command)
	}
}
