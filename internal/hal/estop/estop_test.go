package estop

import (
	"errors"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/gpio/gpiotest"
)

// open leaves the pin at the level of its pull, as a cut wire would.
func open(t *testing.T, pin gpio.PinIn) *Stop {
	s, err := Open(pin)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("no", what)
		}
	}
}

func TestACutWireMeansStop(t *testing.T) {
	for _, edges := range []chan gpio.Level{make(chan gpio.Level), nil} {
		pin := &gpiotest.Pin{L: gpio.High, EdgesChan: edges}
		s := open(t, pin)
		if first, second := s.Pressed(), s.Pressed(); !first || !second {
			t.Error("an open circuit is no stop")
		}
		_ = pin.Out(gpio.High)
		await(t, "release", func() bool { return !s.Pressed() })
	}
}

// blink has had its edge, and is closed again before anybody reads it.
type blink struct{ *gpiotest.Pin }

func (blink) Read() gpio.Level { return gpio.High }

func TestAPressBetweenTicksIsSeenOnce(t *testing.T) {
	pin := blink{&gpiotest.Pin{EdgesChan: make(chan gpio.Level)}}
	s := open(t, pin)
	if n := testing.AllocsPerRun(100, func() { s.Pressed() }); n != 0 || s.Pressed() {
		t.Fatalf("pressed, or %g allocations", n)
	}
	pin.EdgesChan <- gpio.Low
	await(t, "press", s.Pressed)
	if s.Pressed() {
		t.Error("the press stayed")
	}
}

type noPull struct{ *gpiotest.Pin }

func (noPull) In(gpio.Pull, gpio.Edge) error { return errors.New("no pulls here") }

func TestAPinThatWouldFloatIsRefused(t *testing.T) {
	if _, err := Open(noPull{&gpiotest.Pin{N: "GPIO4"}}); err == nil || !strings.Contains(err.Error(), "GPIO4 cannot be an input with a pull-down") {
		t.Error(err)
	}
}
