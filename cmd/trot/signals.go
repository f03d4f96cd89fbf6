package main

import (
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/trotrt/trot/internal/spawn"
)

// signalActions say what becomes of the signals that would end or stop the process.
// While a robot is driven, none may have its usual effect.
type signalActions struct {
	// quit is for SIGINT, SIGTERM and SIGQUIT, which somebody means each time.
	quit func()
	// hangUp is for SIGHUP, of which one closed terminal sends several.
	hangUp func()
	// brokenPipe is for SIGPIPE: whoever read the output has gone.
	brokenPipe func()
	// suspend is for SIGTSTP. If it is nil, that stops the process as usual.
	suspend func()
}

// onSignals acts on signals until stop. After one that ends the run, con waits only briefly for its output.
func onSignals(con *console, act signalActions) (stop func()) {
	quit := func() {
		act.quit()
		con.hurry()
	}
	hangUp := func() {
		act.hangUp()
		con.hurry()
	}
	// Each kind has its own channel, so that a flood of one cannot crowd out another.
	stops := []func(){
		onEach(quit, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT),
		onEach(hangUp, syscall.SIGHUP),
		onEach(act.brokenPipe, syscall.SIGPIPE),
	}
	if act.suspend != nil {
		stops = append(stops, onSuspend(act.suspend))
	}
	return func() {
		for _, stop := range slices.Backward(stops) {
			stop()
		}
	}
}

// onEach calls act for each signal of these kinds, until stop.
func onEach(act func(), kinds ...os.Signal) (stop func()) {
	signals := make(chan os.Signal, 4) // a second Ctrl-C has its own meaning, so a few must be kept
	signal.Notify(signals, kinds...)
	spawn.Go(func() {
		for range signals {
			act()
		}
	})
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
