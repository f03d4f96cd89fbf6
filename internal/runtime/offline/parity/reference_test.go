package parity

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/testenv"
)

func imported(t *testing.T, name string) *policy.Policy {
	t.Helper()
	dir := testenv.Shared(t, "policies")
	o := importer.Options{
		Sources: []string{filepath.Join(dir, name)},
		Dir:     filepath.Join(t.TempDir(), "p"),
		Robot:   must.Get(config.LoadRobot("go2")),
	}
	switch name {
	case "go1-playground":
		o.Sources, o.Preset = []string{filepath.Join(dir, name, "policy.onnx")}, "playground-go1"
	case "go1-walk-these-ways":
		dir = filepath.Join(dir, "go1-wtw-adaptation")
		o.Sources = []string{filepath.Join(dir, "policy.onnx"), filepath.Join(dir, "body-untrained.onnx")}
		o.Preset = "walk-these-ways"
	case "spot-reallog":
		o.Robot = nil
	}
	if _, err := importer.Import(o); err != nil {
		t.Fatal(err)
	}
	return must.Get(config.LoadPolicy(o.Dir))
}

func reference(t *testing.T, name string) *Trace {
	t.Helper()
	f := must.Get(os.Open(testenv.Shared(t, "traces", name)))
	defer f.Close()
	return must.Get(ReadTrace(name, f))
}

func TestReferenceTracesMatch(t *testing.T) {
	const names = "go1-playground go1-walk-these-ways go2-himloco go2-isaaclab go2-moe-conv go2-robotlab spot-reallog"
	for _, name := range strings.Fields(names) {
		t.Run(name, func(t *testing.T) {
			r := must.Get(Check(imported(t, name), reference(t, name+".csv"), Tolerance))
			if !r.Match || r.Checked[len(r.Checked)-1] != "target" {
				t.Errorf("%+v", r)
			}
			t.Logf("%d ticks, largest difference %.2g, checked %s", r.Ticks, r.MaxAbsError, r.Checked)
		})
	}
}

func TestReferenceMistakesAreNamed(t *testing.T) {
	var cases map[string]struct{ Policy, Kind, Term string }
	answers := must.Get(os.ReadFile(testenv.Shared(t, "traces", "differs.json")))
	if err := json.Unmarshal(answers, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for name, c := range cases {
		r := must.Get(Check(imported(t, c.Policy), reference(t, name), Tolerance))
		if firstCause(r) != strings.TrimSpace(c.Kind+" "+c.Term) {
			t.Errorf("%s: %+v", name, r.Causes)
		}
	}
}

// Real walks are harder than made-up states: commands are constant, and gravity's z hardly moves.
func TestMistakesPlantedInRealWalks(t *testing.T) {
	for seed, name := range []string{"go1-playground", "go2-isaaclab", "go2-himloco", "go2-robotlab"} {
		rng := rand.New(rand.NewPCG(uint64(seed), 9))
		if n := plantAll(t, rng, imported(t, name), reference(t, name+".csv")); n < 35 {
			t.Errorf("%s: only %d mistakes changed the data", name, n)
		}
	}
}
