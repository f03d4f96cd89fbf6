//go:build unix

package keyboard

import "golang.org/x/sys/unix"

// background reports that touching the terminal would stop this process.
func background(fd int) bool {
	foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground != own
}
