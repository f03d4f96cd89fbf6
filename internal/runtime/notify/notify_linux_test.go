package notify

import (
	"net"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/session"
)

func TestTheWatchdogIsFedOnlyWhileTicksAdvance(t *testing.T) {
	var sent []string
	r := reporter{send: func(m []byte) { sent = append(sent, string(m)) }, feedEvery: 500 * time.Millisecond}
	var s session.Status
	expect := func(want ...string) {
		t.Helper()
		sent = nil
		for range 50 {
			r.look(s)
		}
		if !slices.Equal(sent, want) {
			t.Errorf("at tick %d sent %q, want %q", s.Counts.Ticks, sent, want)
		}
	}
	expect()
	s.Counts.Ticks = 1
	expect("STATUS=passive\nREADY=1")
	s.Counts.Ticks, s.Time = 26, 500*time.Millisecond
	expect("WATCHDOG=1")
	expect()
	s.Counts.Ticks, s.Time, s.Mode, s.Fault.Code = 51, time.Second, control.ModeDamping, control.FaultTilt
	expect("STATUS=damping, fault tilt", "WATCHDOG=1")
}

func TestARunReportsToSystemd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "n")
	systemd := must.Get(net.ListenPacket("unixgram", path))
	defer systemd.Close()
	_ = systemd.SetDeadline(time.Now().Add(time.Minute))
	t.Setenv("NOTIFY_SOCKET", path)
	t.Setenv("WATCHDOG_USEC", "40000")
	t.Setenv("WATCHDOG_PID", "")
	expect := func(want string) {
		t.Helper()
		b := make([]byte, 100)
		if n, _, err := systemd.ReadFrom(b); err != nil || string(b[:n]) != want {
			t.Fatalf("got %q, %v; want %q", b[:n], err, want)
		}
	}

	policies := []*policy.Policy{must.Get(config.DemoPolicy())}
	robot := must.Get(config.LoadRobot(config.Demo))
	plan := session.Plan{Robot: robot, Policies: policies, Connect: session.Simulated(sim.Options{})}
	s := must.Get(session.Open(plan))
	must.Get(0, Attach(s))
	s.Loop.Start(s.Control.Robot.Joints)
	s.Loop.Tick()
	expect("STATUS=passive\nREADY=1")
	s.Loop.Tick()
	expect("WATCHDOG=1")
	s.Close()
	expect("STOPPING=1")
}
