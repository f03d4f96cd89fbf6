package kernel

import "os"

var portable = os.Getenv("TROT_KERNEL") == "portable"

var (
	vector = haveVector && !portable // set while the vector assembly is in use
	fused  = haveFused && !portable  // set while the Go kernels use the fused multiply-add of 32-bit ARM
)

// Name is "avx2", "neon", "vfpv4" or "portable".
func Name() string {
	switch {
	case vector:
		return vectorName
	case fused:
		return "vfpv4"
	}
	return "portable"
}

// UsePortable forces the Go kernels until restore is called. It is for tests,
// and no kernel may be running at either call.
func UsePortable() (restore func()) {
	wasVector, wasFused := vector, fused
	vector, fused = false, false
	return func() { vector, fused = wasVector, wasFused }
}
