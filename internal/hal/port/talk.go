package port

import (
	"errors"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
)

// ErrBaud matches the error of a port that cannot run at the rate that was asked for.
var ErrBaud = errors.New("the port cannot run at this baud rate")

// Holders describes each other process that has a port open, as far as this user can see.
func Holders(path string) []string { return holderWarnings(path) }

// Talk writes a request, which may be empty, and passes on all that comes for a time. It is for use outside a run.
// Its only error is hal.ErrDisconnected.
func Talk(conn Conn, clk clock.Clock, request []byte, wait time.Duration, hear func([]byte)) error {
	var in [256]byte
	deadline := clk.Now() + wait
	err := conn.Write(request, deadline)
	for !errors.Is(err, hal.ErrDisconnected) {
		var n int
		n, err = conn.Read(in[:], deadline)
		hear(in[:n])
		if clk.Now() >= deadline {
			return nil
		}
	}
	return err
}
