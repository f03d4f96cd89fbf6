package backend

import (
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/dynamixel"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// dynamixelBus is Dynamixel position servos.
type dynamixelBus struct{ gains servo.Gains }

func readDynamixel(n *yamlfile.Node) Protocol {
	busKeys(n, "gains")
	gains := readServoGains(n.Get("gains"), dynamixel.MaxGain)
	return dynamixelBus{gains}
}

func (dynamixelBus) facts() busFacts {
	return busFacts{baud: dynamixel.Baud, gear: 1, maxID: dynamixel.MaxID}
}

func (dynamixelBus) readMotor(*yamlfile.Node) []string { return nil }

func (b dynamixelBus) driver(motors []bus.Motor) bus.Protocol {
	return dynamixel.NewDriver(motors, b.gains)
}

func (dynamixelBus) emulator(shafts []*bus.Shaft) port.Device { return dynamixel.NewEmulator(shafts) }

func (dynamixelBus) traits(int) Traits { return Traits{PositionOnly: true, Scale: 1} }
