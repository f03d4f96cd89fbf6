package config

import (
	"regexp"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/dynamixel"
	"github.com/trotrt/trot/internal/hal/motor/feetech"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/hal/motor/mitcan"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/yamlfile"
)

// The types of bus.
const (
	M8010     = "m8010"
	Dynamixel = "dynamixel"
	Feetech   = "feetech"
	MITCAN    = "mit_can"
)

// Bus is one line of motors that the host drives.
type Bus struct {
	Name, Type string
	Port       string // may be empty
	Baud       int
	// Gains are for position servos, and CAN for MITCAN.
	Gains servo.Gains
	CAN   mitcan.Settings

	minID, maxID int
	gear         float64
	section      *yamlfile.Node
}

// busName keeps a name fit to be a file's.
var busName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,31}$`)

func (h *Hardware) readBuses(buses, motors *yamlfile.Node, joints []string) {
	if n := len(buses.Entries()); n < 1 || n > hal.MaxJoints {
		buses.Fail("found %d buses; 1 to %d are supported", n, hal.MaxJoints)
		return
	}
	var names []string
	for _, n := range buses.Entries() {
		if !busName.MatchString(n.Key()) || n.Key() == IMULine {
			n.Fail("a bus's name is up to 32 letters, digits, _ and -, and not %q", IMULine)
		}
		b := readBus(n)
		b.Port = h.readPort(n.Get("port"))
		h.Buses, names = append(h.Buses, b), append(names, b.Name)
	}
	h.readMotors(motors, joints, func(n *yamlfile.Node) (int, *Bus) {
		index := n.Get("bus").Choice(names...)
		if len(names) > 1 {
			n.Get("bus").Required()
		}
		return index, &h.Buses[index]
	})
	for i := range h.Buses {
		if b := &h.Buses[i]; h.MotorsOn(i) == nil {
			b.section.Fail("no motor is on this bus; remove it, or name it under `motors`")
		}
	}
}

// readPort refuses one that an earlier bus has.
func (h *Hardware) readPort(n *yamlfile.Node) string {
	path := optionalText(n)
	if i := slices.IndexFunc(h.Buses, func(b Bus) bool { return b.Port == path }); i >= 0 && path != "" {
		n.Fail("bus %q has this port already", h.Buses[i].Name)
	}
	return path
}

func readBus(n *yamlfile.Node) Bus {
	types := []string{M8010, Dynamixel, Feetech, MITCAN}
	b := Bus{Name: n.Key(), Type: types[n.Get("type").Required().Choice(types...)], gear: 1, section: n}
	keys := func(more ...string) { n.Keys(append([]string{"type", "port", "baud"}, more...)...) }
	switch b.Type {
	case M8010:
		keys("accept_no_watchdog")
		b.Baud, b.maxID, b.gear = m8010.Baud, m8010.MaxID, m8010.Gear
		acknowledge(n, "drive them through the bridge firmware")
	case Dynamixel:
		keys("gains")
		b.Baud, b.maxID, b.Gains = dynamixel.Baud, dynamixel.MaxID, readServoGains(n.Get("gains"), dynamixel.MaxGain)
	case Feetech:
		keys("gains", "accept_no_watchdog")
		b.Baud, b.maxID, b.Gains = feetech.Baud, feetech.MaxID, readServoGains(n.Get("gains"), feetech.MaxGain)
		acknowledge(n, "use servos that have one")
	case MITCAN:
		keys("dialect", "ranges", "motor_timeout_s", "accept_no_watchdog")
		b.CAN.Dialect = mitcan.Dialect(n.Get("dialect").Required().Choice("mit", "cubemars", "damiao"))
		b.CAN.Timeout = n.Get("motor_timeout_s").Seconds(time.Millisecond, hal.WatchdogTimeout, 0)
		b.Baud, b.minID, b.maxID = mitcan.Baud, 1, b.CAN.Dialect.MaxID()
		if b.CAN.Timeout == 0 {
			acknowledge(n, "set a timeout in the motors and state it as `motor_timeout_s`")
		}
	}
	b.Baud = n.Get("baud").IntOr(minBaud, maxBaud, b.Baud)
	return b
}

func acknowledge(n *yamlfile.Node, otherwise string) {
	if !n.Get("accept_no_watchdog").Bool() {
		n.Fail("these motors have no watchdog: if this computer hangs or the cable comes out, they keep their last command\n"+
			"  fit a power cut that you can reach and add `accept_no_watchdog: true`, or %s", otherwise)
	}
}

func readServoGains(n *yamlfile.Node, most int) servo.Gains {
	n.Keys("p", "i", "d")
	return servo.Gains{P: n.Get("p").IntOr(1, most, -1), I: n.Get("i").IntOr(0, most, -1), D: n.Get("d").IntOr(0, most, -1)}
}

// readRanges takes a motor's own, or else its bus's.
func (b *Bus) readRanges(n *yamlfile.Node) {
	if !n.Present() {
		n = b.section.Get("ranges")
	}
	if !n.Present() {
		n.Fail("this is required: a wrong range rescales every command without a sign\n" +
			"  copy {position_rad, velocity_rad_s, torque_nm} from the settings in the motors' firmware")
	}
	n.Keys("position_rad", "velocity_rad_s", "torque_nm")
	end := func(key string) float32 { return float32(n.Get(key).Required().FloatIn(0.01, 10000, 1)) }
	b.CAN.Ranges = append(b.CAN.Ranges, mitcan.Ranges{Position: end("position_rad"), Velocity: end("velocity_rad_s"), Torque: end("torque_nm")})
}
