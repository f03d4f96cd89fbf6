package backend

import (
	"time"

	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// Protocol is one kind of motor bus, with its settings.
type Protocol interface {
	facts() busFacts
	// readMotor takes what only such a motor's entry has, and gives those keys. It is called in the joints' order.
	readMotor(entry *yamlfile.Node) (keys []string)
	driver(motors []bus.Motor) bus.Protocol
	emulator(shafts []*bus.Shaft) port.Device
	// traits describes the motor at a place in the driver's list.
	traits(place int) Traits
}

// busFacts is what the shared code must know of a Protocol before it has a driver.
type busFacts struct {
	// baud and gear hold where the file gives none.
	baud         int
	gear         float64
	minID, maxID int
	// timeout is the silence after which the motors let go, if the file states one.
	timeout time.Duration
	// noWatchdog says that they never let go.
	noWatchdog bool
	// wantsReduction says that many such motors have one encoder, and report the angle after their gears.
	wantsReduction bool
	// lacksChecksum says that its frames have no checksum, and that the file does not accept that.
	lacksChecksum bool
	// carrier is nil for a bus that is not CAN.
	carrier *can.Carrier
}

// limitPeriod shortens a period to what the motors bear. They hear nothing from one tick's command to the next one's
// poll, and a fifth of their timeout is kept for a tick that comes late.
func (f busFacts) limitPeriod(period time.Duration) time.Duration {
	if f.timeout == 0 {
		return period
	}
	return min(period, f.timeout*4/5)
}

// busKeys allows the keys that every bus has, and a protocol's own.
func busKeys(n *yamlfile.Node, own ...string) {
	n.Keys(append([]string{"type", "port", "baud", "reply_timeout_s"}, own...)...)
}

// requireNoWatchdogAccepted refuses motors with no watchdog, unless the file accepts them.
func requireNoWatchdogAccepted(n *yamlfile.Node, otherwise string) {
	if !n.Get("accept_no_watchdog").Bool() {
		n.Fail("these motors have no watchdog: if this computer hangs or the cable comes out, "+
			"they keep their last command\n"+
			"  fit a power cut that you can reach and add `accept_no_watchdog: true`, or %s", otherwise)
	}
}

func readServoGains(n *yamlfile.Node, maxValue int) servo.Gains {
	const unchanged = -1 // the servo keeps the gain that it has
	n.Keys("p", "i", "d")
	return servo.Gains{
		P: n.Get("p").IntOr(1, maxValue, unchanged),
		I: n.Get("i").IntOr(0, maxValue, unchanged),
		D: n.Get("d").IntOr(0, maxValue, unchanged),
	}
}
