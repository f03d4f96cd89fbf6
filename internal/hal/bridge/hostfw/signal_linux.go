package hostfw

import (
	"os"
	"os/exec"
	"syscall"
)

// tieToParent ends the child with its parent, and keeps the terminal's Ctrl-C from it: the robot has yet to sit down.
func tieToParent(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM, Setpgid: true}
	return nil
}

func stopSignal(open bool) os.Signal {
	if open {
		return syscall.SIGUSR1
	}
	return syscall.SIGUSR2
}
