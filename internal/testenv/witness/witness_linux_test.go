package witness

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func TestOnlyAWitnessedStallEarnsAnotherTry(t *testing.T) {
	for name, c := range map[string]struct {
		gap             time.Duration
		output          string
		failures, tries int
		passed, excused bool
	}{
		"a pass":                     {gap: time.Second, tries: 1, passed: true},
		"a fault on a quiet machine": {gap: nap, output: "fault late", failures: 1, tries: 1},
		"two stalls":                 {gap: Stall, failures: 2, tries: 3, passed: true},
		"an unsafe command":          {gap: time.Second, output: Unsafe + ": a target", failures: 2, tries: 1},
		"a machine that never rests": {gap: Stall, failures: 100, tries: Tries, excused: true},
	} {
		tries := 0
		try := func() (string, bool) {
			tries++
			return c.output, tries > c.failures
		}
		v, err := retry(try, func(run func(*os.Process)) (time.Duration, error) {
			run(nil)
			return c.gap, nil
		})
		if err != nil || tries != c.tries || v.Passed != c.passed || v.Excused != c.excused {
			t.Errorf("%s: %d tries gave %#v, %v", name, tries, v, err)
		}
	}
}

func TestTheWitnessSeesItsOwnStall(t *testing.T) {
	const held = 150 * time.Millisecond
	gap, err := watch(func(witness *os.Process) {
		time.Sleep(held) // for its threads to start
		_ = witness.Signal(syscall.SIGSTOP)
		time.Sleep(2 * held)
		_ = witness.Signal(syscall.SIGCONT)
	})
	if err != nil || gap < held {
		t.Errorf("it saw %v: %v", gap, err)
	}
}

func TestASupervisedTestRunsInAProcessOfItsOwn(t *testing.T) {
	t.Run("with (odd) characters", func(t *testing.T) {
		if !Supervised(t) {
			t.Setenv("PREPARED", "yes")
		}
		if Supervise(t) {
			return
		}
		if !Supervised(t) || os.Getenv("PREPARED") != "yes" {
			t.Error("the test runs in the first process, or without its environment")
		}
	})
}
