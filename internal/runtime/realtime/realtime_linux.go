package realtime

import (
	"errors"
	"fmt"
	"slices"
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
	var fix string
	try := func(name string, apply func(Options) (func(), error)) bool {
		back, err := apply(o)
		if err == nil {
			undo = append(undo, back)
			return true
		}
		denied = append(denied, fmt.Sprintf("%s (%v)", name, err))
		if errors.Is(err, unix.EPERM) {
			fix = "\n  to allow it, give this user `rtprio 90` and `memlock unlimited` in /etc/security/limits.conf"
		}
		return false
	}
	if o.Process {
		undo = append(undo, quietRuntime())
		try("locked memory", lockMemory)
	}
	growStack(0)
	// Go's runtime spins while it waits for another of its threads. If that one is queued behind
	// the spinner's higher priority, both hang; so the priority comes only with a CPU of its own.
	if try("a CPU of its own, and so real-time priority", isolate) {
		last := len(undo) - 1
		if !try("real-time priority", prioritise) {
			undo[last]() // an ordinary thread does better on whichever CPU is free
			undo = undo[:last]
		} else if o.Process {
			undo = append(undo, RaiseProcess())
		}
	}
	if denied != nil {
		warning = "running without " + strings.Join(denied, " and ") + ", so ticks may be late under load" + fix
	}
	return func() {
		for _, back := range slices.Backward(undo) {
			back()
		}
	}, warning
}

// RaiseProcess gives all of the process's ordinary threads the lowest real-time priority, if that is
// allowed. A busy machine then cannot stall one of them, such as one that holds a lock of Go's runtime.
func RaiseProcess() (leave func()) {
	swap := func(from uint32, to unix.SchedAttr) {
		eachThread(func(tid int) {
			if now, err := unix.SchedGetAttr(tid, 0); err == nil && now.Policy == from {
				to.Flags, to.Nice = now.Flags, now.Nice
				_ = unix.SchedSetAttr(tid, &to, 0) // it may have ended
			}
		})
	}
	swap(unix.SCHED_NORMAL, unix.SchedAttr{Policy: unix.SCHED_RR, Priority: 1})
	return func() { swap(unix.SCHED_RR, unix.SchedAttr{Policy: unix.SCHED_NORMAL}) }
}

func prioritise(o Options) (func(), error) {
	before, err := unix.SchedGetAttr(0, 0)
	if err != nil {
		return nil, err
	}
	fifo := unix.SchedAttr{Policy: unix.SCHED_FIFO, Priority: uint32(o.Priority), Flags: before.Flags}
	return func() { _ = unix.SchedSetAttr(0, before, 0) }, unix.SchedSetAttr(0, &fifo, 0)
}

// isolate pins the calling thread to one CPU, and the process's other threads to the rest.
func isolate(o Options) (func(), error) {
	var all, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &all); err != nil {
		return nil, err
	}
	cpu := o.CPU
	// The first CPU usually takes the interrupts.
	for i, left := 0, all.Count(); o.CPU < 0 && left > 0; i++ {
		if all.IsSet(i) {
			cpu, left = i, left-1
		}
	}
	rest := all
	rest.Clear(cpu)
	if rest.Count() == 0 {
		return nil, errors.New("there is only one")
	}
	one.Set(cpu)
	if err := unix.SchedSetaffinity(0, &one); err != nil {
		return nil, fmt.Errorf("CPU %d: %w", cpu, err)
	}
	self, moved := unix.Gettid(), false
	eachThread(func(tid int) { moved = tid != self && unix.SchedSetaffinity(tid, &rest) == nil || moved })
	undo := func() {
		eachThread(func(tid int) { _ = unix.SchedSetaffinity(tid, &all) })
		_ = unix.SchedSetaffinity(0, &all)
	}
	if !moved {
		undo()
		return nil, errors.New("/proc does not list the other threads")
	}
	return undo, nil
}

// Ordinary reports whether the calling thread has no real-time priority.
func Ordinary() bool {
	now, err := unix.SchedGetAttr(0, 0)
	return err != nil || now.Policy != unix.SCHED_RR && now.Policy != unix.SCHED_FIFO
}
