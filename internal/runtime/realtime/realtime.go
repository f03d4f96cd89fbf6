package realtime

import (
	"math"
	"reflect"
	"runtime"
	"runtime/debug"
	"time"
)

// Options say what to ask for.
type Options struct {
	// Priority is that of SCHED_FIFO, 1 to 99. With 0 nothing at all is asked for.
	Priority int
	// CPU is the one to pin the thread to; a negative number means the last that the process may use.
	CPU int
	// Process also arranges the rest of the process around the thread: its other threads' priority, its
	// memory and its garbage collector. A program that embeds the runtime keeps those to itself.
	Process bool
}

// Default is above the kernel's threaded interrupts (50), and below its own watchdogs (99).
var Default = Options{Priority: 80, CPU: -1}

const (
	// headroom is the garbage that may pile up before the collector runs after all.
	headroom = 6 << 20
	// deviceHeadroom is that of an emulator, which still has its robot to set up, and whose size matters little.
	deviceHeadroom = 64 << 20
	// A thread that wakes from a system call must wait if every one of Go's processors is taken.
	spareProcessors = 4
)

// AddProcessors gives Go some to spare, for a process with several goroutines that wait in the kernel.
func AddProcessors() (undo func()) {
	before := runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareProcessors)
	return func() { runtime.GOMAXPROCS(before) }
}

// quietRuntime stops Go's runtime from stopping the world, short of a memory limit.
func quietRuntime() (undo func()) {
	// This also ends their automatic adjustment, which stops the world.
	removeProcessors := AddProcessors()
	collect()
	stockWaiters()
	resumeCollector := pauseCollector(headroom)
	return func() {
		resumeCollector()
		removeProcessors()
	}
}

// ActAsDevice is for a process that emulates hardware, which does not wait its turn behind other programs.
// Its child processes inherit the priority.
func ActAsDevice() (undo func()) {
	collect()
	resumeCollector := pauseCollector(deviceHeadroom)
	lower := RaiseProcess()
	return func() {
		lower()
		resumeCollector()
	}
}

// collect frees the garbage, unless the process has priority already. Go's sweeper spins while it waits for
// another thread, and one of equal real-time priority gets the CPU only after a time slice of 100 ms.
func collect() {
	if Ordinary() {
		debug.FreeOSMemory()
	}
}

// pauseCollector turns it off until at least so many more bytes are in use.
func pauseCollector(room uint64) (resume func()) {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	inUse := m.Sys - m.HeapReleased
	wanted := int64(inUse + max(room, m.HeapAlloc/4))
	limit := debug.SetMemoryLimit(-1)
	if limit != math.MaxInt64 {
		wanted = max(wanted, limit) // that of an emulator around the run, or the user's GOMEMLIMIT
	}
	debug.SetMemoryLimit(wanted)
	percent := debug.SetGCPercent(-1)
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

// stockWaiters fills the pools from which Go takes a record for each goroutine that waits for a lock or a channel, so
// that a first wait allocates nothing. A select takes one for each case, and returns them all. A collection would
// empty the shared pool again.
func stockWaiters() {
	// Each of Go's processors may keep this many to itself. A select has a limit too.
	const kept, most = 128, 1 << 15
	cases := make([]reflect.SelectCase, min(kept*(runtime.GOMAXPROCS(0)+1), most))
	done := make(chan struct{})
	for i := range cases {
		cases[i] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(done)}
	}
	time.AfterFunc(time.Millisecond, func() { close(done) })
	reflect.Select(cases)
}

// Collections is the number of garbage collections so far. It stops the world briefly.
func Collections() int {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.NumGC)
}

// growStack makes the calling goroutine's stack deep enough for any tick, so that it is not copied during one.
//
//go:noinline
func growStack(at int) byte {
	var frame [64 << 10]byte
	frame[at] = 1
	return frame[at/2]
}
