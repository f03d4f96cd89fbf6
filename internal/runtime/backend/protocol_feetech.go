package backend

import (
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/feetech"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// feetechBus is Feetech position servos.
type feetechBus struct{ gains servo.Gains }

func readFeetech(n *yamlfile.Node) Protocol {
	busKeys(n, "gains", "accept_no_watchdog")
	gains := readServoGains(n.Get("gains"), feetech.MaxGain)
	requireNoWatchdogAccepted(n, "use servos that have one")
	return feetechBus{gains}
}

func (feetechBus) facts() busFacts {
	return busFacts{baud: feetech.Baud, gear: 1, maxID: feetech.MaxID, noWatchdog: true}
}

func (feetechBus) readMotor(*yamlfile.Node) []string { return nil }

func (b feetechBus) driver(motors []bus.Motor) bus.Protocol {
	return feetech.NewDriver(motors, b.gains)
}

func (feetechBus) emulator(shafts []*bus.Shaft) port.Device { return feetech.NewEmulator(shafts) }

// Such a servo has one turn.
func (feetechBus) traits(int) Traits { return Traits{PositionOnly: true, Wraps: true, Scale: 1} }
