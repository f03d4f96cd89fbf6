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
	// Between bind and listen a socket looks stale to a runtime that starts at the same moment.
	// Anyone can hold a shared folder's lock, so the wait is short.
	for try := 0; try < 50 && unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) == unix.EWOULDBLOCK; try++ {
		time.Sleep(time.Millisecond)
	}
	if err := removeStale(path); err != nil {
		return nil, err
	}
	l = &listener{path: path}
	if l.fd, err = newSocket(); err != nil {
		return nil, err
	}
	// Linux gives the file the mode that the socket has when it is bound, so it is never open to others.
	if err = unix.Fchmod(l.fd, 0o600); err == nil {
		err = unix.Bind(l.fd, &unix.SockaddrUnix{Name: path})
	}
	if err == nil {
		l.file, err = os.Lstat(path)
	}
	if err == nil {
		err = unix.Listen(l.fd, maxClients)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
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
	switch err := unix.Connect(probe, &unix.SockaddrUnix{Name: path}); {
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
