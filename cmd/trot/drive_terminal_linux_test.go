package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
	"github.com/trotrt/trot/internal/testenv/witness"
)

const quietDemo = "demo --no-log --no-socket"

func TestAStalledTerminalZeroesTheSpeed(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	u := onTerminal(t, trotProcess(t, strings.Fields(quietDemo+" --command 0,0,0")...))
	u.sees(" s  policy")
	u.keyIn("ww")
	u.sees("keys +0.20")
	for range 7 { // status lines, which outlast the dead-man's second
		if before := u.sees("keys +0.20"); strings.Contains(before, "zeroed") {
			t.Fatal(before)
		}
	}
	u.stalled.Store(true)
	u.sees("did not answer")
	u.sees("policy  command +0.00")
	u.keyIn("\x03\x03")
	u.sees("source_lost 1")
}

// startJob runs a command line in the background, and returns its process.
func (u *userTerminal) startJob(line string) int {
	u.t.Helper()
	u.keyIn(line + ` & echo "job=$!" $((6*7))started` + "\n")
	pid := must.Get(strconv.Atoi(regexp.MustCompile(`job=(\d+)`).FindStringSubmatch(u.sees("42started"))[1]))
	process := must.Get(os.FindProcess(pid)) // a handle, which cannot come to mean another process
	u.t.Cleanup(func() { _ = process.Kill() })
	return pid
}

func TestJobControlNeverFreezesADrivenRobot(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	u := newShell(t)
	pid := u.startJob("stty tostop; $TROT " + quietDemo)
	u.sees("standing_up  KEYS NOT HEARD")
	_ = syscall.Kill(pid, syscall.SIGTSTP)
	u.sees("not suspended")

	u.keyIn("fg\n")
	u.sees("SPACE stop")
	u.keyIn("\x1a")
	u.sees("not suspended")
	u.keyIn(" ")
	u.sees("the operator stopped the robot")
}

func TestAPassiveRunPausesAndForgetsWhatWasTyped(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	u := newShell(t)
	pid := u.startJob("modes=$(stty -g); $TROT " + quietDemo + " --manual")
	u.sees("passive  KEYS NOT HEARD")
	u.keyIn("fg\n")
	u.sees("\x1b[?2004h")
	u.sees("passive  command")
	u.keyIn("\x1a")
	u.sees("\x1b[?2004l")
	u.sees("Stopped")
	u.keyIn("bg\n")
	u.sees("passive  KEYS NOT HEARD")
	u.keyIn("fg\n")
	u.sees("passive  command")

	// The shell takes the terminal from under a run that cannot see it coming.
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	u.sees("Stopped")
	u.keyIn("sleep 0.6; fg\n1")
	u.sees("are ignored")
	u.sees("passive  command")
	u.keyIn("\x03")
	if before := u.sees("no fault"); strings.Contains(before, "standing_up") {
		t.Errorf("an old key stood the robot up:\n%s", before)
	}
	u.sees("prompt>")
	u.keyIn(`[ "$modes" = "$(stty -g)" ]; echo changed=$?` + "\n")
	u.sees("changed=0")
}

func TestClosingTheTerminalSitsTheRobotDown(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	u := newShell(t)
	result := filepath.Join(t.TempDir(), "result")
	pid := u.startJob("$TROT " + quietDemo + " >" + shellWord(result))
	u.keyIn("fg\n")
	u.sees("SPACE stop")
	u.sees("standing_up  ")
	u.pty.Close()
	// The kernel's and the shell's may merge into one.
	for range 2 {
		time.Sleep(100 * time.Millisecond)
		_ = syscall.Kill(pid, syscall.SIGHUP)
	}
	var text []byte
	eventually(func() bool {
		text, _ = os.ReadFile(result)
		return strings.Contains(string(text), "result")
	})
	if !strings.Contains(string(text), "no fault") {
		t.Errorf("the run ended with:\n%s", text)
	}
}

func TestHILIsNeitherFrozenNorDroppedByItsTerminal(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	dir := t.TempDir()
	link, scenario := filepath.Join(dir, "robot"), filepath.Join(dir, "stand.yaml")
	text := "format: 1\nstart: stand\nduration_s: 600\nexpect: [{mode: stand}]\n"
	if err := os.WriteFile(scenario, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	robot := trotProcess(t, "sim", "--robot", "demo", "--link", link)
	device := onTerminal(t, robot)
	device.sees("ready")
	run := trotProcess(t, "hil", scenario, "--port", link,
		"--robot", "demo", "--policy", "demo", "--yes", "--logs", dir)
	u := onTerminal(t, run)
	u.sees("RESULT")
	time.Sleep(time.Second) // it is standing up by now
	u.keyIn("\x1a")
	u.sees("not suspended")
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGHUP} {
		_ = run.Process.Signal(s)
		time.Sleep(50 * time.Millisecond)
	}
	u.sees("interrupted")
	_ = robot.Process.Signal(syscall.SIGTERM)
	device.sees("motors          limp")
}

// fullPipe returns the end of a pipe at which every write blocks.
func fullPipe(t *testing.T) *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	must.Get(w.Write(make([]byte, must.Get(unix.FcntlInt(w.Fd(), unix.F_GETPIPE_SZ, 0)))))
	return w
}

func TestARunWithBlockedOutputHearsKeysAndExits(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	// A short path, for a socket.
	dir := must.Get(os.MkdirTemp("", "trot"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "s")
	run := trotProcess(t, "demo", "--no-log", "--manual", "--socket", path)
	run.Stdout = fullPipe(t)
	run.Stderr = run.Stdout
	u := onTerminal(t, run)
	u.sees("\x1b[?2004h")
	for _, step := range [][2]string{{"1", "standing_up"}, {" ", "damping"}} {
		reached := eventually(func() bool {
			u.keyIn(step[0])
			return strings.Contains(trot("monitor", "--json", "--socket", path).stdout, fmt.Sprintf("%q", step[1]))
		})
		if !reached {
			t.Fatalf("%q did not lead to %s", step[0], step[1])
		}
	}
	_ = run.Process.Signal(syscall.SIGTERM)
	defer time.AfterFunc(15*time.Second, func() { _ = run.Process.Kill() }).Stop()
	_ = run.Wait()
	if run.ProcessState.ExitCode() != exitFailed {
		t.Errorf("the stopped run ended with %v", run.ProcessState)
	}
}

// stoppingPad is a gamepad that has only a stop button.
type stoppingPad struct{ io.ReadCloser }

func (stoppingPad) Name() string { return "pad" }

func (stoppingPad) State() (s gamepad.State, _ error) {
	s.Has[gamepad.Buttons["east"]] = true
	return s, nil
}

func TestAGamepadStopDoesNotWaitForOutput(t *testing.T) {
	t.Parallel()
	w := newKeyedWalk(t, [3]float32{})
	con := &console{stderr: fullPipe(t)}
	con.queueOutput()
	defer con.close()
	events, press := io.Pipe()
	open := func() (gamepad.Device, error) { return stoppingPad{events}, nil }
	unfollow := must.Get(gamepad.Follow(open, gamepad.DefaultLayout(), &operator.Gamepad{
		Desk: w.Desk, Range: w.VelocityRange, Notes: func(note string) { con.notef("%s", note) },
	}))
	defer unfollow()
	type event struct {
		_          unix.Timeval
		Kind, Code uint16
		Value      int32
	}
	go func() {
		stop := []event{{Kind: unix.EV_KEY, Code: gamepad.Buttons["east"], Value: 1}, {Kind: unix.EV_SYN}}
		_ = binary.Write(press, binary.NativeEndian, stop)
	}()
	if !eventually(func() bool { return w.Loop.Tick().Out.Fault.Code == control.FaultStopped }) {
		t.Error("the stop was never heard")
	}
}
