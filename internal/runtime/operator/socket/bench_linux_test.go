package socket

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/session"
)

// shortDir is for sockets, whose paths are too short for a test's name.
func shortDir(t testing.TB) string {
	dir := must.Get(os.MkdirTemp("", "trot"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// newSession is the demo robot in virtual time.
// Its second policy has the name of the first, and its third an extra command.
func newSession(t testing.TB) *session.Session {
	demo := must.Get(config.DemoPolicy())
	spec := demo.Spec()
	files, _ := demo.Files()
	spec.Name = "hö\"p"
	spec.Commands = append(spec.Commands[:3:3], policy.Command{Name: "height", Range: policy.Range{0, 1}})
	spec.Observations = []policy.Observation{spec.Observations[0]}
	spec.Observations[0].Terms = append([]policy.Term{}, spec.Observations[0].Terms...)
	spec.Observations[0].Terms[0].Of = []string{"vx", "vy", "yaw_rate"}
	return sessionOf(t, demo, demo, must.Get(policy.New(spec, files)))
}

func sessionOf(t testing.TB, policies ...*policy.Policy) *session.Session {
	robot := must.Get(config.LoadRobot(config.Demo))
	plan := session.Plan{Robot: robot, Policies: policies, Connect: session.Simulated(sim.Options{})}
	s := must.Get(session.Open(plan))
	t.Cleanup(func() { s.Close() })
	return s
}

// bench has the test turn both the loop and the server, so that nothing depends on the machine's speed.
type bench struct {
	*testing.T
	session *session.Session
	server  *server
	pauses  clock.Virtual // the server sees a pause only when the test moves this
}

func newBench(t *testing.T) *bench { return newBenchOf(t, newSession(t)) }

func newBenchOf(t *testing.T, s *session.Session) *bench {
	b := &bench{T: t, session: s}
	b.server = must.Get(newServer(b.session, filepath.Join(shortDir(t), "s")))
	b.server.pauseClock, b.server.awake = &b.pauses, 0
	t.Cleanup(b.server.close)
	b.session.Loop.Start(b.session.Control.Robot.Joints)
	b.run(0)
	return b
}

// run ticks at least once.
func (b *bench) run(d time.Duration) *loop.Tick {
	end := b.session.Clock.Now() + d
	for {
		tick := b.session.Loop.Tick()
		if b.session.Clock.Now() >= end {
			return tick
		}
	}
}

type caller struct {
	*bench
	conn    *net.UnixConn
	replies *bufio.Reader
}

func (b *bench) dial() *caller {
	conn := must.Get(net.DialUnix("unix", nil, &net.UnixAddr{Name: b.server.listener.path}))
	b.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	b.server.accepted = -acceptGap
	b.server.round(0)
	return &caller{b, conn, bufio.NewReader(conn)}
}

func (c *caller) write(text string) { must.Get(io.WriteString(c.conn, text)) }

func (c *caller) ask(line string) string {
	c.write(line + "\n")
	c.server.round(0)
	return must.Get(c.replies.ReadString('\n'))
}

func (c *caller) do(lines ...string) {
	c.Helper()
	for _, line := range lines {
		if reply := c.ask(line); reply != "{\"ok\":true}\n" {
			c.Fatalf("%s: %s", line, reply)
		}
	}
}

// status also holds the hand-written encoder to the fields of Status.
func (c *caller) status() Status {
	c.Helper()
	var reply struct {
		OK bool
		Status
	}
	d := json.NewDecoder(strings.NewReader(c.ask(`{"op":"status"}`)))
	d.DisallowUnknownFields()
	if err := d.Decode(&reply); err != nil || !reply.OK {
		c.Fatalf("%v: %+v", err, reply)
	}
	return reply.Status
}

// expectClosed reads to the end of the connection.
func (c *caller) expectClosed(why string) {
	c.Helper()
	if rest, err := io.ReadAll(c.replies); err != nil || !strings.Contains(string(rest), why) {
		c.Fatalf("%v; no %q in ...%s", err, why, rest[max(len(rest)-200, 0):])
	}
}

func (b *bench) expectVelocity(vx float32) {
	b.Helper()
	if got := b.run(0).In.Velocity; got != [3]float32{vx} {
		b.Fatalf("the velocity is %v, want %v ahead", got, vx)
	}
}

func (b *bench) expectMode(mode control.Mode) {
	b.Helper()
	if out := b.run(0).Out; out.Mode != mode {
		b.Fatalf("the mode is %v, want %v (%v)", out.Mode, mode, out.Fault)
	}
}
