package backend

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/moteus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// moteusBus is moteus controllers.
type moteusBus struct {
	canLine
	section  *yamlfile.Node
	settings moteus.Settings
}

func readMoteus(n *yamlfile.Node) Protocol {
	b := &moteusBus{canLine: readCANLine(n, can.FD, can.SocketCAN, "pid_position"), section: n}
	b.settings.Timeout = n.Get("motor_timeout_s").Seconds(time.Millisecond, hal.WatchdogTimeout, hal.WatchdogTimeout)
	return b
}

func (b *moteusBus) facts() busFacts {
	f := b.canLine.facts()
	f.minID, f.maxID = 1, moteus.MaxID
	f.timeout = b.settings.Timeout
	f.wantsReduction = true
	return f
}

func (b *moteusBus) readMotor(entry *yamlfile.Node) []string {
	n := motorOrBus(entry, b.section, "pid_position")
	if !n.Present() {
		n.Fail("this is required: a command only scales the gains that a controller has stored\n" +
			"  copy {kp, kd} from its servo.pid_position")
	}
	n.Keys("kp", "kd")
	gain := func(key string) float32 { return float32(n.Get(key).Required().FloatIn(minGain, maxGain, 1)) }
	b.settings.Gains = append(b.settings.Gains, moteus.Gains{Kp: gain("kp"), Kd: gain("kd")})
	return []string{"pid_position", "reduction"}
}

func (b *moteusBus) driver(motors []bus.Motor) bus.Protocol {
	return b.link(moteus.NewDriver(motors, b.settings), motors)
}

func (b *moteusBus) emulator(shafts []*bus.Shaft) port.Device {
	return can.NewEmulator(b.carrier, moteus.NewMotors(shafts, b.settings.Gains))
}

func (b *moteusBus) traits(int) Traits { return Traits{Scale: 1, IfSilent: b.ifSilent()} }
