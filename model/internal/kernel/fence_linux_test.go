package kernel

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fenced returns a function that copies values to just before an unreadable page,
// so that going past their end crashes. Each call reuses the same memory.
func fenced(t *testing.T) func([]float32) []float32 {
	const size = 1 << 20
	memory, err := unix.Mmap(-1, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	all := unsafe.Slice((*float32)(unsafe.Pointer(&memory[0])), size/4)
	return func(values []float32) []float32 {
		s := all[len(all)-len(values):]
		copy(s, values)
		return s
	}
}
