//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// ignoreTerminalStops keeps a read or a write from the background from stopping the process.
func ignoreTerminalStops() { signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU) }

func onSuspend(act func()) (stop func()) { return onEach(act, syscall.SIGTSTP) }

// suspendJob does what Ctrl-Z does on a terminal that is not raw, if there is a shell to take over.
func suspendJob() {
	session, _ := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	if group != session {
		_ = unix.Kill(0, unix.SIGTSTP)
	}
}

// stopProcess returns when the process is continued. Go cannot give a caught SIGTSTP its usual effect back.
func stopProcess() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if unix.Kill(os.Getpid(), unix.SIGSTOP) == nil {
		<-continued
	}
}
