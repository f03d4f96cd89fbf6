// Package porttest has the faults of a serial adapter, for the tests of drivers.
package porttest

import (
	"time"

	"github.com/trotrt/trot/internal/hal/port"
)

// Delayed is a Device behind an adapter that holds back what it sends, to the next tick after a delay.
type Delayed struct {
	port.Device
	Delay time.Duration

	held []heldBytes
}

type heldBytes struct {
	due   time.Duration
	bytes []byte
}

// Receive implements port.Device.
func (d *Delayed) Receive(now time.Duration, in, reply []byte) []byte {
	return d.pass(now, d.Device.Receive(now, in, nil), reply)
}

// Due implements port.Paced.
func (d *Delayed) Due() time.Duration { return port.Due(d.Device) }

// Baud implements port.Switching.
func (d *Delayed) Baud() int { return port.Baud(d.Device) }

// Tick implements port.Device.
func (d *Delayed) Tick(now time.Duration, out []byte) []byte {
	return d.pass(now, d.Device.Tick(now, nil), out)
}

func (d *Delayed) pass(now time.Duration, sent, out []byte) []byte {
	if len(sent) > 0 {
		d.held = append(d.held, heldBytes{now + d.Delay, sent})
	}
	for len(d.held) > 0 && d.held[0].due <= now {
		out = append(out, d.held[0].bytes...)
		d.held = d.held[1:]
	}
	return out
}
