package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages asks for the whole huge pages of s, which begins on one. A refusal only costs speed.
func useHugePages(s []float32) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), 4*(len(s)&^(hugePage-1)))
	_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE)
	_ = unix.Madvise(bytes, unix.MADV_COLLAPSE) // in case the heap has used this memory before
}
