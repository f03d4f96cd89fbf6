package backend

import "testing"

func TestBusNames(t *testing.T) {
	i2c := []string{"/dev/i2c-10", "/dev/i2c-2", "/dev/i2c-x"}
	spi := []string{"/dev/spidev0.1", "/dev/spidev1.0", "/dev/spidev1.2", "/dev/spidev10.0"}
	for _, c := range []struct {
		bus          chipBus
		paths, names []string
		want         busDevice
	}{
		{i2cBus, i2c, []string{"", "2", "02", "I2C2", "/dev/i2c-2"}, busDevice{"/dev/i2c-2", 2, 0}},
		{i2cBus, i2c, []string{"10", "I2C10", "/dev/i2c-10"}, busDevice{"/dev/i2c-10", 10, 0}},
		{i2cBus, i2c, []string{"0", "1", "SPI2", "/dev/i2c-x"}, busDevice{}},
		{spiBus, spi, []string{"", "1", "SPI1.0", "/dev/spidev1.0"}, busDevice{"/dev/spidev1.0", 1, 0}},
		{spiBus, spi, []string{"SPI1.2", "/dev/spidev1.2"}, busDevice{"/dev/spidev1.2", 1, 2}},
		{spiBus, spi, []string{"0", "SPI1"}, busDevice{}},
		{spiBus, spi[:1], []string{""}, busDevice{"/dev/spidev0.1", 0, 1}},
	} {
		for _, name := range c.names {
			if got, found := c.bus.choose(c.paths, name); got != c.want || found != (c.want != busDevice{}) {
				t.Errorf("the %s %q is %v, want %v", c.bus.kind, name, got, c.want)
			}
		}
	}
}
