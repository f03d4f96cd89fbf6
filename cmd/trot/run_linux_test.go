package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/testenv/witness"
)

// running is trot as a process, whose progress a test follows.
type running struct {
	*exec.Cmd
	stdout bytes.Buffer
	lines  *bufio.Scanner
	seen   strings.Builder
}

// startTrot starts a process, on a terminal of its own if terminal is not nil.
func startTrot(t *testing.T, terminal **os.File, args ...string) *running {
	t.Helper()
	r := &running{Cmd: trotProcess(t, args...)}
	r.Stdout = &r.stdout
	var progress io.Reader
	var err error
	if terminal != nil {
		*terminal, err = pty.StartWithSize(r.Cmd, &pty.Winsize{Rows: 24, Cols: 80})
		progress = *terminal
	} else if progress, err = r.StderrPipe(); err == nil {
		err = r.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	giveUp := time.AfterFunc(time.Minute, func() { _ = r.Process.Kill() })
	t.Cleanup(func() { giveUp.Stop() })
	r.lines = bufio.NewScanner(progress)
	return r
}

var faultLine = regexp.MustCompile(`\bfault (\w+):`)

// await reads up to a line with the phrase. A fault that nobody asked for ends the wait.
func (r *running) await(t *testing.T, phrase string) {
	t.Helper()
	for r.lines.Scan() {
		line := r.lines.Text() + "\n"
		r.seen.WriteString(line)
		if phrase != "" && strings.Contains(line, phrase) {
			return
		}
		if m := faultLine.FindStringSubmatch(line); m != nil && m[1] != "stopped" && phrase != "" {
			t.Fatalf("a fault came before %q in:\n%s", phrase, r.seen.String())
		}
	}
	if phrase != "" {
		t.Fatalf("no %q in:\n%s", phrase, r.seen.String())
	}
}

func (r *running) finish(t *testing.T) outcome {
	t.Helper()
	r.await(t, "")
	var exit *exec.ExitError
	if err := r.Wait(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return outcome{r.ProcessState.ExitCode(), r.stdout.String(), r.seen.String()}
}

func TestDemoWalks(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	var got runResult
	startTrot(t, nil, "demo", "--duration", "4s", "--json").finish(t).expect(t, exitOK, "/dev/pts/").decode(t, &got)
	if v := got.Sim.MeanVelocity; got.PolicyTicks == 0 || v[0] < 0.3 || v[0] > 0.5 {
		t.Errorf("%d ticks at %g", got.PolicyTicks, v)
	}
}

func TestSignalsEndARunSafely(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		signals       []syscall.Signal
		status, trips int
		says          string
	}{
		{[]syscall.Signal{syscall.SIGKILL}, -1, 1, ""},
		{[]syscall.Signal{syscall.SIGHUP}, exitOK, 0, "passive"},
		{[]syscall.Signal{syscall.SIGTERM, syscall.SIGINT}, exitFailed, 0, "fault stopped"},
	} {
		t.Run(c.signals[0].String(), func(t *testing.T) {
			t.Parallel()
			if witness.Supervise(t) {
				return
			}
			link := filepath.Join(t.TempDir(), "robot")
			robot := startTrot(t, nil, "sim", "--robot", "demo", "--link", link, "--json")
			robot.await(t, "ready")
			run := startTrot(t, nil, "run", "demo", "--robot", "demo", "--port", link, "--auto", "--command", "0.3,0,0")
			run.await(t, " s  policy")
			trot("run", "demo", "--robot", "demo", "--port", link).expect(t, exitUsage, "in use")
			for _, s := range c.signals {
				_ = run.Process.Signal(s)
			}
			run.finish(t).expect(t, c.status, c.says)
			if c.trips > 0 {
				robot.await(t, "watchdog")
			} else {
				time.Sleep(2 * hal.WatchdogTimeout) // time for a trip that must not come
			}
			_ = robot.Process.Signal(syscall.SIGTERM)
			var got simResult
			robot.finish(t).expect(t, exitOK).decode(t, &got)
			if got.WatchdogTrips != c.trips || got.Sim.Fell {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestKeysDriveTheRobot(t *testing.T) {
	t.Parallel()
	if witness.Supervise(t) {
		return
	}
	var terminal *os.File
	run := startTrot(t, &terminal, "demo", "--manual")
	defer terminal.Close()
	for _, step := range [][2]string{
		{"", "SPACE stop"}, {"1", " s  stand\n"}, {"2", " s  policy\n"}, {" ", "fault stopped"}, {"c", " s  passive\n"},
	} {
		if _, err := terminal.WriteString(step[0]); err != nil {
			t.Fatal(err)
		}
		run.await(t, step[1])
	}
	_, _ = terminal.WriteString("\x03")
	run.finish(t).expect(t, exitFailed, "the operator stopped the robot")
}
