package port

import (
	"cmp"
	"errors"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
)

// noRate is one at which no byte is sent.
const noRate = 0

// deliveriesPerTick sets how late bytes can reach the device while the host sleeps outside Read.
const deliveriesPerTick = 4

// Cable is a full-duplex line to a Device in virtual time. What is sent in one
// piece arrives in one piece, when its last byte would.
// Bytes that are sent at one rate and heard at another are garbage.
type Cable struct {
	// Carries is the fastest rate at which bytes arrive sound, and Adapter the fastest that the host can set.
	// Zero is no limit.
	Carries, Adapter int

	startBaud, hostBaud int
	clk                 *clock.Virtual
	dev                 Device
	toDevice, toHost    queue
	in, out             []byte
	unplugged           bool
	conn                *cableConn // the one that works, if any
}

// NewCable connects dev, which ticks from now on. Both ends start at baud, which must be positive.
func NewCable(clk *clock.Virtual, dev Device, baud int) *Cable {
	c := &Cable{clk: clk, dev: dev, in: make([]byte, bufferSize), out: make([]byte, 0, bufferSize)}
	c.startBaud, c.hostBaud = baud, baud
	clk.Every(TickPeriod/deliveriesPerTick, c.deliver)
	clk.Every(TickPeriod, func(now time.Duration) {
		baud := c.deviceBaud()
		c.answer(now, c.dev.Tick(now, c.out), baud)
	})
	if paced, ok := dev.(Paced); ok {
		// Its times hold even while the host waits on another cable.
		clk.At(func() time.Duration { return min(paced.Due(), c.toDevice.next()) }, c.deliver)
	}
	return c
}

// Dial is a Dialer. As with a real port, one Conn is open at a time.
func (c *Cable) Dial() (Conn, error) {
	if c.unplugged {
		return nil, errors.New("the cable is unplugged")
	}
	if c.conn != nil {
		return nil, errors.New("the cable is in use")
	}
	c.toHost.clear()
	c.conn = &cableConn{c}
	c.hostBaud = c.startBaud
	return c.conn, nil
}

// Unplug loses the bytes under way and ends the open Conn for good. The device runs on.
func (c *Cable) Unplug() {
	c.unplugged, c.conn = true, nil
	c.toDevice.clear()
}

// Plug lets Dial succeed again.
func (c *Cable) Plug() { c.unplugged = false }

func (c *Cable) deviceBaud() int { return cmp.Or(Baud(c.dev), c.startBaud) }

// heardAt is the rate of the bytes that are sound to an end which listens at baud.
func (c *Cable) heardAt(baud int) int {
	if c.Carries != 0 && baud > c.Carries {
		return noRate
	}
	return baud
}

// deliver gives the device what has arrived by now.
func (c *Cable) deliver(now time.Duration) {
	baud := c.deviceBaud()
	n := c.toDevice.take(now, c.in, c.heardAt(baud))
	if n > 0 || Due(c.dev) <= now {
		c.answer(now, c.dev.Receive(now, c.in[:n], c.out), baud)
	}
}

func (c *Cable) answer(now time.Duration, p []byte, baud int) {
	if c.conn != nil {
		c.toHost.put(now, p, baud) // the rest is lost, as when nobody reads a port
	}
	c.out = p[:0]
}

// wait sleeps until something may have changed, and reports false at the deadline.
func (c *Cable) wait(deadline time.Duration) bool {
	now := c.clk.Now()
	if now >= deadline {
		return false
	}
	// The device may speak at its next tick.
	until := min(deadline, now+TickPeriod/deliveriesPerTick, max(now, Due(c.dev)))
	until = c.toHost.sooner(now, until)
	until = c.toDevice.sooner(now, until)
	c.clk.SleepUntil(until)
	c.deliver(c.clk.Now())
	return true
}

type cableConn struct{ cable *Cable }

func (h *cableConn) Read(p []byte, deadline time.Duration) (int, error) {
	for c := h.cable; c.conn == h; {
		if n := c.toHost.take(c.clk.Now(), p, c.heardAt(c.hostBaud)); n > 0 || len(p) == 0 {
			return n, nil
		}
		if !c.wait(deadline) {
			return 0, hal.ErrTimeout
		}
	}
	return 0, hal.ErrDisconnected
}

func (h *cableConn) Write(p []byte, deadline time.Duration) error {
	for c := h.cable; c.conn == h; {
		p = p[c.toDevice.put(c.clk.Now(), p, c.hostBaud):]
		if len(p) == 0 {
			return nil
		}
		if !c.wait(deadline) {
			return hal.ErrTimeout
		}
	}
	return hal.ErrDisconnected
}

// SetBaud implements Tunable.
func (h *cableConn) SetBaud(baud int) error {
	c := h.cable
	if c.conn != h {
		return hal.ErrDisconnected
	}
	if c.Adapter != 0 && baud > c.Adapter {
		return errFixedRate
	}
	c.hostBaud = baud
	c.toDevice.spoil(c.clk.Now())
	return nil
}

// Close lets the bytes under way arrive.
func (h *cableConn) Close() error {
	if h.cable.conn == h {
		h.cable.conn = nil
	}
	return nil
}

// queue is one direction of a Cable: a ring of bytes, each with its rate and its time of arrival.
type queue struct {
	baud    [bufferSize]int32
	data    [bufferSize]byte
	due     [bufferSize]time.Duration
	head, n int
	idle    time.Duration // when the wire is free again
}

func (q *queue) clear() { q.n, q.idle = 0, 0 }

// put takes as much of p as there is room for, and says how much that was.
func (q *queue) put(now time.Duration, p []byte, baud int) int {
	p = p[:min(len(p), bufferSize-q.n)]
	q.idle = max(q.idle, now) + WireTime(len(p), baud)
	for _, b := range p {
		i := (q.head + q.n) % bufferSize
		q.data[i], q.baud[i], q.due[i] = b, int32(baud), q.idle
		q.n++
	}
	return len(p)
}

// spoil garbles the bytes that are still under way.
func (q *queue) spoil(now time.Duration) {
	for k := range q.n {
		if i := (q.head + k) % bufferSize; q.due[i] > now {
			q.data[i] = garble(q.data[i])
		}
	}
}

// take fills p with bytes that have arrived. Those that were sent at another rate are garbled.
func (q *queue) take(now time.Duration, p []byte, baud int) (n int) {
	for ; n < len(p) && q.n > 0 && q.due[q.head] <= now; n++ {
		p[n] = q.data[q.head]
		if int(q.baud[q.head]) != baud {
			p[n] = garble(p[n])
		}
		q.head = (q.head + 1) % bufferSize
		q.n--
	}
	return n
}

// next is when the first byte arrives.
func (q *queue) next() time.Duration {
	if q.n == 0 {
		return Never
	}
	return q.due[q.head]
}

// sooner is the next arrival if that lies between now and t, and otherwise t.
func (q *queue) sooner(now, t time.Duration) time.Duration {
	if q.n > 0 && q.due[q.head] > now {
		return min(t, q.due[q.head])
	}
	return t
}
