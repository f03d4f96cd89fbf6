package hardware

import (
	"errors"
	"fmt"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/imu/witmotion"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/dynamixel"
	"github.com/trotrt/trot/internal/hal/motor/feetech"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/hal/motor/mitcan"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/config"
)

func openBuses(robot *config.Robot, o Options) (hal.Robot, error) {
	h := &robot.Hardware
	err := checkOptions(h, &o)
	if err == nil && o.Stop == nil && h.EmergencyStop != "" {
		o.Stop, err = openStop(robot, &o)
	}
	if err == nil && o.IMU == nil {
		o.IMU, err = openIMU(robot, &o)
	}
	c := bus.Config{
		Description: &robot.Description, Period: o.Period, IMU: o.IMU, Mounting: h.IMU.Mounting, Stop: o.Stop,
		Inspect: o.Inspect, Warn: o.Warn, Object: o.Object,
	}
	if err != nil {
		return nil, errors.Join(err, c.CloseSensors())
	}
	for i, b := range h.Buses {
		motors := h.MotorsOn(i)
		c.Buses = append(c.Buses, bus.Bus{Name: b.Name, Dial: o.dialer(robot, b.Name, b.Baud), Baud: b.Baud, Protocol: driver(b, motors), Motors: motors})
	}
	r, err := bus.Open(o.Clock, c)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func checkOptions(h *config.Hardware, o *Options) error {
	if o.Baud != 0 {
		return errors.New("--baud is for a bridge; give each bus its `baud` in robot.yaml")
	}
	for _, b := range h.Buses {
		// The motors hear nothing between one tick's command and the next tick's poll.
		if t := b.CAN.Timeout; t > 0 && o.Period > t*4/5 {
			return fmt.Errorf("bus %q: its motors let go after %v of silence, too near the period of %v; raise their timeout and motor_timeout_s", b.Name, t, o.Period)
		}
	}
	return nil
}

func driver(b config.Bus, motors []bus.Motor) bus.Protocol {
	switch b.Type {
	case config.Dynamixel:
		return dynamixel.NewDriver(motors, b.Gains)
	case config.Feetech:
		return feetech.NewDriver(motors, b.Gains)
	case config.MITCAN:
		return mitcan.NewDriver(motors, b.CAN)
	}
	return m8010.NewDriver(motors)
}

func openIMU(robot *config.Robot, o *Options) (bus.IMU, error) {
	c := &robot.Hardware.IMU
	if c.Type != config.WitMotion {
		return openChip(robot, o)
	}
	dial := func(baud int) port.Dialer { return o.dialer(robot, config.IMULine, baud) }
	imu, err := witmotion.Open(o.Clock, witmotion.Config{Dial: dial, Baud: c.Baud, ListenOnly: o.Inspect && !o.SetUpIMU})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrIMU, err)
	}
	return imu, nil
}
