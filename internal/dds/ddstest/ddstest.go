// Package ddstest holds what the tests of DDS and of its users share.
package ddstest

import (
	"runtime"
	"testing"
	"time"
)

// Await waits, in real time, for something that takes moments on an idle machine.
func Await(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for !done() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(time.Millisecond)
	}
}

// Allocations counts those of every goroutine while f runs. Go's runtime makes a few of its own as it starts
// threads, so this is the least of several tries.
func Allocations(f func()) uint64 {
	least := ^uint64(0)
	var before, after runtime.MemStats
	for try := 0; try < 5 && least > 0; try++ {
		runtime.ReadMemStats(&before)
		f()
		runtime.ReadMemStats(&after)
		least = min(least, after.Mallocs-before.Mallocs)
	}
	return least
}
