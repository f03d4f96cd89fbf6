package witmotion

import (
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// hearTime holds two samples at the factory's 10 Hz.
	hearTime = 250 * time.Millisecond
	// minFrames is more than noise makes, with a checksum of 8 bits.
	minFrames = 4
)

// Hear reports whether an IMU streams on the line, and whether anything at all does. It sends nothing.
func Hear(conn port.Conn, clk clock.Clock) (found, anything bool, err error) {
	var stream bus.Stream
	frames := 0
	err = port.Talk(conn, clk, nil, hearTime, func(in []byte) {
		anything = anything || len(in) > 0
		stream.Feed(in, splitFrame, func([]byte) { frames++ })
	})
	return frames >= minFrames && frames*frameSize > stream.Skipped, anything, err
}
