//go:build !linux

package realtime

// Background cannot lower a thread's priority here.
type Background struct{}

// NewBackground is for the calling thread.
func NewBackground() *Background { return new(Background) }

// Run calls f.
func (*Background) Run(f func()) { f() }
