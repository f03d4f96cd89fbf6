package testenv

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// aloneKey names, in the environment, the test for which this process was started.
const aloneKey = "TROT_TEST_ALONE"

// IsAlone reports whether RunAlone started this process for t.
func IsAlone(t *testing.T) bool { return os.Getenv(aloneKey) == t.Name() }

// Outcome is how a test went in a process of its own.
type Outcome struct {
	Output          string
	Passed, Skipped bool
}

// RunAlone starts the test binary again, for this test alone, and ends whatever that leaves behind.
// An error means that it could not be started.
func RunAlone(t *testing.T, attr syscall.SysProcAttr) (Outcome, error) {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	args := []string{"-test.run=" + pattern, "-test.v", "-test.timeout=5m"}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", args...)
	cmd.Env = append(os.Environ(), aloneKey+"="+t.Name())
	attr.Setpgid = true
	attr.Pdeathsig = syscall.SIGKILL
	cmd.SysProcAttr = &attr
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.WaitDelay = time.Second // for a program that outlives a crashed test, and holds its output open
	if err := cmd.Start(); err != nil {
		return Outcome{}, err
	}
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	if err != nil {
		return Outcome{Output: output.String() + err.Error()}, nil //nolint:nilerr // the test's failure is the outcome
	}
	ended := func(how string) bool { return strings.Contains(output.String(), "--- "+how+": "+t.Name()+" ") }
	return Outcome{Output: output.String(), Passed: ended("PASS"), Skipped: ended("SKIP")}, nil
}

// Report gives t the same outcome. where says where the test ran.
func (o Outcome) Report(t *testing.T, where string) {
	t.Helper()
	report := where + ":\n" + o.Output
	switch {
	case o.Skipped:
		t.Skip(report)
	case o.Passed:
		t.Log(report)
	default:
		t.Fatal(report)
	}
}
