package kernel

import "unsafe"

const cacheLine = 64

// allocate returns n zeros that begin on a cache line.
func allocate(n int) []float32 {
	s := make([]float32, n+cacheLine/4)
	skip := int(-uintptr(unsafe.Pointer(&s[0])) % cacheLine / 4)
	return s[skip:][:n:n]
}
