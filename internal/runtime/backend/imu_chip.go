package backend

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"periph.io/x/conn/v3/i2c/i2creg"
	"periph.io/x/conn/v3/spi/spireg"
	"periph.io/x/host/v3"

	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// chipIMU is an IMU on I2C or SPI.
type chipIMU struct {
	model   *chip.Model
	silicon *chip.Silicon
	// bus names an I2C bus or an SPI port, and is empty for the first. address is for I2C.
	bus     string
	address uint16
}

// i2cChip reads the settings of a chip whose address is the usual one unless the file says otherwise.
func i2cChip(model *chip.Model, silicon *chip.Silicon, usual int) func(*yamlfile.Node, []Bus) IMU {
	return func(n *yamlfile.Node, _ []Bus) IMU {
		n.Keys("type", "bus", "address", "mounting_deg")
		address := n.Get("address").IntOr(0x08, 0x77, usual) // I2C reserves the rest
		return chipIMU{model, silicon, optionalText(n.Get("bus")), uint16(address)}
	}
}

func spiChip(model *chip.Model, silicon *chip.Silicon) func(*yamlfile.Node, []Bus) IMU {
	return func(n *yamlfile.Node, _ []Bus) IMU {
		n.Keys("type", "bus", "mounting_deg")
		return chipIMU{model: model, silicon: silicon, bus: optionalText(n.Get("bus"))}
	}
}

func (chipIMU) line() Line { return feedLine(ChipFeedLine) }

func (chipIMU) emulator(bench *bus.Bench, mounting bus.Mounting) port.Device {
	return &chip.Feeder{Bench: bench, Mounting: mounting}
}

func (chipIMU) ifSilent() string { return checkTheIMU }

func (u chipIMU) open(o *opening) (bus.IMU, error) {
	c := chip.Config{Model: u.model, Borrow: o.Inspect}
	fake := chip.NewFake(o.Clock, *u.silicon, u.address)
	feed, err := o.feed(ChipFeedLine, fake)
	if feed != nil {
		c.Port = feed
		c.Registers, err = fake.Registers(u.model)
	} else if err == nil {
		c.Registers, c.Port, err = u.reach()
	}
	if err != nil {
		return nil, err
	}
	imu, err := chip.Open(o.Clock, c)
	if err != nil {
		return nil, err
	}
	if !imu.Settled() && imu.Latest(new(bus.Sample)) == nil && o.Warn != nil {
		o.Warn("the IMU has not been still, so its gyro's bias is not known yet; " +
			"leave the robot alone for a second before it stands")
	}
	return imu, nil
}

func (u chipIMU) reach() (*chip.Registers, io.Closer, error) {
	if _, err := host.Init(); err != nil {
		return nil, nil, err
	}
	if !u.model.SPI {
		b, err := i2creg.Open(u.bus)
		if err != nil {
			return nil, nil, unreachable("I2C bus", u.bus, "/dev/i2c-*", "i2c", err)
		}
		return chip.OnI2C(b, u.address), b, nil
	}
	p, err := spireg.Open(u.bus)
	if err != nil {
		return nil, nil, unreachable("SPI port", u.bus, "/dev/spidev*", "spi", err)
	}
	registers, err := chip.OnSPI(p)
	if err != nil {
		return nil, nil, errors.Join(err, p.Close())
	}
	return registers, p, nil
}

func unreachable(kind, name, pattern, group string, err error) error {
	found, _ := filepath.Glob(pattern) // the pattern is sound
	if found == nil {
		return fmt.Errorf("this computer has no %s (%s); switch it on, "+
			"on a Raspberry Pi with `dtparam=%s=on` in config.txt or with raspi-config", kind, pattern, group)
	}
	return fmt.Errorf("cannot open the %s %q (%w); give one of %v as `bus` under hardware.imu, "+
		"and join the group that owns it (often %s)", kind, name, err, found, group)
}
