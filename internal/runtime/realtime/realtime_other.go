//go:build !linux

package realtime

// Enter can only quieten Go's runtime here.
func Enter(o Options) (leave func(), warning string) {
	leave = func() {}
	if o.Priority == 0 {
		return leave, ""
	}
	if o.Process {
		leave = quietRuntime()
	}
	growStack(0)
	return leave, "real-time scheduling needs Linux, so ticks may be late"
}

// RaiseProcess can do nothing here.
func RaiseProcess() (leave func()) { return func() {} }

// Ordinary is true, as no thread has a real-time priority here.
func Ordinary() bool { return true }
