// Package realtime gives the control thread what the system allows of priority, a CPU and locked memory.
//
// The tick runs at SCHED_FIFO on a CPU of its own, and the process's other threads move to the other CPUs at the
// lowest real-time priority. Go's runtime spins while it waits for another of its threads, so on a shared CPU the
// two would hang; a machine with one CPU therefore gets no priority.
//
// Memory is locked with MCL_ONFAULT, and the program's own code and heap are touched, so that a tick has no page
// fault and what Go has only reserved stays unlocked. The garbage collector is off, short of a memory limit.
package realtime
