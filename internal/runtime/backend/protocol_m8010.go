package backend

import (
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// m8010Bus is GO-M8010-6 motors on RS-485.
type m8010Bus struct{}

func readM8010(n *yamlfile.Node) Protocol {
	busKeys(n, "accept_no_watchdog")
	requireNoWatchdogAccepted(n, "drive them through the bridge firmware")
	return m8010Bus{}
}

func (m8010Bus) facts() busFacts {
	return busFacts{baud: m8010.Baud, gear: m8010.Gear, maxID: m8010.MaxID, noWatchdog: true}
}

func (m8010Bus) readMotor(*yamlfile.Node) []string { return nil }

func (m8010Bus) driver(motors []bus.Motor) bus.Protocol { return m8010.NewDriver(motors) }

func (m8010Bus) emulator(shafts []*bus.Shaft) port.Device { return m8010.NewEmulator(shafts) }

func (m8010Bus) traits(int) Traits { return Traits{LosesTurns: true, Scale: 1} }
