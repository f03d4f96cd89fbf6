package bno085

import (
	"errors"
	"time"

	"periph.io/x/conn/v3/physic"

	"github.com/trotrt/trot/internal/clock"
)

var (
	errNoAnswer      = errors.New("no acknowledgement")
	errClockHeld     = errors.New("the clock was held low for too long")
	errRepeatedStart = errors.New("the chip cannot take a repeated start")
)

// I2CChip is an i2c.Bus with a Chip on it.
type I2CChip struct {
	*Chip
	Address uint16
	// Before, if not nil, is called before each transfer, and its error is the transfer's.
	Before func() error
	// Timeout is how long the adapter lets the chip hold the clock when it has nothing to send.
	// It must be 0 under the timers of a clock.Virtual, which cannot sleep.
	Timeout time.Duration
	// FlipShare is the share of the bytes read whose top bit is flipped, as by a Raspberry Pi.
	FlipShare float64

	clk clock.Clock
}

// NewI2CChip switches a chip on.
func NewI2CChip(clk clock.Clock, address uint16) *I2CChip {
	return &I2CChip{Chip: NewChip(), Address: address, clk: clk}
}

// Tx implements i2c.Bus.
func (c *I2CChip) Tx(address uint16, w, r []byte) error {
	if err := c.look(); err != nil {
		return err
	}
	switch {
	case address != c.Address || c.booting:
		return errNoAnswer
	case len(w) > 0 && len(r) > 0:
		return errRepeatedStart
	case len(w) > headerSize && int(le.Uint16(w)) == len(w):
		c.obey(w[2], w[headerSize:], c.clk.Now())
	case len(r) >= headerSize:
		return c.read(r)
	}
	return nil
}

func (c *I2CChip) look() error {
	if c.Before != nil {
		if err := c.Before(); err != nil {
			return err
		}
	}
	c.advance(c.clk.Now())
	return nil
}

func (c *I2CChip) read(r []byte) error {
	for end := c.clk.Now() + c.Timeout; len(c.outbox) == 0; {
		if c.clk.Now() >= end {
			return errClockHeld
		}
		c.clk.SleepUntil(c.clk.Now() + time.Millisecond)
		if err := c.look(); err != nil {
			return err
		}
	}
	clear(r[c.transfer(r):])
	for i := range r {
		if c.FlipShare > 0 && c.random.Float64() < c.FlipShare {
			r[i] ^= 0x80
		}
	}
	return nil
}

// SetSpeed implements i2c.Bus.
func (*I2CChip) SetSpeed(physic.Frequency) error { return nil }

func (*I2CChip) String() string { return "fake" }
