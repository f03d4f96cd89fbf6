// Package estop reads an emergency-stop circuit on a GPIO pin.
//
// A normally closed switch joins the pin to 3.3 V, and a resistor joins it to ground. Low means
// stop: so do a cut wire, a short to ground, and a pin that cannot be read.
//
// The pin's own pull-down is asked for too, but cannot stand in for the resistor: Linux reports
// success where a chip has none. Only a press shows that the circuit works.
package estop

import (
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/internal/spawn"
)

// pollPeriod is for a pin that cannot report edges.
const pollPeriod = time.Millisecond

// pin is an input. Its methods neither wait nor allocate.
type pin interface {
	// high is false if the pin cannot be read.
	high() bool
	// fell reports a falling edge since the last call.
	fell() bool
	close() error
}

// Stop implements bus.Stop.
type Stop struct {
	pin    pin
	opened atomic.Bool     // the poller has seen the circuit open since the last Pressed
	closed atomic.Bool     // Close was called
	polled <-chan struct{} // nil if the kernel reports edges
}

// Open makes a pin an input, and watches it for presses too short for a tick to see.
func Open(name string) (*Stop, error) {
	pin, edges, err := openPin(name)
	if err != nil {
		return nil, err
	}
	s := &Stop{pin: pin}
	if !edges {
		s.polled = spawn.Go(s.poll)
	}
	return s, nil
}

func (s *Stop) poll() {
	for !s.closed.Load() {
		if !s.pin.high() {
			s.opened.Store(true)
		}
		time.Sleep(pollPeriod)
	}
}

// Pressed reports that the circuit is open, or has been since the last call.
func (s *Stop) Pressed() bool {
	if s.closed.Load() {
		return true
	}
	// Both are taken, so that neither reports this press again.
	fell := s.pin.fell()
	opened := s.opened.Swap(false)
	return fell || opened || !s.pin.high()
}

// Close releases the pin.
func (s *Stop) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	if s.polled != nil {
		<-s.polled
	}
	return s.pin.close()
}
