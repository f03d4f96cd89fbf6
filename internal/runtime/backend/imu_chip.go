package backend

import (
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
		const first, last = 0x08, 0x77 // I2C reserves the other addresses
		address := n.Get("address").IntOr(first, last, usual)
		return chipIMU{model: model, silicon: silicon, bus: optionalText(n.Get("bus")), address: uint16(address)}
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
		c.Registers, c.Port, err = u.openRegisters()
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
