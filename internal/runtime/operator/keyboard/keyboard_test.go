package keyboard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
)

func effects(typed string) (string, *Keys) {
	var log []string
	k := &Keys{
		Range:       func() [3]policy.Range { return [3]policy.Range{{-0.1, 0.2}, {-1, 1}, {-1, 1}} },
		Request:     func(r control.Request) { log = append(log, r.String()) },
		SetVelocity: func(v [3]float32) { log = append(log, fmt.Sprint(v)) },
		NextPolicy:  func() { log = append(log, "next") },
		Quit:        func() { log = append(log, "quit") },
	}
	k.Listen(strings.NewReader(typed))
	return strings.Join(log, " "), k
}

func TestKeys(t *testing.T) {
	for typed, want := range map[string]string{
		"12n3 c\x03":            "stand walk next sit stop clear quit",
		"wWws":                  "[0.1 0 0] [0.2 0 0] [0.2 0 0] [0.1 0 0]",
		"aex":                   "[0 0.1 0] [0 0.1 -0.1] [0 0 0]",
		"w1":                    "[0.1 0 0] [0 0 0] stand",
		"\x1b[A\x1bOD":          "[0.1 0 0] [0.1 0 0.1]",
		"\x1b[2~\x1b[1;2P":      "",
		"\x1b \x1b[1 \x1b[\x03": "stop stop quit",
	} {
		if got, _ := effects(typed); got != want {
			t.Errorf("%q does %q, want %q", typed, got, want)
		}
	}
}

func TestALapsedLevelStartsFromZero(t *testing.T) {
	_, k := effects("aaa")
	k.Lapsed = func() bool { return true }
	if k.Press('w'); k.Level != [3]float32{0.1} {
		t.Errorf("the level is %v", k.Level)
	}
}

func FuzzListen(f *testing.F) {
	f.Add("w\x1b[1;5A\x1b")
	f.Fuzz(func(t *testing.T, typed string) {
		if got, k := effects(typed + " "); !strings.HasSuffix(got, "stop") || k.Level != [3]float32{} {
			t.Errorf("a final space gave %q, and left the level at %v", got, k.Level)
		}
	})
}
