package control_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
)

func TestEveryFaultIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/faults.md")
	if err != nil {
		t.Fatal(err)
	}
	for code := control.FaultNone + 1; code.String() != "unknown"; code++ {
		if !strings.Contains(string(page), "\n## "+code.String()+"\n") {
			t.Errorf("no section for %v", code)
		}
		if message := (control.Fault{Code: code, Subject: "x"}).Message(); strings.Contains(message, "%!") {
			t.Errorf("%v: %s", code, message)
		}
	}
}

func TestMessages(t *testing.T) {
	for want, fault := range map[string]control.Fault{
		"the robot does not answer":                      {Code: control.FaultStateMissing},
		"the robot does not answer: bus-off":             {Code: control.FaultStateMissing, Detail: "bus-off"},
		"the policy gave NaN or infinity, first at root": {Code: control.FaultNonFiniteAction, Subject: "root"},
		"the policy gave NaN or infinity, first at root in net": {Code: control.FaultNonFiniteAction, Subject: "root",
			Detail: "net"},
		"the device did not arm, or did not stay armed": {Code: control.FaultDisarmed},
		"reset is 1, which cannot be true": {Code: control.FaultStateImplausible, Subject: "reset",
			Value: 1},
	} {
		if got := fault.Message(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A log of a later version may hold numbers that this one lacks.
func TestNames(t *testing.T) {
	next := control.FaultNone
	for next.String() != "unknown" {
		next++
	}
	if got := (control.Fault{Code: next}).Message(); !strings.Contains(got, "does not know") {
		t.Errorf("the first unknown fault is %q", got)
	}
	got := append((control.RuleRange | control.RuleLate | 1<<15).Names(),
		control.ModeDamping.String(), (control.ModeJog + 1).String(), control.RequestSit.String())
	if !slices.Equal(got, []string{"range_clamp", "late", "damping", "unknown", "sit"}) {
		t.Errorf("got %q", got)
	}
}
