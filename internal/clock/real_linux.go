package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

// The kernel's reading is taken second, so a deadline never falls early on Go's clock.
var start, kernelStart = func() (time.Time, time.Duration) {
	now := time.Now()
	var ts unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &ts) // cannot fail for this clock
	return now, time.Duration(ts.Nano())
}()

// Now reads the clock without a system call.
func (Real) Now() time.Duration { return time.Since(start) }

// SleepUntil sleeps in the kernel to an absolute deadline: Go's timers wake far later.
func (Real) SleepUntil(t time.Duration) {
	ts := unix.NsecToTimespec(int64(kernelStart + t))
	for unix.ClockNanosleep(unix.CLOCK_MONOTONIC, unix.TIMER_ABSTIME, &ts, nil) == unix.EINTR { //nolint:errorlint // a bare errno
	}
}
