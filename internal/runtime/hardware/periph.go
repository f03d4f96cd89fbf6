package hardware

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"periph.io/x/conn/v3/gpio/gpioreg"
	"periph.io/x/conn/v3/i2c/i2creg"
	"periph.io/x/conn/v3/spi/spireg"
	"periph.io/x/host/v3"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/estop"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/config"
)

// An error of Open matches one of these if that device is the cause.
var (
	ErrIMU  = errors.New("IMU")
	ErrStop = errors.New("emergency stop")
)

// servedFeeds lists the lines in a simulator's folder that stand in for the robot's chip and pin.
func servedFeeds(h *config.Hardware, folder string) (lines []Line) {
	for _, name := range h.FeedLines() {
		if _, err := os.Lstat(filepath.Join(folder, name)); folder != "" && err == nil {
			lines = append(lines, Line{Name: name})
		}
	}
	return lines
}

// feed opens a simulator's line. It gives nil where the device is real.
func (o *Options) feed(robot *config.Robot, name string, fake *chip.Fake) (*chip.Feed, error) {
	_, virtual := o.Clock.(*clock.Virtual)
	if !virtual && !slices.Contains(servedFeeds(&robot.Hardware, o.Port), Line{Name: name}) {
		return nil, nil
	}
	conn, err := port.Reconnect(o.dialer(robot, name, chip.FeedBaud), o.Clock)
	if err != nil {
		return nil, err
	}
	return chip.NewFeed(conn, o.Clock, fake), nil
}

func openChip(robot *config.Robot, o *Options) (bus.IMU, error) {
	settings := &robot.Hardware.IMU
	model, silicon := settings.Chip()
	c := chip.Config{Model: model, Borrow: o.Inspect}
	fake := chip.NewFake(o.Clock, *silicon, uint16(settings.Address))
	feed, err := o.feed(robot, config.ChipFeedLine, fake)
	if feed != nil {
		c.Port = feed
		c.Registers, err = fake.Registers(model)
	} else if err == nil {
		c.Registers, c.Port, err = reach(model, settings)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrIMU, err)
	}
	imu, err := chip.Open(o.Clock, c)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrIMU, err)
	}
	if !imu.Settled() && imu.Latest(new(bus.Sample)) == nil && o.Warn != nil {
		o.Warn("the IMU has not been still, so its gyro's bias is not known yet; leave the robot alone for a second before it stands")
	}
	return imu, nil
}

func reach(model *chip.Model, settings *config.IMU) (*chip.Registers, io.Closer, error) {
	if _, err := host.Init(); err != nil {
		return nil, nil, err
	}
	if !model.SPI {
		b, err := i2creg.Open(settings.Bus)
		if err != nil {
			return nil, nil, unreachable("I2C bus", settings.Bus, "/dev/i2c-*", "i2c", err)
		}
		return chip.OnI2C(b, uint16(settings.Address)), b, nil
	}
	p, err := spireg.Open(settings.Bus)
	if err != nil {
		return nil, nil, unreachable("SPI port", settings.Bus, "/dev/spidev*", "spi", err)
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
		return fmt.Errorf("this computer has no %s (%s); switch it on, on a Raspberry Pi with `dtparam=%s=on` in config.txt or with raspi-config", kind, pattern, group)
	}
	return fmt.Errorf("cannot open the %s %q (%w); give one of %v as `bus` under hardware.imu, and join the group that owns it (often %s)", kind, name, err, found, group)
}

func openStop(robot *config.Robot, o *Options) (bus.Stop, error) {
	feed, err := o.feed(robot, config.StopFeedLine, nil)
	if feed != nil {
		return feed, nil
	}
	if err == nil {
		_, err = host.Init()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrStop, err)
	}
	name := robot.Hardware.EmergencyStop
	pin := gpioreg.ByName(name)
	if pin == nil {
		return nil, fmt.Errorf("%w: no pin %q is open to this user; give a name that `gpioinfo` lists, such as GPIO17, and join the group that owns /dev/gpiochip0 (often gpio)", ErrStop, name)
	}
	stop, err := estop.Open(pin)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrStop, err)
	}
	return stop, nil
}
