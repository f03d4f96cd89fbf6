package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/trotrt/trot/internal/runtime/operator/socket"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/witness"
)

// listening is the path of a runtime's socket.
type listening string

func startListening(t *testing.T, args ...string) (*running, listening) {
	dir, err := os.MkdirTemp("", "trot") // short enough for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	path := filepath.Join(dir, "s")
	run := startTrot(t, nil, append(args, "--no-log", "--socket", path)...)
	run.await(t, "Listening")
	return run, listening(path)
}

// until polls `trot monitor --json`. Like await, it gives up at a fault that nobody asked for.
func (path listening) until(t *testing.T, what string, done func(*socket.Status) bool) {
	t.Helper()
	var s socket.Status
	for range 300 {
		trot("monitor", "--json", "--socket", string(path)).expect(t, exitOK).decode(t, &s)
		if done(&s) {
			return
		}
		if s.Fault != nil && s.Fault.Code != "stopped" {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatalf("the robot never %s: fault %+v in %+v", what, s.Fault, s)
}

func TestTheRobotStopsWhenItsScriptIsKilled(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	python := testenv.Tool(t, "python3")
	run, path := startListening(t, "demo", "--manual")
	example := filepath.Join(testenv.Root(t), "examples", "client", "walk.py")
	script := exec.CommandContext(t.Context(), python, example, string(path))
	if err := script.Start(); err != nil {
		t.Fatal(err)
	}
	path.until(t, "walked", func(s *socket.Status) bool { return *s.Command[0] == 0.4 && *s.Velocity[0] > 0.3 })
	_ = script.Process.Kill()
	_ = script.Wait()
	path.until(t, "stopped", func(s *socket.Status) bool {
		return s.Mode == "policy" && *s.Command[0] == 0 && *s.Velocity[0] < 0.05
	})
	_ = run.Process.Signal(os.Interrupt)
	run.finish(t).expect(t, exitOK, "source_lost")
	trot("monitor", "--socket", string(path)).expect(t, exitUsage, "no runtime is listening")
}

func TestMonitorInATerminal(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	run, path := startListening(t, "demo", "--manual")
	defer func() { _ = run.Process.Kill(); _ = run.Wait() }()
	monitor := trotProcess(t, "monitor", "--socket", string(path))
	terminal, err := pty.StartWithSize(monitor, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	keys := map[string]string{"passive": "1", "stand": "2", "policy": "w"}
	path.until(t, "walked", func(s *socket.Status) bool {
		_, _ = terminal.WriteString(keys[s.Mode])
		return *s.Command[0] > 0
	})
	// This terminal answers no question, like one behind a broken link.
	path.until(t, "stopped", func(s *socket.Status) bool { return s.Mode == "policy" && *s.Command[0] == 0 })
	_, _ = terminal.WriteString(" \x03")
	path.until(t, "damped", func(s *socket.Status) bool { return s.Fault != nil && s.Fault.Code == "stopped" })
	if err := monitor.Wait(); err != nil {
		t.Error(err)
	}
	trot("monitor", "--socket", string(path)).expect(t, exitOK, "DAMPING", "RL_calf_joint")
}

func TestATakenSocket(t *testing.T) {
	run, path := startListening(t, "demo", "--manual")
	defer func() { _ = run.Process.Kill(); _ = run.Wait() }()
	startTrot(t, nil, "demo", "--socket", string(path)).finish(t).expect(t, exitUsage, "is listening")
	trot("run", "demo", "--robot", "demo", "--sim", "--socket", string(path)).expect(t, exitUsage, "virtual time")

	t.Setenv("TROT_SOCKET", string(path))
	second := startTrot(t, nil, "demo", "--no-log")
	defer func() { _ = second.Process.Kill(); _ = second.Wait() }()
	second.await(t, "warning: another run has the usual socket")
	second.await(t, "standing_up")
	trot("monitor", "--socket", string(path)).expect(t, exitOK, "PASSIVE")
}

func TestTheServiceNeverWalksByItself(t *testing.T) {
	unit, err := os.ReadFile("packaging/trot.service")
	if err != nil {
		t.Fatal(err)
	}
	line := regexp.MustCompile(`ExecStart=/usr/bin/trot (.*)`).FindStringSubmatch(string(unit))[1]
	args := strings.Fields(strings.Replace(line, "$TROT_ARGS", "p --robot r --auto", 1))
	ctx, err := newParser(new(globalFlags)).Parse(args)
	if err != nil {
		t.Fatal(err)
	}
	if ctx.Selected().Target.Addr().Interface().(*runCmd).Auto {
		t.Errorf("%q lets --auto through", line)
	}
}
