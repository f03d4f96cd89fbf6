package backend

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/mitcan"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// mitCANBus is motors that take the MIT frame over CAN.
type mitCANBus struct {
	canLine
	section  *yamlfile.Node
	settings mitcan.Settings
}

func readMITCAN(n *yamlfile.Node) Protocol {
	line := readCANLine(n, can.Standard, can.Slcan, "dialect", "ranges", "accept_no_watchdog")
	b := &mitCANBus{canLine: line, section: n}
	b.settings.Dialect = mitcan.Dialect(n.Get("dialect").Required().Choice("mit", "cubemars", "damiao"))
	b.settings.Timeout = n.Get("motor_timeout_s").Seconds(time.Millisecond, hal.WatchdogTimeout, 0)
	if b.settings.Timeout == 0 {
		requireNoWatchdogAccepted(n, "set a timeout in the motors and state it as `motor_timeout_s`")
	}
	return b
}

func (b *mitCANBus) facts() busFacts {
	f := b.canLine.facts()
	f.minID, f.maxID = 1, b.settings.Dialect.MaxID()
	f.timeout = b.settings.Timeout
	f.noWatchdog = b.settings.Timeout == 0
	f.wantsReduction = b.settings.Dialect != mitcan.Damiao
	return f
}

// readMotor takes a motor's own ranges, or else its bus's.
func (b *mitCANBus) readMotor(entry *yamlfile.Node) []string {
	n := motorOrBus(entry, b.section, "ranges")
	if !n.Present() {
		n.Fail("this is required: a wrong range rescales every command without a sign\n" +
			"  copy {position_rad, velocity_rad_s, torque_nm} from the settings in the motors' firmware")
	}
	n.Keys("position_rad", "velocity_rad_s", "torque_nm")
	end := func(key string) float32 { return float32(n.Get(key).Required().FloatIn(minRange, maxRange, 1)) }
	b.settings.Ranges = append(b.settings.Ranges, mitcan.Ranges{
		Position: end("position_rad"), Velocity: end("velocity_rad_s"), Torque: end("torque_nm"),
	})
	return []string{"ranges", "reduction"}
}

func (b *mitCANBus) driver(motors []bus.Motor) bus.Protocol {
	return b.link(mitcan.NewDriver(motors, b.settings), motors)
}

func (b *mitCANBus) emulator(shafts []*bus.Shaft) port.Device {
	return can.NewEmulator(b.carrier, mitcan.NewMotors(shafts, b.settings))
}

func (b *mitCANBus) traits(place int) Traits {
	return Traits{Scale: float64(b.settings.Ranges[place].Position), IfSilent: b.ifSilent()}
}
