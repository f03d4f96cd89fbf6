//go:build linux || darwin

package keyboard

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// tty is the system's side of a terminal.
type tty struct{ fd int }

func newTTY(f *os.File) tty { return tty{int(f.Fd())} }

// writerTo is f itself, unless a redirection such as `< /dev/tty` has opened it only for reading.
func writerTo(f *os.File) io.Writer {
	flags, err := unix.FcntlInt(f.Fd(), unix.F_GETFL, 0)
	if err != nil || flags&unix.O_ACCMODE != unix.O_RDONLY {
		return f
	}
	again, err := os.OpenFile(fmt.Sprintf("/dev/fd/%d", f.Fd()), os.O_WRONLY|unix.O_NOCTTY, 0)
	if err != nil {
		return io.Discard // it is then a terminal that never answers
	}
	return again
}

// foreground reports that the keys are this process's to take. So are those of a terminal that does not control it.
func (t tty) foreground() bool {
	group, err := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err != nil || group == own
}

// raw reports that the modes are still ours. A shell's line editor takes single keys too, but leaves signals on.
func (t tty) raw() bool {
	modes, err := unix.IoctlGetTermios(t.fd, getModes)
	return err == nil && modes.Lflag&(unix.ICANON|unix.ISIG) == 0
}

func (t tty) readWithin(p []byte, wait time.Duration) (int, error) {
	for {
		var ready unix.FdSet
		ready.Set(t.fd)
		timeout := unix.NsecToTimeval(int64(wait))
		n, err := unix.Select(t.fd+1, &ready, nil, nil, &timeout)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n == 0 {
			return 0, err
		}
		n, err = unix.Read(t.fd, p)
		if n == 0 {
			return 0, io.EOF
		}
		return n, err
	}
}
