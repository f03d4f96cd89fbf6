package realtime

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// Whatever this user may do, a priority must come with a CPU that no other thread of ours shares.
func TestEnterAndLeave(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	look := func(tid int) (cpus unix.CPUSet, policy uint32) {
		if attr, err := unix.SchedGetAttr(tid, 0); err == nil && unix.SchedGetaffinity(tid, &cpus) == nil {
			policy = attr.Policy
		}
		return cpus, policy
	}
	cpusBefore, policyBefore := look(0)

	leave, warning := Enter(Options{Priority: 10, CPU: -1, Process: true})
	own, policy := look(0)
	if (policy == unix.SCHED_FIFO) == strings.Contains(warning, "priority") {
		t.Errorf("scheduling policy %d, with the warning %q", policy, warning)
	}
	eachThread(func(tid int) {
		other, _ := look(tid)
		for i := range own {
			if policy == unix.SCHED_FIFO && tid != unix.Gettid() && own[i]&other[i] != 0 {
				t.Errorf("thread %d shares the control thread's CPU", tid)
			}
		}
	})
	if percent := debug.SetGCPercent(-1); percent != -1 {
		t.Errorf("the collector is on, at %d%%", percent)
	}
	leave()

	eachThread(func(tid int) {
		if cpus, policy := look(tid); cpus != cpusBefore || policy != policyBefore {
			t.Errorf("thread %d is left with policy %d on %d CPUs", tid, policy, cpus.Count())
		}
	})
}

var garbage []byte

// A collection at real-time priority can hold a CPU for 100 ms.
func TestADeviceCollectsNothingOnceItHasPriority(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer ActAsDevice()()
	if Ordinary() {
		t.Skip("this user may not have real-time priority")
	}
	before := Collections()
	litter := func() {
		for range 2 * headroom >> 20 {
			garbage = make([]byte, 1<<20)
		}
	}
	litter()
	leave, _ := Enter(Options{Priority: 10, CPU: -1, Process: true})
	litter()
	leave()
	if n := Collections() - before; n != 0 {
		t.Errorf("%d collections", n)
	}
}

func TestACPUThatIsNotThere(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	leave, warning := Enter(Options{Priority: 10, CPU: 1 << 20})
	leave()
	if !strings.Contains(warning, "CPU 1048576") {
		t.Errorf("the warning is %q", warning)
	}
}
