package realtime

import "golang.org/x/sys/unix"

// Background lowers one thread's priority for long computations.
type Background struct {
	usual *unix.SchedAttr // nil if the system does not tell
	low   unix.SchedAttr
}

// NewBackground is for the calling thread, which must be locked.
func NewBackground() *Background {
	usual, err := unix.SchedGetAttr(0, 0)
	if err != nil {
		return new(Background)
	}
	// A batch thread is below every real-time one, and preempts no ordinary one. Unlike a higher nice
	// value, that needs no privilege to undo.
	low := unix.SchedAttr{Policy: unix.SCHED_BATCH, Flags: usual.Flags, Nice: usual.Nice}
	return &Background{usual: usual, low: low}
}

// Run calls f at the low priority, or at the usual one if the system refuses. It allocates nothing.
func (b *Background) Run(f func()) {
	if b.usual != nil && unix.SchedSetAttr(0, &b.low, 0) == nil {
		defer b.restore()
	}
	f()
}

// restore may be refused, which leaves the thread low: a slower wake, and no harm.
func (b *Background) restore() { _ = unix.SchedSetAttr(0, b.usual, 0) }
