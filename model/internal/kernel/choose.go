package kernel

import "os"

// vector is set while the assembly is in use.
var vector = haveVector && os.Getenv("TROT_KERNEL") != "portable"

// Name is "avx2", "neon" or "portable".
func Name() string {
	if vector {
		return vectorName
	}
	return "portable"
}

// UsePortable forces the Go kernels until restore is called. It is for tests,
// and no kernel may be running at either call.
func UsePortable() (restore func()) {
	was := vector
	vector = false
	return func() { vector = was }
}
