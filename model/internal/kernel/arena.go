package kernel

import (
	"sync"
	"unsafe"
)

// Sizes, in values.
const (
	cacheLine = 64 / 4
	hugePage  = 2 << 20 / 4
)

// The arena puts layers one after another on huge pages, which spares the TLB
// misses of a cold pass. It is Go memory: a page is freed with the last layer in it.
var arena struct {
	sync.Mutex
	free []float32
}

// allocate returns n zeros that begin on a cache line.
func allocate(n int) []float32 {
	size := roundUp(n, cacheLine)
	if size > hugePage/2 {
		s := alignTo(make([]float32, size+cacheLine), cacheLine)
		if len(s) >= hugePage {
			useHugePages(alignTo(s, hugePage))
		}
		return s[:n:n]
	}
	arena.Lock()
	defer arena.Unlock()
	if len(arena.free) < size {
		arena.free = alignTo(make([]float32, 2*hugePage), hugePage)[:hugePage] // the rest is never touched
		useHugePages(arena.free)
	}
	s := arena.free[:n:n]
	arena.free = arena.free[size:]
	return s
}

// alignTo drops the values of s before the first multiple of size in memory.
func alignTo(s []float32, size uintptr) []float32 {
	return s[-uintptr(unsafe.Pointer(&s[0]))/4%size:]
}

// roundUp rounds n up to a multiple of size, a power of two.
func roundUp(n, size int) int { return (n + size - 1) &^ (size - 1) }
