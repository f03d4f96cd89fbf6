//go:build unix

package mujoco

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's Ctrl-C from the child: the robot has yet to sit down.
func detach(child *exec.Cmd) { child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
