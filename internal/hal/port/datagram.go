package port

import (
	"errors"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
)

// MaxDatagram is the most that Ethernet carries in one piece.
const MaxDatagram = 1472

// Station is the far end of a network: a Device that speaks in datagrams. It may call send any number of times.
// Neither method may sleep, or keep a datagram.
type Station interface {
	Receive(now time.Duration, datagram []byte, send func([]byte))
	// Tick is called about once per TickPeriod, whether or not a host is there.
	Tick(now time.Duration, send func([]byte))
}

// Ethernet is a network between the host and a Station, in virtual time. On its Conn each Write is one datagram and
// each Read gives one. Neither ever waits, whatever the deadline, so timers of the clock may call them.
type Ethernet struct {
	toStation, toHost datagrams
	send              func([]byte)
	unplugged, open   bool
}

// NewEthernet connects station, which ticks from now on, and gets each datagram just before its next tick.
func NewEthernet(clk *clock.Virtual, station Station) *Ethernet {
	e := new(Ethernet)
	e.send = func(p []byte) {
		if e.open && !e.unplugged {
			e.toHost.put(p)
		}
	}
	clk.Every(TickPeriod, func(now time.Duration) {
		for e.toStation.n > 0 {
			station.Receive(now, e.toStation.take(), e.send)
		}
		station.Tick(now, e.send)
	})
	return e
}

// Dial is a Dialer. One Conn is open at a time.
func (e *Ethernet) Dial() (Conn, error) {
	if e.open {
		return nil, errors.New("the network is in use")
	}
	e.open = true
	e.toHost.n = 0
	return ethernetConn{e}, nil
}

// Unplug loses every datagram until Plug. As with a real socket, the Conn stays open and says nothing.
func (e *Ethernet) Unplug() { e.unplugged = true }

// Plug lets datagrams through again.
func (e *Ethernet) Plug() { e.unplugged = false }

type ethernetConn struct{ *Ethernet }

func (c ethernetConn) Read(p []byte, _ time.Duration) (int, error) {
	if c.toHost.n == 0 {
		return 0, hal.ErrTimeout
	}
	return copy(p, c.toHost.take()), nil
}

func (c ethernetConn) Write(p []byte, _ time.Duration) error {
	if !c.unplugged {
		c.toStation.put(p)
	}
	return nil
}

func (c ethernetConn) Close() error {
	c.open = false
	return nil
}

// datagrams is one direction of an Ethernet. Like a socket's buffer, it loses what it has no room for.
type datagrams struct {
	slots   [64][MaxDatagram]byte
	sizes   [64]int
	head, n int
}

func (q *datagrams) put(p []byte) {
	if q.n < len(q.slots) {
		i := (q.head + q.n) % len(q.slots)
		q.sizes[i] = copy(q.slots[i][:], p)
		q.n++
	}
}

func (q *datagrams) take() []byte {
	i := q.head
	q.head = (i + 1) % len(q.slots)
	q.n--
	return q.slots[i][:q.sizes[i]]
}
