package clock

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// start and kernelStart are the same moment on Go's clock and on the kernel's. The kernel's reading is taken second,
// so a deadline never falls early on Go's clock.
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
	for {
		err := unix.ClockNanosleep(unix.CLOCK_MONOTONIC, unix.TIMER_ABSTIME, &ts, nil)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
