package backend

import (
	"time"

	"periph.io/x/host/v3/sysfs"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/imu/bno085"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// readBNO085 takes the chip to be on I2C if the file gives a bus or an address, and otherwise on a UART.
func readBNO085(n *yamlfile.Node, taken []Bus) IMU {
	n.Keys("type", "port", "bus", "address", "mounting_deg")
	if !n.Get("bus").Present() && !n.Get("address").Present() {
		return bno085UART{readPort(n.Get("port"), taken)}
	}
	if n.Get("port").Present() {
		n.Get("port").Fail("this is for the UART, and `bus` and `address` are for I2C; keep those that the chip is on")
	}
	address := n.Get("address").IntOr(bno085.Address, bno085.Address+1, bno085.Address)
	return bno085I2C{bus: optionalText(n.Get("bus")), address: uint16(address)}
}

func bno085Options(o *opening) bno085.Options { return bno085.Options{Borrow: o.Inspect, Warn: o.Warn} }

// bno085UART is a BNO085 on a serial line.
type bno085UART struct {
	port string // may be empty
}

func (u bno085UART) line() Line { return Line{Name: IMULine, Path: u.port, Baud: bno085.Baud} }

func (bno085UART) open(o *opening) (bus.IMU, error) {
	return bno085.OpenUART(o.Clock, o.dialer(IMULine, bno085.Baud), bno085Options(o))
}

func (bno085UART) emulator(bench *bus.Bench, mounting bus.Mounting) port.Device {
	return bno085.NewUARTChip(bench, mounting)
}

func (bno085UART) ifSilent() string { return checkTheIMU }

// bno085I2C is a BNO085 on an I2C bus.
type bno085I2C struct {
	bus     string // empty for the first
	address uint16
}

func (bno085I2C) line() Line { return feedLine(ChipFeedLine) }

func (u bno085I2C) open(o *opening) (bus.IMU, error) {
	feed, err := o.feed(ChipFeedLine, nil)
	if err != nil {
		return nil, err
	}
	if feed != nil {
		fake := bno085.NewI2CChip(o.Clock, u.address)
		fake.Before = feed.Attach(fake.Feel)
		if _, live := o.Clock.(clock.Real); live {
			fake.Timeout = 35 * time.Millisecond // that of SMBus
		}
		return bno085.OpenI2C(o.Clock, fake, u.address, feed, bno085Options(o))
	}

	var i2c *sysfs.I2C
	err = i2cBus.open(u.bus, func(d busDevice) (err error) {
		i2c, err = sysfs.NewI2C(d.number)
		return err
	})
	if err != nil {
		return nil, err
	}
	return bno085.OpenI2C(o.Clock, i2c, u.address, i2c, bno085Options(o))
}

func (bno085I2C) emulator(bench *bus.Bench, mounting bus.Mounting) port.Device {
	return &chip.Feeder{Bench: bench, Mounting: mounting}
}

func (bno085I2C) ifSilent() string {
	return checkTheIMU + "\nit needs a bus of its own at 400 kHz; on a Raspberry Pi up to the 4, use its UART"
}
