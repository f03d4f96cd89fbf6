package hil

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

// seeing is the line of a scenario that names the demo policy with a further observation, which no network reads.
func seeing(t *testing.T, terms string) string {
	dir := t.TempDir()
	must.Get(0, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t),
		"internal/runtime/config/builtin/policies/demo"))))
	path := filepath.Join(dir, "policy.yaml")
	text := strings.Replace(string(must.Get(os.ReadFile(path))), "\nnetworks:",
		"\n  seen: {terms: ["+terms+"]}\nnetworks:", 1)
	must.Get(0, os.WriteFile(path, []byte(text), 0o600))
	return "policy: " + dir + "\n"
}

const (
	scanTerm  = "{term: height_scan, x_m: [0, 1], y_m: [0], fastest: x, height_m: 0.5}"
	depthTerm = "{term: depth_image, name: depth, width: 128, height: 128, missing_m: 2}"
	// Its values stop at 0.5 s, and may be 0.2 s old.
	staleOnTime = "{to_s: 0.66, mode: policy}, {from_s: 0.74, fault: external_stale, message: "
)

func TestScenariosSupplyExternalTerms(t *testing.T) {
	policy := seeing(t, scanTerm+", "+depthTerm)
	for timeline, expect := range map[string]string{
		"{external: depth, value: 1.5, every_s: 0.0333}":                                  "{mode: policy}",
		"{external: depth, value: 1.5, for_s: 0.5}":                                       staleOnTime + "depth}",
		"{external: depth, value: 1}, {at_s: 0.5, external: depth, value: 2, every_s: 9}": staleOnTime + "depth}",
		"{external: depth, value: 1}, {at_s: 0.5, inject: stale_external, name: height_scan}": staleOnTime +
			"height_scan}",
		"{external: depth, value: 1}, {at_s: 0.5, inject: stale_external, for_s: 0.1}": "{mode: policy}",
		"{external: depth, value: 1}, {external: height_scan, value: [-0.2, -0.3], for_s: 0.5}": staleOnTime +
			"height_scan}",
	} {
		expectResult(t, simulate(t, scenario(timeline, expect)+policy), Passed)
	}
	expectResult(t, simulate(t, scenario("", "{mode: policy}")+policy), Failed, "never got to policy", "depth")
}

func TestARealRobotGetsNoMadeUpScan(t *testing.T) {
	s := parse(t, scenario("{external: height_scan, value: 0}", "{mode: policy}")+seeing(t, scanTerm))
	s.foreign = ""
	if why := (&Runner{Target: Port}).cannot(s); !strings.Contains(why, "height scan") {
		t.Errorf("got %q", why)
	}
}

func TestMistakesInSupplies(t *testing.T) {
	policy := seeing(t, scanTerm)
	for text, want := range map[string]string{
		scenario("{external: scan, value: 0}", "{mode: policy}"):                         "no external term",
		scenario("{inject: stale_external}", "{mode: policy}"):                           "no external term",
		scenario("{external: heigt_scan, value: 0}", "{mode: policy}") + policy:          "height_scan",
		scenario("{external: height_scan}", "{mode: policy}") + policy:                   "value",
		scenario("{external: height_scan, value: [1, 2, 3]}", "{mode: policy}") + policy: "2",
	} {
		if _, err := tryParse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, text)
		}
	}
}
