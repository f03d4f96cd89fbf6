package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/spawn"
)

// cleanUpOnSignals has a signal remove the half-written files before it ends the process.
// It is for commands that drive no robot; those that do catch the signals, and finish their files.
func cleanUpOnSignals() (stop func()) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	spawn.Go(func() {
		for received := range signals {
			signal.Stop(signals) // a second one need not wait for a slow disk
			atomicfile.Abandon()
			exitBySignal(received)
		}
	})
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// exitBySignal ends the process by the signal itself, since only that makes a shell leave its loop.
// Where a process cannot signal itself, as on Windows, it simply exits.
func exitBySignal(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second) // another thread may be the one to take it
	}
	os.Exit(exitFailed)
}
