package backend

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/robstride"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// robStrideBus is RobStride and CyberGear motors.
type robStrideBus struct {
	canLine
	section  *yamlfile.Node
	settings robstride.Settings
	// stated is the file's motor_timeout_s, or zero.
	stated time.Duration
}

func readRobStride(n *yamlfile.Node) Protocol {
	line := readCANLine(n, can.Extended, can.SocketCAN, "model", "ranges", "accept_no_watchdog")
	b := &robStrideBus{canLine: line, section: n}
	b.stated = n.Get("motor_timeout_s").Seconds(time.Millisecond, hal.WatchdogTimeout, 0)
	b.settings.Timeout = cmp.Or(b.stated, hal.WatchdogTimeout)
	b.settings.Vouched = n.Get("accept_no_watchdog").Bool() || b.stated != 0
	return b
}

func (b *robStrideBus) facts() busFacts {
	f := b.canLine.facts()
	f.maxID = robstride.MaxID
	f.noWatchdog = b.settings.Vouched && b.stated == 0
	if !f.noWatchdog {
		f.timeout = b.settings.Timeout
	}
	return f
}

func (b *robStrideBus) readMotor(entry *yamlfile.Node) []string {
	model := readRobStrideModel(motorOrBus(entry, b.section, "model"))
	ranges := motorOrBus(entry, b.section, "ranges").Keys("position_rad", "velocity_rad_s", "torque_nm")
	override := func(key string, end *float32) {
		*end = float32(ranges.Get(key).FloatIn(minRange, maxRange, float64(*end)))
	}
	override("position_rad", &model.Position)
	override("velocity_rad_s", &model.Velocity)
	override("torque_nm", &model.Torque)
	if model.FixedTimeout && b.stated == 0 {
		requireNoWatchdogAccepted(b.section, "set a timeout in each "+model.Name+" and state it as `motor_timeout_s`")
	}
	if reduction := motorOrBus(entry, b.section, "reduction"); model.Reduction == 0 && !reduction.Present() {
		reduction.Fail("this is required for an %s: 1 if it has a second encoder, and otherwise its gear ratio",
			model.Name)
	}
	b.settings.Models = append(b.settings.Models, model)
	return []string{"model", "ranges", "reduction"}
}

// readRobStrideModel takes a name in any case.
func readRobStrideModel(n *yamlfile.Node) robstride.Model {
	var names []string
	for _, m := range robstride.Models {
		names = append(names, m.Name)
	}
	if !n.Present() {
		n.Fail("this is required: the motors do not tell it, and a wrong one rescales every command\n"+
			"  known values: %s", strings.Join(names, ", "))
		return robstride.Models[0]
	}
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, n.Text()) })
	if i < 0 {
		i = n.Choice(names...) // which fails the file, with the usual message
	}
	return robstride.Models[i]
}

func (b *robStrideBus) driver(motors []bus.Motor) bus.Protocol {
	return b.link(robstride.NewDriver(motors, b.settings), motors)
}

func (b *robStrideBus) emulator(shafts []*bus.Shaft) port.Device {
	return can.NewEmulator(b.carrier, robstride.NewMotors(shafts, b.settings.Models, b.stated))
}

func (b *robStrideBus) traits(place int) Traits {
	model := &b.settings.Models[place]
	return Traits{Scale: float64(model.Position), Reduction: model.Reduction, IfSilent: b.ifSilent()}
}
