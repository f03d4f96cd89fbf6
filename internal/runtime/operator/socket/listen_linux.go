package socket

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

const maxPath = len(unix.RawSockaddrUnix{}.Path) - 1

var errTaken = errors.New("another program is listening on it")

// listener is a listening socket and its file.
type listener struct {
	fd   int
	path string
	file fs.FileInfo
}

func newSocket() (int, error) {
	return unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
}

// listen takes an absolute path: one that began with @ would be an abstract socket, open to everyone.
func listen(path string) (l *listener, err error) {
	if len(path) > maxPath {
		return nil, fmt.Errorf("the path has %d bytes, and a socket's may have %d", len(path), maxPath)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	lockBriefly(folder)
	if err := removeStale(path); err != nil {
		return nil, err
	}
	l = &listener{path: path}
	if l.fd, err = newSocket(); err != nil {
		return nil, err
	}
	if err := l.bind(); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// lockBriefly locks a folder until it is closed, since between bind and listen a socket looks stale to a runtime that
// starts at the same moment. Anyone can hold a shared folder's lock, so it gives up after a moment.
func lockBriefly(folder *os.File) {
	const tries = 50
	for range tries {
		err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// bind makes the socket's file, and listens.
func (l *listener) bind() (err error) {
	// Linux gives the file the mode that the socket has when it is bound, so it is never open to others.
	if err := unix.Fchmod(l.fd, 0o600); err != nil {
		return err
	}
	if err := unix.Bind(l.fd, &unix.SockaddrUnix{Name: l.path}); err != nil {
		return err
	}
	if l.file, err = os.Lstat(l.path); err != nil {
		return err
	}
	return unix.Listen(l.fd, maxClients)
}

// removeStale clears the path of a socket that nobody listens on, and refuses anything else.
func removeStale(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Type() != fs.ModeSocket:
		return errors.New("it exists and is not a socket")
	}
	probe, err := newSocket()
	if err != nil {
		return err
	}
	defer unix.Close(probe)
	err = unix.Connect(probe, &unix.SockaddrUnix{Name: path})
	switch {
	case errors.Is(err, unix.ECONNREFUSED):
		return os.Remove(path)
	case errors.Is(err, unix.EACCES):
		return errors.New("it belongs to another user")
	}
	return errTaken
}

// close removes the file, unless another has taken its place.
func (l *listener) close() {
	if now, err := os.Lstat(l.path); err == nil && os.SameFile(now, l.file) {
		_ = os.Remove(l.path) // the next run removes it as stale
	}
	unix.Close(l.fd)
}
