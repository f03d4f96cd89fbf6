package can

import (
	"errors"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// socket is a non-blocking CAN socket, as a port.Conn that carries records.
type socket struct {
	fd, lock int // -1 once closed
	records  [bus.MaxFrame]byte
	unread   []byte // of the records

	frame   [fdBytes]byte
	vector  unix.Iovec
	message unix.Msghdr
}

func newSocket(fd, lock int) *socket {
	s := &socket{fd: fd, lock: lock}
	s.vector.Base = &s.frame[0]
	s.vector.SetLen(len(s.frame))
	s.message.Iov = &s.vector
	s.message.SetIovlen(1)
	return s
}

func (s *socket) Read(p []byte, deadline time.Duration) (int, error) {
	for len(s.unread) == 0 {
		if err := s.fill(); err != nil {
			return 0, err
		}
		if len(s.unread) > 0 {
			break
		}
		left := deadline - clock.Real{}.Now()
		if left <= 0 {
			return 0, hal.ErrTimeout
		}
		fds := [1]unix.PollFd{{Fd: int32(s.fd), Events: unix.POLLIN}}
		timeout := unix.NsecToTimespec(int64(min(left, time.Hour)))
		_, _ = unix.Ppoll(fds[:], &timeout, nil) // the next call tells what happened
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// fill takes the frames that have come, as far as there is room.
func (s *socket) fill() error {
	s.unread = s.records[:0]
	for range len(s.records) / classicBytes { // a bound on frames that are passed over
		if len(s.unread)+longestRecord > len(s.records) {
			break
		}
		// unix.Recvmsg allocates, and a plain read does not say whose frame it is.
		n, _, errno := unix.Syscall(unix.SYS_RECVMSG, uintptr(s.fd), uintptr(unsafe.Pointer(&s.message)), 0)
		if errno == unix.EAGAIN || errno == unix.EINTR {
			break
		}
		if errno != 0 || n == 0 {
			return hal.ErrDisconnected // it was set down, or unplugged
		}
		if n != classicBytes && n != fdBytes {
			continue
		}
		f, ok := parseKernelFrame(s.frame[:n])
		if f.Event == Traffic && s.message.Flags&unix.MSG_CONFIRM != 0 {
			f.Event = Sent
		}
		if ok {
			s.unread = appendRecord(s.unread, f)
		}
	}
	return nil
}

// Write takes whole records. It never waits: a frame that the queue has no room for would be stale once it had.
func (s *socket) Write(p []byte, _ time.Duration) error {
	for len(p) > 0 {
		_, size := parseRecord(p)
		if size <= 0 {
			p = p[1:]
			continue
		}
		_, err := unix.Write(s.fd, p[recordHead:size-recordTail])
		if errors.Is(err, unix.ENOBUFS) || errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
			return hal.ErrTimeout
		}
		if err != nil {
			return hal.ErrDisconnected
		}
		p = p[size:]
	}
	return nil
}

// Close leaves the frames that are queued to go out.
func (s *socket) Close() error {
	if s.fd < 0 {
		return nil
	}
	err := errors.Join(unix.Close(s.fd), unix.Close(s.lock))
	s.fd, s.lock = -1, -1
	return err
}
