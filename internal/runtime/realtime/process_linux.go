package realtime

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// eachThread visits the process's threads. Later ones inherit their settings, and never from a locked thread.
func eachThread(visit func(tid int)) {
	// Twice, for a thread that was started during the first pass.
	for range 2 {
		tasks, _ := os.ReadDir("/proc/self/task") // without /proc there is nothing to be done
		for _, task := range tasks {
			if tid, err := strconv.Atoi(task.Name()); err == nil {
				visit(tid)
			}
		}
	}
}

func lockMemory(Options) (func(), error) {
	// Under a finite limit, locking future pages would make a later allocation fatal.
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit)
	if err != nil || limit.Cur != unix.RLIM_INFINITY && os.Geteuid() != 0 {
		return nil, unix.EPERM
	}
	// ONFAULT locks pages as they are touched, not all that Go has reserved.
	if err := unix.Mlockall(unix.MCL_CURRENT | unix.MCL_FUTURE | unix.MCL_ONFAULT); err != nil {
		return nil, err
	}
	touch()
	return func() { _ = unix.Munlockall() }, nil
}

// touch brings in the program's own pages and the heap. Otherwise the code that
// handles a fault would first be read from the disk when the fault happens.
func touch() {
	maps, _ := os.ReadFile("/proc/self/maps")
	self, _ := os.Readlink("/proc/self/exe")
	heap := uint64(reflect.ValueOf(&maps).Pointer())
	// New pages can take 100 ms to come. A thread that has priority already would keep others off its CPU for as long.
	background := NewBackground()
	for line := range strings.Lines(string(maps)) {
		var from, to uint64
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &access); err != nil {
			continue
		}
		// The heap's mappings lie side by side, in an arena of at most this size.
		const arena = 64 << 20
		inHeap := access == "rw-p" && from/arena == heap/arena && strconv.IntSize == 64 || from <= heap && heap < to
		if inHeap || self != "" && strings.HasSuffix(line, " "+self+"\n") {
			// A page that is left out is only slow once.
			background.Run(func() { _, _, _ = unix.Syscall(unix.SYS_MLOCK, uintptr(from), uintptr(to-from), 0) })
		}
	}
}
