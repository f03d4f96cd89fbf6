//go:build !linux

package realtime

// Enter can do nothing here.
func Enter(o Options) (leave func(), warning string) {
	if o.Priority > 0 {
		warning = "real-time scheduling needs Linux; ticks may be late"
	}
	return func() {}, warning
}
