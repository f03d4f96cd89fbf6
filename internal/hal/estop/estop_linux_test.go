package estop

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/estop/gpiotest"
)

func open(t *testing.T, line int) *Stop {
	s, err := Open(fmt.Sprint("GPIO", line))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	if s.Pressed() {
		t.Fatal("a closed circuit is a stop")
	}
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

func TestACutWireOrABrokenPinMeansStop(t *testing.T) {
	gpiotest.Run(t, func(board *gpiotest.Board) {
		board.Lines[1].NoEdges = true
		board.Lines[2].IgnoresPulls, board.Lines[2].Resistor = true, true
		for i := range 3 {
			s, line := open(t, i), &board.Lines[i]
			line.Press(true)
			if first, second := s.Pressed(), s.Pressed(); !first || !second {
				t.Errorf("line %d: an open circuit is no stop", i)
			}
			line.Press(false)
			await(t, "release", func() bool { return !s.Pressed() })
			line.Break()
			if !s.Pressed() {
				t.Errorf("line %d: a pin that cannot be read is no stop", i)
			}
		}
	})
}

func TestAPressBetweenTicksIsSeenOnce(t *testing.T) {
	gpiotest.Run(t, func(board *gpiotest.Board) {
		s := open(t, 17)
		if n := testing.AllocsPerRun(100, func() { s.Pressed() }); n != 0 {
			t.Errorf("%g allocations", n)
		}
		for range 3 { // the contacts bounce
			board.Lines[17].Press(true)
			board.Lines[17].Press(false)
		}
		if first, second := s.Pressed(), s.Pressed(); !first || second {
			t.Errorf("with edges, the ticks saw %t and %t", first, second)
		}

		board.Lines[4].NoEdges = true
		s = open(t, 4)
		board.Lines[4].Press(true)
		await(t, "poll", s.opened.Load)
		board.Lines[4].Press(false)
		if !s.Pressed() {
			t.Error("without edges, the press was lost")
		}
	})
}

func TestAPinThatCannotBeHadIsExplained(t *testing.T) {
	gpiotest.Run(t, func(board *gpiotest.Board) {
		board.Lines[4].Busy = true
		for name, want := range map[string]string{"GPIO4": "no other program", "GPIO99": "gpioinfo"} {
			if _, err := Open(name); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v, want %q", name, err, want)
			}
		}
	})
}
