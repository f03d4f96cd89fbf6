// Package estop reads an emergency-stop circuit on a GPIO pin.
//
// A normally closed switch joins the pin to 3.3 V, against a pull-down. Low means
// stop: so do a cut wire, a short to ground, and a pin that periph fails to read.
package estop

import (
	"fmt"
	"sync/atomic"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/trotrt/trot/internal/spawn"
)

const (
	// pollPeriod is for a pin that cannot report edges.
	pollPeriod = time.Millisecond
	// edgeWait bounds how long the watcher outlives Close.
	edgeWait = time.Second
)

// Stop implements bus.Stop.
type Stop struct {
	pin            gpio.PinIn
	opened, closed atomic.Bool
}

// Open makes the pin an input, and watches it for presses too short for a tick to see.
func Open(pin gpio.PinIn) (*Stop, error) {
	edges := pin.In(gpio.PullDown, gpio.FallingEdge) == nil
	if !edges {
		// Without the pull-down a cut wire would float, so there is no doing without that.
		if err := pin.In(gpio.PullDown, gpio.NoEdge); err != nil {
			return nil, fmt.Errorf("pin %s cannot be an input with a pull-down (%w); choose a pin that can, and that no other program uses", pin.Name(), err)
		}
	}
	s := &Stop{pin: pin}
	spawn.Go(func() { s.watch(edges) })
	return s, nil
}

func (s *Stop) watch(edges bool) {
	for !s.closed.Load() {
		if edges && s.pin.WaitForEdge(edgeWait) || s.pin.Read() == gpio.Low {
			s.opened.Store(true)
		}
		time.Sleep(pollPeriod) // also after an edge, as a broken pin may never wait
	}
}

// Pressed reports that the circuit is open, or has been since the last call.
func (s *Stop) Pressed() bool { return s.opened.Swap(false) || s.pin.Read() == gpio.Low }

// Close stops the watching.
func (s *Stop) Close() error {
	s.closed.Store(true)
	return s.pin.Halt()
}
