package session_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/runtime/session"
)

func TestSenseToDeviceAddsTheCommandsTimeOnTheWire(t *testing.T) {
	b := newBench(t, nil, session.Plan{Auto: true})
	b.run(time.Second)
	s := b.Summary()
	// At 4 Mbaud a byte takes 2.5 µs. A short command has 63, and the poll's 10 come before the sample.
	const want, histogramError = (63 - 10) * 2.5, 10
	if got := s.SenseToDevice.P50 - s.SenseToCommand.P50; math.Abs(got-want) > histogramError {
		t.Errorf("it adds %g µs to %g", got, s.SenseToCommand.P50)
	}
}
