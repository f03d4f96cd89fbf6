package port

import (
	"errors"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/spawn"
)

// redialPeriod trades how soon a line that is back is found against the work of dialling one that is not.
const redialPeriod = 100 * time.Millisecond

// Reconnect dials now, and again whenever the line is lost. Until the line is
// back, calls return hal.ErrDisconnected at once; the caller sees that at least
// once for each loss, and should then set its device up afresh.
//
// Opening and closing a USB port can take many ticks, so on clock.Real another
// goroutine does both. On any other clock they happen within the call.
func Reconnect(dial Dialer, clk clock.Clock) (Conn, error) {
	conn, err := dial()
	if err != nil {
		return nil, err
	}
	return &reconnecting{dial: dial, clk: clk, conn: conn, done: make(chan Conn, 1)}, nil
}

type reconnecting struct {
	dial     Dialer
	clk      clock.Clock
	conn     Conn      // nil while the line is lost
	done     chan Conn // the outcome of the job under way
	busy     bool
	nextDial time.Duration
	closed   bool
}

func (r *reconnecting) Read(p []byte, deadline time.Duration) (int, error) {
	if !r.up() {
		return 0, hal.ErrDisconnected
	}
	n, err := r.conn.Read(p, deadline)
	return n, r.check(err)
}

func (r *reconnecting) Write(p []byte, deadline time.Duration) error {
	if !r.up() {
		return hal.ErrDisconnected
	}
	return r.check(r.conn.Write(p, deadline))
}

// SetBaud implements Tunable. A line that is dialled again is at the Dialer's rate.
func (r *reconnecting) SetBaud(baud int) error {
	if r.conn == nil {
		return hal.ErrDisconnected
	}
	return SetBaud(r.conn, baud)
}

// check lets go of the line if err says that it is lost, and passes err on.
func (r *reconnecting) check(err error) error {
	if errors.Is(err, hal.ErrDisconnected) {
		lost := r.conn
		r.conn = nil
		// A USB adapter gets its old name back only once the old one is closed.
		r.start(func() Conn { lost.Close(); return nil })
	}
	return err
}

// up reports whether there is a line, and dials one if that is due.
func (r *reconnecting) up() bool {
	if r.conn != nil || r.closed {
		return !r.closed
	}
	r.collect()
	if r.conn == nil && !r.busy && r.clk.Now() >= r.nextDial {
		r.start(func() Conn {
			if conn, err := r.dial(); err == nil {
				return conn
			}
			return nil
		})
		r.collect()
	}
	return r.conn != nil
}

// start runs a job that dials or closes. Its outcome is the new line, or nil.
func (r *reconnecting) start(job func() Conn) {
	r.busy = true
	r.nextDial = r.clk.Now() + redialPeriod
	if _, realTime := r.clk.(clock.Real); realTime {
		spawn.Go(func() {
			var conn Conn
			defer func() { r.done <- conn }()
			conn = job()
		})
	} else {
		r.done <- job()
	}
}

func (r *reconnecting) collect() {
	select {
	case r.conn = <-r.done:
		r.busy = false
	default:
	}
}

func (r *reconnecting) Close() error {
	if r.busy {
		r.conn = <-r.done
		r.busy = false
	}
	conn := r.conn
	r.conn, r.closed = nil, true
	if conn == nil {
		return nil
	}
	return conn.Close()
}
