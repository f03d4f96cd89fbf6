package monitor

import (
	"encoding/json"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
)

func walking(joints int) *socket.Status {
	s := &socket.Status{
		Protocol: socket.Protocol, Robot: "go2", Policy: "flat", Policies: []string{"stairs", "flat"},
		Mode: "policy", Link: "ok",
		NominalRate: 50, Rate: 50, HotAt: 70, Time: 3723, VelocityRange: [3]policy.Range{{-1, 1}, {-1, 1}, {-1, 1}},
		Quaternion: [4]*float64{new(math.Cos(0.1)), new(0.0), new(math.Sin(0.1)), new(0.0)},
	}
	for i := range joints {
		s.Joints = append(s.Joints, socket.Joint{
			Name: fmt.Sprintf("joint_%02d", i), Position: new(0.5), Target: new(0.6), Temperature: new(41.0),
		})
	}
	return s
}

// fake is a runtime that notes what it is asked, but for its status.
type fake struct {
	mu     sync.Mutex
	status *socket.Status
	heard  []string
	conn   net.Conn
}

func (f *fake) serve(l net.Listener) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		var r socket.Request
		for d := json.NewDecoder(conn); d.Decode(&r) == nil; r = (socket.Request{}) {
			f.mu.Lock()
			f.conn = conn
			if r.Op != "status" {
				f.heard = append(f.heard, strings.TrimSuffix(fmt.Sprint(r.Op, r.Value), "[]"))
			}
			_ = json.NewEncoder(conn).Encode(struct {
				OK bool `json:"ok"`
				*socket.Status
			}{true, f.status})
			f.mu.Unlock()
		}
	}
}

type bench struct {
	*testing.T
	*model
	fake *fake
	time time.Time
}

func newBench(t *testing.T) *bench {
	dir, err := os.MkdirTemp("", "trot") // short enough for a socket
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{T: t, fake: &fake{status: walking(12)}, time: time.Unix(1e9, 0)}
	b.model = newModel(filepath.Join(dir, "s"), func() time.Time { return b.time })
	b.wait(1)
	b.shows("WAITING", "no runtime is listening")
	l, err := net.Listen("unix", b.path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.hangUp(); l.Close(); os.RemoveAll(dir) })
	go b.fake.serve(l)
	b.wait(1)
	return b
}

func (b *bench) change(f func(*fake)) {
	b.fake.mu.Lock()
	defer b.fake.mu.Unlock()
	f(b.fake)
}

func (b *bench) wait(refreshes int) {
	for range refreshes {
		b.time = b.time.Add(refreshEvery)
		b.change(func(f *fake) { f.status.Ticks++ })
		b.Update(refresh{})
	}
}

func (b *bench) keyIn(keys ...rune) {
	for _, key := range keys {
		b.Update(tea.KeyPressMsg{Code: key})
	}
}

// sent checks the requests since it was last called, with repeats left out.
func (b *bench) sent(want ...string) {
	b.Helper()
	var got []string
	b.change(func(f *fake) { got, f.heard = slices.Compact(f.heard), nil })
	if !slices.Equal(got, want) {
		b.Errorf("sent %q, want %q", got, want)
	}
}

func (b *bench) shows(phrases ...string) {
	b.Helper()
	text := ansi.Strip(b.View().Content)
	for _, p := range phrases {
		if !strings.Contains(text, p) {
			b.Errorf("no %q in:\n%s", p, text)
		}
	}
}

func TestKeys(t *testing.T) {
	b := newBench(t)
	b.wait(3)
	b.sent() // watching commands nothing
	b.keyIn('1', '2', 'w', tea.KeyUp, tea.KeyLeft, '3', 'n', tea.KeySpace, 'c')
	b.sent("stand", "walk", "velocity[0.1 0 0]", "velocity[0.2 0 0]", "velocity[0.2 0 0.1]", "velocity[0 0 0]",
		"sit", "next_policy", "stop", "clear")
	b.keyIn(tea.KeyEscape, '[', '2', ';', '1', tea.KeySpace)
	b.sent("stop")
	if _, cmd := b.Update(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl}); cmd == nil || cmd() != tea.Quit() {
		t.Error("Ctrl-C does not quit")
	}
	b.sent()
}

func TestAVelocityLastsWhileTheTerminalAnswers(t *testing.T) {
	b := newBench(t)
	b.keyIn('w')
	b.sent("velocity[0.1 0 0]")
	for range 30 {
		b.wait(1)
		b.sent("velocity[0.1 0 0]")
		b.Update(tea.CursorPositionMsg{})
	}
	b.shows("holding +0.1")
	b.wait(11)
	b.sent("velocity[0.1 0 0]", "velocity[0 0 0]")
	b.shows("did not answer")
	b.Update(tea.CursorPositionMsg{})
	b.wait(5)
	b.sent()
}

func TestAVelocityOutlastsNeitherTheModeNorTheConnection(t *testing.T) {
	b := newBench(t)
	b.keyIn('w')
	b.change(func(f *fake) { f.status.Mode = "stand" })
	b.wait(2)
	b.sent("velocity[0.1 0 0]", "velocity[0 0 0]")

	b.change(func(f *fake) { f.status.Mode = "policy" })
	b.keyIn('w')
	b.change(func(f *fake) { f.conn.Close() })
	b.wait(1)
	b.keyIn('2')
	b.shows("DISCONNECTED", "walk was NOT sent")
	b.wait(2)
	b.shows("POLICY")
	b.sent("velocity[0.1 0 0]")
}

func TestSpeedKeysNeedAWalk(t *testing.T) {
	b := newBench(t)
	b.change(func(f *fake) { f.status.Mode = "stand" })
	b.wait(1)
	b.keyIn('w')
	b.sent()
	b.shows("only while the robot walks")
}

func TestOnlyAStopOutlastsAPause(t *testing.T) {
	b := newBench(t)
	b.time = b.time.Add(3 * time.Second)
	b.keyIn('1', 'w', tea.KeySpace, 'c')
	b.sent("stop")
	b.wait(5)
	b.keyIn('c')
	b.sent("clear")
}

func TestAStalledLoopIsShown(t *testing.T) {
	b := newBench(t)
	b.time = b.time.Add(time.Second)
	b.Update(refresh{})
	b.shows("not ticking")
}

func TestTwelveJointsFitEightyByTwentyFour(t *testing.T) {
	b := newBench(t)
	b.shows("POLICY", "flat (2 of 2)", "1:02:03", "pitch   11.5",
		"joint_11   0.500   0.600       -       -     41  ........|==......", "Ctrl-C quit")
	b.change(func(f *fake) { f.status.Fault = &socket.Fault{Code: "tilt", Message: strings.Repeat("over ", 20)} })
	b.keyIn('w')
	b.wait(11)
	b.shows("fault tilt", "joint_00", "joint_11", "did not answer", "x zero")
}

func TestAnyRobotFitsAnyTerminal(t *testing.T) {
	status := walking(32)
	status.Robot = "\x1b]0;title\a"
	status.Joints[0].Name = "前足\n\x1b[2J" + strings.Repeat("長", 50)
	status.Joints[1].Error = "\u009b2J"
	status.Joints[2].Position, status.Fault = new(-3e38), &socket.Fault{Code: "tilt", Message: "\x1b[2J\r\n"}
	for _, width := range []int{0, 1, 20, 40, 79, 80, 200} {
		for height := range 50 {
			s := screen{width: width, height: height, status: status, firstJoint: height%3*40 - 40}
			text := s.draw()
			lines := strings.Split(text, "\n")
			widest := slices.MaxFunc(lines, func(a, b string) int { return ansi.StringWidth(a) - ansi.StringWidth(b) })
			unsafe := strings.ContainsAny(text, "\a\r\u009b") || strings.Contains(text, "\x1b[2J")
			if len(lines) > max(height, 1) || ansi.StringWidth(widest) > width || unsafe {
				t.Fatalf("at %dx%d:\n%q", width, height, text)
			}
			if width >= 40 && height >= 16 && s.firstJoint > 0 && !strings.Contains(text, "joint_31") {
				t.Fatalf("at %dx%d the last joint is out of reach:\n%s", width, height, text)
			}
		}
	}
}
