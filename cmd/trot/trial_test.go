package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/bringup/trial"
)

func TestAPolicyThatDoesNotWalkIsNeverCalledFine(t *testing.T) {
	g := onnxtest.New()
	g.Output("actions", g.Op("Mul", g.Layers(g.Input("obs", 1, 45), 45, 12), g.Scalar(1e-3)))
	dir := filepath.Join(t.TempDir(), "policy")
	importing := []string{"import", g.Write(t), "--preset", "robot-lab", "-o", dir, "--force"}
	const miss = "did not follow the command"

	trot(append(importing, "--json")...).expect(t, exitOK, `"trial_walk": null`)
	importing = append(importing, "--robot", "go2")
	trot(importing...).expect(t, exitOK, miss)
	for _, args := range [][]string{importing, {"check", dir, "--robot", "go2"}} {
		var got struct {
			Trial trial.Result `json:"trial_walk"`
		}
		o := trot(append(args, "--json")...).expect(t, exitOK)
		o.decode(t, &got)
		if got.Trial.OK || !strings.Contains(got.Trial.Message, miss) || strings.Count(o.stdout+o.stderr, miss) != 1 {
			t.Errorf("%s: want the miss in trial_walk alone:\n%s%s", args[0], o.stdout, o.stderr)
		}
	}

	running := []string{"run", dir, "--robot", "go2", "--sim", "--duration", "4s"}
	trot(append(running, "--command", "0.5,0,0")...).expect(t, exitOK, miss, "for 0.50, 0.00 and 0.00")
	if o := trot(running...).expect(t, exitOK); strings.Contains(o.stdout, miss) {
		t.Errorf("it stood as it was told to:\n%s", o.stdout)
	}
}
