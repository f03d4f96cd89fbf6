package hil

import (
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/yamlfile"
)

func tryParse(text string) (*Scenario, error) {
	root, err := yamlfile.Parse("s.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return read(root, "s.yaml", Defaults{})
}

func parse(t testing.TB, text string) *Scenario {
	t.Helper()
	s, err := tryParse(text)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return s
}

// scenario lasts 1 s, and has the given flow lists.
func scenario(timeline, expect string) string {
	return "format: 1\nduration_s: 1\ntimeline: [" + timeline + "]\nexpect: [" + expect + "]\n"
}

func expectResult(t testing.TB, r Result, status Status, phrases ...string) {
	t.Helper()
	reasons := strings.Join(r.Reasons, "\n")
	if r.Status != status {
		t.Fatalf("%s: got %s, want %s\n%s", r.Scenario, r.Status, status, reasons)
	}
	for _, p := range phrases {
		if !strings.Contains(reasons, p) {
			t.Errorf("no %q in:\n%s", p, reasons)
		}
	}
}
