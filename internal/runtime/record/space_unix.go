//go:build linux || darwin

package record

import (
	"os"

	"golang.org/x/sys/unix"
)

func freeSpace(f *os.File) (free int64, known bool) {
	var s unix.Statfs_t
	// Some network and user-space file systems report no blocks at all.
	if unix.Fstatfs(int(f.Fd()), &s) != nil || s.Blocks == 0 {
		return 0, false
	}
	return int64(s.Bavail * uint64(s.Bsize)), true
}
