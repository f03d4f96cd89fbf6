package realtime

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Enter applies o to the calling thread, which must be locked, and leave undoes it.
// What is not allowed is left out, and named in one warning.
func Enter(o Options) (leave func(), warning string) {
	if o.Priority == 0 {
		return func() {}, ""
	}
	var denied []string
	var undo []func()
	for _, step := range []struct {
		name  string
		apply func(Options) (func(), error)
	}{{"real-time priority", prioritise}, {"CPU pinning", pin}, {"locked memory", lockMemory}} {
		if back, err := step.apply(o); err != nil {
			denied = append(denied, fmt.Sprintf("%s (%v)", step.name, err))
		} else {
			undo = append(undo, back)
		}
	}
	if denied != nil {
		warning = "running without " + strings.Join(denied, " and ") + ", so ticks may be late under load\n" +
			"  to allow it, give this user `rtprio 90` and `memlock unlimited` in /etc/security/limits.conf"
	}
	return func() {
		for _, back := range undo {
			back()
		}
	}, warning
}

// Raise gives the calling thread, which must be locked, a real-time priority if that is allowed.
func Raise(priority int) (leave func()) {
	if back, err := prioritise(Options{Priority: priority}); err == nil {
		return back
	}
	return func() {}
}

func prioritise(o Options) (func(), error) {
	before, err := unix.SchedGetAttr(0, 0)
	if err != nil {
		return nil, err
	}
	fifo := unix.SchedAttr{Policy: unix.SCHED_FIFO, Priority: uint32(o.Priority), Flags: unix.SCHED_FLAG_RESET_ON_FORK}
	before.Flags |= fifo.Flags // only a privileged thread may clear it
	return func() { _ = unix.SchedSetAttr(0, before, 0) }, unix.SchedSetAttr(0, &fifo, 0)
}

func pin(o Options) (func(), error) {
	var before, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		return nil, err
	}
	cpu := o.CPU
	// The first CPU usually takes the interrupts.
	for i, left := 0, before.Count(); o.CPU < 0 && left > 0; i++ {
		if before.IsSet(i) {
			cpu, left = i, left-1
		}
	}
	one.Set(cpu)
	return func() { _ = unix.SchedSetaffinity(0, &before) }, unix.SchedSetaffinity(0, &one)
}

func lockMemory(Options) (func(), error) {
	// Under a finite limit, locking future pages would make a later allocation fatal.
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit); err != nil || limit.Cur != unix.RLIM_INFINITY && os.Geteuid() != 0 {
		return nil, unix.EPERM
	}
	// ONFAULT locks pages as they are touched, not all that Go has reserved.
	return func() { _ = unix.Munlockall() }, unix.Mlockall(unix.MCL_CURRENT | unix.MCL_FUTURE | unix.MCL_ONFAULT)
}
