package main

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// maxMemory keeps a mutant that appends for ever from taking the machine down with it.
const maxMemory = 1 << 30

// confine has the kernel kill a process soon after it has used the given CPU time.
func confine(pid int, cpu time.Duration) error {
	// The kernel's limit is in whole seconds, and its count is coarse, so that must lie well past cpu.
	seconds := uint64(cpu.Seconds()*1.25) + 1
	for resource, most := range map[int]uint64{unix.RLIMIT_CPU: seconds, unix.RLIMIT_DATA: maxMemory} {
		err := unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil)
		if err != nil && !errors.Is(err, unix.ESRCH) {
			return err
		}
	}
	return nil
}
