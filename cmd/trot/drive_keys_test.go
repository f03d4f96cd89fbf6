package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/session"
)

// keyedWalk is the demo robot, walking in virtual time with the keys of `trot run`.
type keyedWalk struct {
	*session.Session
	keys *keyboard.Keys
}

func newKeyedWalk(t *testing.T, command [3]float32) keyedWalk {
	s := must.Get(session.Open(session.Plan{
		Robot: must.Get(config.LoadRobot(config.Demo)), Policies: []*policy.Policy{must.Get(config.DemoPolicy())},
		Connect: session.Simulated(sim.Options{}), Auto: true, Command: command,
	}))
	t.Cleanup(func() { s.Close() })
	s.Loop.Start(s.Robot.Joints)
	w := keyedWalk{s, keysFor(&console{stderr: io.Discard}, s)}
	w.keys.AskCursor = func() {}
	w.run(4 * time.Second)
	return w
}

func (w keyedWalk) run(d time.Duration) (asked float32) {
	for end := w.Clock.Now() + d; w.Clock.Now() < end; {
		asked = w.Loop.Tick().In.Velocity[0]
	}
	return asked
}

func TestTheTickZeroesKeysThatAreStuck(t *testing.T) {
	w := newKeyedWalk(t, [3]float32{0.3})
	w.keys.Press('w')
	for range 10 {
		if asked := w.run(200 * time.Millisecond); asked != 0.4 {
			t.Fatalf("one step up from the preset, it is asked for %g", asked)
		}
		w.keys.Answered()
	}
	// Nothing of the keyboard's runs now.
	if before, after := w.run(980*time.Millisecond), w.run(20*time.Millisecond); before != 0.4 || after != 0 {
		t.Errorf("asked for %g before the second was up, and %g after", before, after)
	}
	w.keys.Answered()
	if asked := w.run(time.Second); asked != 0 || w.Summary().Rules["source_lost"] != 1 {
		t.Errorf("with the link back it is asked for %g, with %v", asked, w.Summary().Rules)
	}
	w.keys.Press('w')
	if asked := w.run(100 * time.Millisecond); asked != 0.1 {
		t.Errorf("the next key asks for %g", asked)
	}
}

func TestTheStatusLineShowsWhoAsksForWhat(t *testing.T) {
	w := newKeyedWalk(t, [3]float32{3})
	shows := func(keysHeard bool, want string) {
		t.Helper()
		if line := string(appendStatus(nil, w.Session, keysHeard)); !strings.Contains(line, want) {
			t.Errorf("no %q in %q", want, line)
		}
	}
	w.run(time.Second)
	shows(true, "policy  --command +3.00 +0.00 +0.00 -> +0.60 +0.00 +0.00")
	w.keys.Press('x')
	w.keys.Press('e')
	w.run(900 * time.Millisecond)
	shows(true, "policy  keys +0.00 +0.00 -0.10 -> +0.00 +0.00 -0.10")

	line := make([]byte, 0, 200)
	if n := testing.AllocsPerRun(10, func() { appendStatus(line, w.Session, true) }); n != 0 {
		t.Errorf("a status line takes %g allocations", n)
	}

	_ = w.Desk.Request(control.RequestStop)
	w.run(100 * time.Millisecond)
	shows(false, "damping  KEYS NOT HEARD  command +0.00 +0.00 +0.00")
}
