package backend

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"periph.io/x/host/v3/sysfs"

	"github.com/trotrt/trot/internal/hal/imu/chip"
)

// chipBus is I2C or SPI.
type chipBus struct {
	kind string
	// A device's file is prefix and its numbers. robot.yaml may put alias in the place of prefix.
	prefix, alias string
	// group usually owns the files, and is also the word that switches the bus on in a Raspberry Pi's config.txt.
	group string
}

var (
	i2cBus = chipBus{kind: "I2C bus", prefix: "/dev/i2c-", alias: "I2C", group: "i2c"}
	spiBus = chipBus{kind: "SPI port", prefix: "/dev/spidev", alias: "SPI", group: "spi"}
)

// busDevice is a file such as /dev/spidev1.0. An I2C bus has no chip select, which counts as 0.
type busDevice struct {
	path               string
	number, chipSelect int
}

// choose takes a path, an alias, a bus's number, or "" for the first.
func (b chipBus) choose(paths []string, name string) (busDevice, bool) {
	var devices []busDevice
	for _, path := range paths {
		d := busDevice{path: path}
		if n, _ := fmt.Sscanf(path, b.prefix+"%d.%d", &d.number, &d.chipSelect); n > 0 {
			devices = append(devices, d)
		}
	}

	// The first is the lowest bus's chip select 0, since a board's only chip is usually there.
	slices.SortFunc(devices, func(x, y busDevice) int {
		return cmp.Or(min(x.chipSelect, 1)-min(y.chipSelect, 1), x.number-y.number, x.chipSelect-y.chipSelect)
	})

	number, err := strconv.Atoi(name)
	isNumber := err == nil
	for _, d := range devices {
		byNumber := isNumber && number == d.number && d.chipSelect == 0
		byAlias := name == b.alias+strings.TrimPrefix(d.path, b.prefix)
		if name == "" || name == d.path || byAlias || byNumber {
			return d, true
		}
	}
	return busDevice{}, false
}

// open finds the named device, and calls open on just that one. periph's registries would need its host.Init, which
// can close standard input.
func (b chipBus) open(name string, open func(busDevice) error) error {
	found, _ := filepath.Glob(b.prefix + "*") // the pattern is sound
	if found == nil {
		return fmt.Errorf("this computer has no %s (%s*); switch it on, "+
			"on a Raspberry Pi with `dtparam=%s=on` in config.txt or with raspi-config", b.kind, b.prefix, b.group)
	}
	device, ok := b.choose(found, name)
	if !ok {
		return fmt.Errorf("there is no %s %q; give one of %v as `bus` under hardware.imu", b.kind, name, found)
	}
	if err := open(device); err != nil {
		return fmt.Errorf("cannot open the %s %s (%w); join the group that owns it (often %s), "+
			"or give another of %v as `bus` under hardware.imu", b.kind, device.path, err, b.group, found)
	}
	return nil
}

func (u chipIMU) openRegisters() (registers *chip.Registers, port io.Closer, err error) {
	b, open := i2cBus, u.openI2C
	if u.model.SPI {
		b, open = spiBus, openSPI
	}
	err = b.open(u.bus, func(d busDevice) (err error) {
		registers, port, err = open(d)
		return err
	})
	return registers, port, err
}

func (u chipIMU) openI2C(d busDevice) (*chip.Registers, io.Closer, error) {
	bus, err := sysfs.NewI2C(d.number)
	if err != nil {
		return nil, nil, err
	}
	return chip.OnI2C(bus, u.address), bus, nil
}

func openSPI(d busDevice) (*chip.Registers, io.Closer, error) {
	port, err := sysfs.NewSPI(d.number, d.chipSelect)
	if err != nil {
		return nil, nil, err
	}
	registers, err := chip.OnSPI(port)
	if err != nil {
		return nil, nil, errors.Join(err, port.Close())
	}
	return registers, port, nil
}
