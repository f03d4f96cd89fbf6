// Package realtime gives the control thread what the system allows of priority, a CPU and locked memory.
package realtime

// Options say what to ask for.
type Options struct {
	// Priority is that of SCHED_FIFO, 1 to 99. With 0 nothing at all is asked for.
	Priority int
	// CPU is the one to pin the thread to; a negative number means the last that the process may use.
	CPU int
}

// Default is above the kernel's threaded interrupts (50), and below its own watchdogs (99).
var Default = Options{Priority: 80, CPU: -1}
