package port

import (
	"math"
	"time"
)

// Conn is the host's end of a serial line. Deadlines are times on the clock that
// the Conn runs on, and one that has passed polls. The only errors are
// hal.ErrTimeout and hal.ErrDisconnected, never wrapped, and no call allocates
// while the line works. A Conn belongs to one goroutine.
type Conn interface {
	// Read returns as soon as it has at least one byte.
	Read(p []byte, deadline time.Duration) (int, error)
	// Write queues all of p, without waiting for it to cross the wire.
	// After a timeout, part of p may have gone out.
	Write(p []byte, deadline time.Duration) error
	Close() error
}

// Dialer opens a line, with nothing left in it from before.
type Dialer func() (Conn, error)

// Device is the far end of a line. Both methods append what the device sends
// to their last argument and return it. Neither may sleep or keep its arguments.
type Device interface {
	// Receive takes bytes as they arrive, split anywhere.
	Receive(now time.Duration, in, reply []byte) []byte
	// Tick is called about once per TickPeriod, whether or not a host is there.
	Tick(now time.Duration, out []byte) []byte
}

// Paced is a Device whose answers come some time after their cause, and more exactly than it ticks.
type Paced interface {
	// Due is when Receive should next be called, with no bytes if none have come. It may be Never.
	Due() time.Duration
}

// Never is a time that does not come.
const Never = time.Duration(math.MaxInt64)

// Due is that of a Paced device, and Never for any other.
func Due(dev Device) time.Duration {
	if paced, ok := dev.(Paced); ok {
		return paced.Due()
	}
	return Never
}

// TickPeriod is how often a Device ticks.
const TickPeriod = time.Millisecond

// bufferSize is what a line holds in each direction, as a Linux tty does.
const bufferSize = 4096

// WireTime is how long n bytes take at 8N1.
func WireTime(n, baud int) time.Duration {
	return time.Duration(n) * 10 * time.Second / time.Duration(baud)
}

// Serial dials the real port at path, which runs on clock.Real. If warn is not
// nil, it gets the warnings of the first Open that succeeds: of a slow adapter, and of others that have the port open.
func Serial(path string, baud int, warn func(string)) Dialer {
	first := true
	return func() (Conn, error) {
		conn, warning, err := Open(path, baud)
		if err != nil {
			return nil, err
		}
		if first && warn != nil {
			if warning != "" {
				warn(warning)
			}
			for _, holder := range holderWarnings(path) {
				warn(holder)
			}
		}
		first = false
		return conn, nil
	}
}
