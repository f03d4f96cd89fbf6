package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/trotrt/trot/internal/spawn"
)

// onSignals calls act for each signal that would end the process, which under a driven robot none may.
// broken is true for SIGPIPE: whoever read the output has gone.
func onSignals(act func(broken bool)) (stop func()) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	spawn.Go(func() {
		for received := range signals {
			act(received == syscall.SIGPIPE)
		}
	})
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
