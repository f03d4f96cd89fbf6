package port

import (
	"errors"
	"time"

	"github.com/trotrt/trot/hal"
)

// Idler has work to do while a driver waits for a reply. Both methods are called on the driver's goroutine.
type Idler interface {
	// Due is when Work should next be called. It may have passed, or be Never.
	Due() time.Duration
	// Work is called only when the line has just been found empty. Before long it must move Due on.
	Work()
}

// Waiter is a driver that can lend out its wait for the state.
type Waiter interface {
	// WhileWaiting takes effect from the next Read.
	WhileWaiting(Idler)
}

// ReadIdling is conn.Read, with the wait given to idler, which may be nil. Bytes come before work.
func ReadIdling(conn Conn, p []byte, deadline time.Duration, idler Idler) (int, error) {
	for idler != nil && idler.Due() < deadline {
		n, err := conn.Read(p, idler.Due())
		if !errors.Is(err, hal.ErrTimeout) {
			return n, err
		}
		idler.Work()
	}
	return conn.Read(p, deadline)
}
