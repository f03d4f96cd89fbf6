package port

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

func (s *Server) makeLink(target, link string) error {
	err := os.Symlink(target, link)
	if errors.Is(err, os.ErrExist) {
		if !s.stale(link) {
			return fmt.Errorf("%s exists and is not a stale link; "+
				"stop what serves it, remove it, or choose another path", link)
		}
		err = os.Remove(link)
		if err == nil {
			err = os.Symlink(target, link)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot make the link %s: %w", link, errors.Unwrap(err))
	}
	return nil
}

// stale reports whether link is a symbolic link whose target has gone. The
// numbers of ptys are reused, so that includes one to a pty younger than itself.
func (s *Server) stale(link string) bool {
	target, err := os.Readlink(link)
	if err != nil || slices.ContainsFunc(s.ends, func(e *end) bool { return e.link == link }) {
		return false
	}
	if slices.ContainsFunc(s.ends, func(e *end) bool { return e.slave.Name() == target }) {
		return true
	}
	var made, opened unix.Stat_t
	if err := unix.Stat(link, &opened); err != nil {
		return errors.Is(err, unix.ENOENT)
	}
	return filepath.Dir(target) == "/dev/pts" && unix.Lstat(link, &made) == nil && made.Mtim.Nano() < opened.Ctim.Nano()
}
