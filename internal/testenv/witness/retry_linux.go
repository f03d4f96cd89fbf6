package witness

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/testenv"
)

const (
	// Stall is the shortest gap that excuses a run: half a tick, which is about as long as a reply is waited for.
	Stall = 10 * time.Millisecond
	// Tries is how often a run is made at most.
	Tries = 4
	// Unsafe, in a run's output, makes its failure final. `trot hil` says it of a command beyond the robot's limits.
	Unsafe = "unsafe command"
)

// Verdict is how a run came out.
type Verdict struct {
	Passed bool
	// Excused reports that it failed every time, each time on a machine that stalled.
	Excused bool
	// Stalls has the longest gap of each try that was excused.
	Stalls []time.Duration
}

// String says how often the run was excused.
func (v Verdict) String() string {
	if v.Stalls == nil {
		return "no try was excused"
	}
	return fmt.Sprintf("%d of at most %d tries failed on a machine that stalled, for %v",
		len(v.Stalls), Tries, v.Stalls)
}

// Try is one making of a run.
type Try func() (output string, passed bool)

// Retry makes a run until it passes, or fails with no excuse, or has had its tries.
func Retry(try Try) (Verdict, error) { return retry(try, watch) }

func retry(try Try, watch func(func(*os.Process)) (time.Duration, error)) (v Verdict, err error) {
	for range Tries {
		var output string
		gap, err := watch(func(*os.Process) { output, v.Passed = try() })
		if err != nil {
			return v, fmt.Errorf("the witness failed: %w", err)
		}
		if v.Passed || gap < Stall || strings.Contains(output, Unsafe) {
			return v, nil
		}
		v.Stalls = append(v.Stalls, gap.Round(time.Millisecond))
	}
	v.Excused = true
	return v, nil
}

// timingFault matches the faults that a stall can cause.
var timingFault = regexp.MustCompile(
	`(fault|with|Code:) ?(late|state_missing|state_stale|device_watchdog|device_disarmed|motor_error|imu_error)\b`)

// Supervised reports whether this process is one of Supervise's tries of t.
func Supervised(t *testing.T) bool { return testenv.IsAlone(t) }

// Supervise begins a test that runs in real time:
//
//	if witness.Supervise(t) {
//		return
//	}
//
// It tries the test in a new process, gives t the outcome, and returns true. In that process it returns false, and
// the test goes on. A test whose every try was excused fails. Outside CI it is skipped instead, if its last try
// ended in a fault of timing.
func Supervise(t *testing.T) (done bool) {
	t.Helper()
	return SuperviseWith(t, syscall.SysProcAttr{})
}

// SuperviseWith is Supervise for a test whose process needs such attributes as a namespace of its own.
func SuperviseWith(t *testing.T, attr syscall.SysProcAttr) (done bool) {
	t.Helper()
	if Supervised(t) {
		return false
	}
	var last testenv.Outcome
	verdict, err := Retry(func() (string, bool) {
		var err error
		last, err = testenv.RunAlone(t, attr)
		if err != nil {
			testenv.Missing(t, "the right to start the test's process ("+err.Error()+")")
		}
		return last.Output, last.Passed || last.Skipped
	})
	if err != nil {
		t.Fatal(err)
	}
	if verdict.Excused && timingFault.MatchString(last.Output) {
		testenv.Missing(t, fmt.Sprintf("a machine that keeps time: %v. The last:\n%s", verdict, last.Output))
	}
	last.Report(t, verdict.String())
	return true
}
