//go:build linux || darwin

package record

import (
	"os"

	"golang.org/x/sys/unix"
)

// claim keeps other runs from deleting a log until it is closed, even by a crash. It reports whether it could.
func claim(f *os.File) bool { return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

// beingWritten is also true where that cannot be found out.
func beingWritten(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return true
	}
	defer f.Close()
	return unix.Flock(int(f.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil
}
