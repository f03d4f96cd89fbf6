package chip

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Table is a fake chip's registers.
type Table [256]byte

// Put stores signed 16-bit counts from a register on. They saturate, as a chip's do.
func (t *Table) Put(order binary.ByteOrder, register int, unit float64, values ...float64) {
	for i, v := range values {
		counts := min(max(math.Round(v/unit), -32766), 32767) // the lowest counts mark a sensor that is off
		order.PutUint16(t[register+2*i:], uint16(int16(counts)))
	}
}

// Silicon is how a kind of chip behaves. It shares nothing with the Model that drives it.
type Silicon struct {
	PowerOn Table
	// A write of ResetBit to ResetRegister restores PowerOn, and the chip is deaf for BootTime.
	ResetRegister, ResetBit byte
	BootTime                time.Duration
	// Locked, if not nil, says which writes the chip ignores in its present state.
	Locked func(t *Table, register byte) bool
	// Measure fills in the data registers, as far as the settings allow.
	Measure func(t *Table, m Motion)
	// SticksAt, if not nil, gives the rate at which the gyro changes its inner range, or 0 if it is set not to.
	// An axis that passes that rate keeps its last value for stuckTime.
	SticksAt func(t *Table) float64
	// Each sample is off by the bias, and by white noise of this deviation on each axis.
	GyroBias, AccelerationBias   geom.Vec
	GyroNoise, AccelerationNoise float64
}

// stuckTime is the longer end of the 1 to 2 ms for which an ICM-42688-P sticks.
const stuckTime = 2 * time.Millisecond

var errNoAnswer = errors.New("no acknowledgement")

// Fake is a chip at the level of its registers. It is an i2c.Bus with the chip on it, and an spi.Port.
type Fake struct {
	Silicon
	Table   Table
	Address uint16
	// Before, if not nil, is called before each transfer, and its error is the transfer's.
	Before func() error

	clk      clock.Clock
	bootedAt time.Duration
	random   *rand.Rand
	axes     [3]gyroAxis
}

// gyroAxis is one axis of a gyro that may stick.
type gyroAxis struct {
	fast       bool // in its wider range
	shown      float64
	stuckUntil time.Duration
}

func (a *gyroAxis) show(now time.Duration, rate, sticksAt float64) float64 {
	fast := math.Abs(rate) > sticksAt
	if fast != a.fast && sticksAt > 0 {
		a.stuckUntil = now + stuckTime
	}
	a.fast = fast
	if now >= a.stuckUntil {
		a.shown = rate
	}
	return a.shown
}

// NewFake powers a chip on.
func NewFake(clk clock.Clock, s Silicon, address uint16) *Fake {
	return &Fake{Silicon: s, Table: s.PowerOn, Address: address, clk: clk, random: rand.New(rand.NewPCG(1, 1))}
}

// Feel has the chip take one sample of its true motion.
func (f *Fake) Feel(m Motion) {
	noise := func(deviation float64) geom.Vec {
		unit := geom.Vec{X: f.random.NormFloat64(), Y: f.random.NormFloat64(), Z: f.random.NormFloat64()}
		return unit.Scale(deviation)
	}
	m.Gyro = m.Gyro.Add(f.GyroBias).Add(noise(f.GyroNoise))
	m.Acceleration = m.Acceleration.Add(f.AccelerationBias).Add(noise(f.AccelerationNoise))
	if f.SticksAt != nil {
		for i, rate := range [...]*float64{&m.Gyro.X, &m.Gyro.Y, &m.Gyro.Z} {
			*rate = f.axes[i].show(f.clk.Now(), *rate, f.SticksAt(&f.Table))
		}
	}
	f.Measure(&f.Table, m)
}

func (f *Fake) transfer(register byte, w, r []byte) error {
	if f.Before != nil {
		if err := f.Before(); err != nil {
			return err
		}
	}
	if f.clk.Now() < f.bootedAt {
		return errNoAnswer
	}
	copy(r, f.Table[register:])
	for i, value := range w {
		at := register + byte(i)
		switch {
		case at == f.ResetRegister && value&f.ResetBit != 0:
			f.Table = f.PowerOn
			f.bootedAt = f.clk.Now() + f.BootTime
		case f.Locked == nil || !f.Locked(&f.Table, at):
			f.Table[at] = value
		}
	}
	return nil
}

// Tx implements i2c.Bus.
func (f *Fake) Tx(address uint16, w, r []byte) error {
	if address != f.Address || len(w) == 0 {
		return errNoAnswer
	}
	return f.transfer(w[0], w[1:], r)
}

// SetSpeed implements i2c.Bus.
func (f *Fake) SetSpeed(physic.Frequency) error { return nil }

func (f *Fake) String() string { return "fake" }

// Connect implements spi.Port.
func (f *Fake) Connect(speed physic.Frequency, mode spi.Mode, bits int) (spi.Conn, error) {
	if speed > 24*physic.MegaHertz || mode != spi.Mode0 && mode != spi.Mode3 || bits != 8 {
		return nil, errors.New("the chip takes 8-bit words in mode 0 or 3, at up to 24 MHz")
	}
	return fakeSPI{f}, nil
}

type fakeSPI struct{ *Fake }

func (fakeSPI) Duplex() conn.Duplex { return conn.Full }

// Tx reads zeros from a chip that does not answer: SPI has no acknowledgement.
func (s fakeSPI) Tx(w, r []byte) error {
	if len(w) == 0 || len(r) != 0 && len(r) != len(w) {
		return errors.New("the two directions of a transfer differ in length")
	}
	clear(r)
	if w[0]&spiRead == 0 {
		_ = s.transfer(w[0], w[1:], nil)
	} else if len(r) > 0 {
		_ = s.transfer(w[0]&^spiRead, nil, r[1:])
	}
	return nil
}

func (s fakeSPI) TxPackets(packets []spi.Packet) (err error) {
	for _, p := range packets {
		err = errors.Join(err, s.Tx(p.W, p.R))
	}
	return err
}

// Registers reaches the fake as the model would a real chip.
func (f *Fake) Registers(m *Model) (*Registers, error) {
	if m.SPI {
		return OnSPI(f)
	}
	return OnI2C(f, f.Address), nil
}
