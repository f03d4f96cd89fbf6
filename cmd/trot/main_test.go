package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for trot, for tests that need a second process.
func TestMain(m *testing.M) {
	if os.Getenv("TROT_TEST_AS_MAIN") != "" {
		main()
	}
	// Runs record and listen by default, and must not do so in the user's real places.
	state, err := os.MkdirTemp("", "trot-state")
	if err != nil {
		panic(err)
	}
	err = errors.Join(
		os.Setenv("STATE_DIRECTORY", state),
		os.Setenv("TROT_SOCKET", state+"/control.sock"),
		os.Unsetenv("NOTIFY_SOCKET"),
	)
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(state)
	m.Run()
}

// trotProcess prepares trot as a process of its own, which ends with the test at the latest.
func trotProcess(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), "TROT_TEST_AS_MAIN=1")
	return cmd
}

type outcome struct {
	status         int
	stdout, stderr string
}

// trot runs a command line in this process.
func trot(args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := execute(args, strings.NewReader(""), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// expect checks the exit status, and that each phrase was printed on one stream or the other.
func (o outcome) expect(t testing.TB, status int, phrases ...string) outcome {
	t.Helper()
	if o.status != status {
		t.Fatalf("exit status %d, want %d\n%s%s", o.status, status, o.stdout, o.stderr)
	}
	for _, p := range phrases {
		if !strings.Contains(o.stdout+o.stderr, p) {
			t.Fatalf("no %q in:\n%s%s", p, o.stdout, o.stderr)
		}
	}
	return o
}

// decode reads standard output as one JSON object.
func (o outcome) decode(t testing.TB, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), into); err != nil {
		t.Fatalf("%v in:\n%s", err, o.stdout)
	}
}

func TestUsage(t *testing.T) {
	trot().expect(t, exitOK, "Usage: trot")
	var got struct{ Error string }
	trot("--no-such-flag", "--json").expect(t, exitUsage, "no-such-flag").decode(t, &got)
	if !strings.Contains(got.Error, "no-such-flag") {
		t.Errorf("JSON error is %q", got.Error)
	}
}
