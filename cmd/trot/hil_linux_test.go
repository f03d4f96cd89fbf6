package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/testenv/witness"
)

func TestHILOnAPort(t *testing.T) {
	t.Parallel()
	for name, signals := range map[string][]os.Signal{
		"to the end": nil,
		"once":       {syscall.SIGINT},
		"twice":      {syscall.SIGTERM, syscall.SIGINT},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if witness.Supervise(t) {
				return
			}
			dir := t.TempDir()
			link, scenario := filepath.Join(dir, "robot"), filepath.Join(dir, "stand.yaml")
			text := "format: 1\nstart: stand\ntimeline: [{inject: repeat}]\n" +
				"expect: [{mode: stand, count: {link_errors: {min: 1}}}]\nduration_s: "
			if signals == nil {
				text += "0.5"
			} else {
				text += "600"
			}
			if err := os.WriteFile(scenario, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			robot := startTrot(t, nil, "sim", "--robot", "demo", "--link", link, "--json")
			robot.await(t, "ready")
			run := startTrot(t, nil, "hil", scenario, "--port", link,
				"--robot", "demo", "--policy", "demo", "--yes", "--logs", dir)
			run.await(t, "Hang it up")
			if signals != nil {
				time.Sleep(2 * time.Second) // it is standing up by now
			}
			for _, s := range signals {
				_ = run.Process.Signal(s)
			}
			got := run.finish(t)
			t.Log(got.stdout) // whatever fails first, the witness must hear of an unsafe command
			_ = robot.Process.Signal(syscall.SIGINT)
			var device simResult
			robot.finish(t).decode(t, &device)
			if signals == nil {
				got.expect(t, exitOK, "1 passed")
			} else {
				got.expect(t, exitFailed, "interrupted")
			}
			// A robot that sat down is limp. One that was damped is still armed, so its
			// watchdog may trip after the exit.
			if damped := len(signals) == 2; device.Safe != damped || !damped && device.WatchdogTrips != 0 {
				t.Errorf("the robot was left as %+v", device)
			}
		})
	}
}
