package port

import (
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
)

// drainTimeout bounds how long Close waits for the last command to leave.
const drainTimeout = 50 * time.Millisecond

// tty is a non-blocking descriptor.
type tty struct {
	mu sync.RWMutex // keeps Close from freeing the number during a call
	fd int          // -1 once closed
}

func (t *tty) Read(p []byte, deadline time.Duration) (int, error) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if len(p) == 0 {
		return 0, nil
	}
	for {
		n, err := unix.Read(t.fd, p)
		if n > 0 {
			return n, nil
		}
		if err := t.wait(err, unix.POLLIN, deadline); err != nil {
			return 0, err
		}
	}
}

func (t *tty) Write(p []byte, deadline time.Duration) error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for len(p) > 0 {
		n, err := unix.Write(t.fd, p)
		if n > 0 {
			p = p[n:]
		} else if err := t.wait(err, unix.POLLOUT, deadline); err != nil {
			return err
		}
	}
	return nil
}

// wait follows a call that moved no bytes and gave cause. It returns nil to try again.
func (t *tty) wait(cause error, event int16, deadline time.Duration) error {
	// An unplugged port reads as end of file or fails with EIO.
	if !errors.Is(cause, unix.EAGAIN) && !errors.Is(cause, unix.EINTR) {
		return hal.ErrDisconnected
	}
	left := deadline - clock.Real{}.Now()
	if left <= 0 {
		return hal.ErrTimeout
	}
	fds := [1]unix.PollFd{{Fd: int32(t.fd), Events: event}}
	timeout := unix.NsecToTimespec(int64(min(left, time.Hour)))
	_, _ = unix.Ppoll(fds[:], &timeout, nil) // the next call tells what happened
	if fds[0].Revents != 0 && fds[0].Revents&event == 0 {
		return hal.ErrDisconnected
	}
	return nil
}

func (t *tty) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.fd < 0 {
		return nil
	}
	fd := t.fd
	t.fd = -1
	drain(fd)
	_ = unix.IoctlSetInt(fd, unix.TIOCNXCL, 0) // fails only on a port that is gone
	return unix.Close(fd)
}

// drain lets the output leave, or else drops it. With output stuck, the kernel would block in close for 30 s.
func drain(fd int) {
	end := time.Now().Add(drainTimeout)
	for {
		if n, err := unix.IoctlGetInt(fd, unix.TIOCOUTQ); err != nil || n == 0 {
			return
		}
		if time.Now().After(end) {
			_ = unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCOFLUSH)
			return
		}
		time.Sleep(time.Millisecond)
	}
}
