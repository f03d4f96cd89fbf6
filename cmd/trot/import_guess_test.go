package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
)

// modelAlone writes a model into a folder of its own.
func modelAlone(t *testing.T, onnx []byte) string {
	file := filepath.Join(t.TempDir(), "policy.onnx")
	if err := os.WriteFile(file, onnx, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestGuessFindsTheDemo(t *testing.T) {
	demo := must.Get(config.DemoPolicy())
	files, names := demo.Files()
	source, dir := modelAlone(t, must.Get(fs.ReadFile(files, names[0]))), filepath.Join(t.TempDir(), "walk")
	o := trot("import", source, "--robot", "demo", "-o", dir)
	if o.status != 2 || !strings.Contains(o.stderr, "--guess") {
		t.Fatalf("without --guess: %+v", o)
	}
	// A few numbers keep the search short.
	script := []byte("class Cfg:\n    action_scale = 0.25\n    cmd_scale = [2, 2, 1]\n")
	if err := os.WriteFile(filepath.Join(filepath.Dir(source), "train.py"), script, 0o600); err != nil {
		t.Fatal(err)
	}
	o = trot("import", source, "--guess", "--robot", "demo", "-o", dir, "--json",
		"--kp", "25", "--kd", "0.6", "--phase-period", "0.4")
	var report struct {
		Guess struct{ Confidence string }
		Trial struct{ OK bool } `json:"trial_walk"`
	}
	err := json.Unmarshal([]byte(o.stdout), &report)
	if err != nil || !slices.Contains([]string{"high", "medium"}, report.Guess.Confidence) || !report.Trial.OK {
		t.Fatalf("%v: %+v", err, o)
	}
	if !strings.Contains(o.stderr, "with numbers from train.py") {
		t.Errorf("the script is not named: %s", o.stderr)
	}
	p := must.Get(config.LoadPolicy(dir))
	got, want := p.Spec(), demo.Spec()
	if !slices.Equal(got.Joints, want.Joints) || !slices.Equal(p.Layout(), demo.Layout()) {
		t.Errorf("found %+v", got)
	}
	for i, term := range want.Observations[0].Terms {
		if found := got.Observations[0].Terms[i]; found.Kind != term.Kind {
			t.Errorf("term %d is %s, want %s", i, found.Kind, term.Kind)
		}
	}
	warnings := trot("check", dir)
	for key, guessed := range map[string]bool{
		"joints": true, "observations.obs": true, "default_pose": true, "action.scale": true, "rate_hz": true,
		"gains.kp": false, "gains.kd": false,
	} {
		if strings.Contains(warnings.stdout+warnings.stderr, "`"+key+"` is a guess") != guessed {
			t.Errorf("%s guessed: want %v in %+v", key, guessed, warnings)
		}
	}
}

func TestAGuessThatFailsWritesNothing(t *testing.T) {
	usual := modelAlone(t, onnxtest.Dense(45, 8, 12).Bytes())
	for _, c := range []struct {
		want, source, flags string
	}{
		{"needs --robot", usual, "--guess"},
		{"one or the other", usual, "--guess --robot go2 --preset genesis"},
		{"together with --guess", usual, "--robot go2 --guess-time 1m"},
		{"--guess-time allows more", usual, "--guess --robot go2 --guess-time 1ms"},
		{"drives 16 joints", usual, "--guess --robot go2w"},
		{"--kp has 2 numbers", usual, "--guess --robot go2 --kp 20,30"},
		{"rate_hz", usual, "--guess --robot go2 --rate 5"},
		{"--joints must list", usual, "--guess --robot go2 --joints a,b"},
		{"no set of the usual terms", modelAlone(t, onnxtest.Dense(7, 8, 12).Bytes()), "--guess --robot go2"},
	} {
		dir := filepath.Join(t.TempDir(), "walk")
		o := trot(append([]string{"import", c.source, "-o", dir}, strings.Fields(c.flags)...)...)
		if _, err := os.Stat(dir); err == nil || o.status != 2 || !strings.Contains(o.stderr, c.want) {
			t.Errorf("%s: want %q and no folder; got %v and %+v", c.flags, c.want, err, o)
		}
	}
}
