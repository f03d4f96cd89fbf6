package chip

import (
	"encoding/binary"
	"math"
	"time"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Units that data sheets use, in SI.
const (
	G      = 9.80665
	Degree = math.Pi / 180
)

const (
	maxBurst = 32   // bytes in the longest sample, a BNO055's
	spiRead  = 0x80 // set in a register's number, to read it
	// spiSpeed is slow enough for jumper wires. A sample then takes 30 µs.
	spiSpeed = 4 * physic.MegaHertz
)

// Model is how to drive one kind of chip.
type Model struct {
	Name string
	// SPI says that the chip is on an SPI port, and not on an I2C bus.
	SPI            bool
	IDRegister, ID byte
	// Relatives are other chips that the same settings drive.
	Relatives []Relative
	// Reset leads to the state at power-on, and Setup from there to measuring.
	Reset, Setup []Write
	// A sample is Size bytes from the register Data, read once a Period.
	Data   byte
	Size   int
	Period time.Duration
	// Decode reports false for bytes that are no measurement.
	Decode func(raw []byte) (Motion, bool)
	// Fuses says that the chip finds its own attitude.
	Fuses bool
}

// Relative is a chip that differs from its Model in its identity, and needs some more settings.
type Relative struct {
	Name  string
	ID    byte
	Setup []Write
}

// Write is a value for a register, and the time that the chip then needs.
type Write struct {
	Register, Value byte
	Wait            time.Duration
	// Keep has the bits of the register that stay as they are. They are 0 in Value.
	Keep byte
	// Scale has the bits of the value that set a unit. They are read back.
	Scale byte
}

// Motion is in the chip's axes, and in SI units.
type Motion struct {
	Gyro, Acceleration geom.Vec
	Orientation        geom.Quat // only from a chip that fuses
}

// Vector decodes three signed 16-bit counts.
func Vector(order binary.ByteOrder, raw []byte, unit float64) geom.Vec {
	count := func(i int) float64 { return float64(int16(order.Uint16(raw[2*i:]))) }
	return geom.Vec{X: count(0), Y: count(1), Z: count(2)}.Scale(unit)
}

// Registers reaches a chip. It does not allocate, and belongs to one goroutine.
type Registers struct {
	tx      func(w, r []byte) error
	spi     bool
	out, in [1 + maxBurst]byte
}

// OnI2C reaches the chip at an address.
func OnI2C(bus i2c.Bus, address uint16) *Registers {
	return &Registers{tx: (&i2c.Dev{Bus: bus, Addr: address}).Tx}
}

// OnSPI reaches the chip on a port.
func OnSPI(port spi.Port) (*Registers, error) {
	conn, err := port.Connect(spiSpeed, spi.Mode3, 8)
	if err != nil {
		return nil, err
	}
	return &Registers{tx: conn.Tx, spi: true}, nil
}

// read gives bytes that last until the next call.
func (r *Registers) read(register byte, n int) ([]byte, error) {
	r.out = [len(r.out)]byte{register}
	if r.spi {
		r.out[0] |= spiRead
		return r.in[1 : 1+n], r.tx(r.out[:1+n], r.in[:1+n])
	}
	return r.in[:n], r.tx(r.out[:1], r.in[:n])
}

func (r *Registers) write(w Write) error {
	if w.Keep != 0 {
		old, err := r.read(w.Register, 1)
		if err != nil {
			return err
		}
		w.Value |= old[0] & w.Keep
	}
	r.out[0], r.out[1] = w.Register, w.Value
	return r.tx(r.out[:2], nil)
}
