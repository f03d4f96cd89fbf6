package backend

import (
	"cmp"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/imu/witmotion"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

const bridgeKey = "bridge"

// Bridge is a microcontroller that speaks Trot's protocol.
type Bridge struct {
	Port string // may be empty
	Baud int
	// MaxBaud is zero for the default.
	MaxBaud int
	// MaxKp and MaxKd are zero for the defaults.
	MaxKp, MaxKd float32
	// ReplyTimeout is zero for the default.
	ReplyTimeout time.Duration
}

func readBridge(n *yamlfile.Node, joints []string) (Backend, []Motor) {
	own := n.Get(bridgeKey).Keys("port", "baud", "max_baud", "max_kp", "max_kd", "reply_timeout_s")
	b := &Bridge{
		Port:    optionalText(own.Get("port")),
		Baud:    own.Get("baud").IntOr(minBaud, maxBaud, bridge.DefaultBaud),
		MaxBaud: own.Get("max_baud").IntOr(minBaud, maxBaud, 0),
		MaxKp:   float32(own.Get("max_kp").FloatIn(minGain, maxGain, 0)),
		MaxKd:   float32(own.Get("max_kd").FloatIn(minGain, maxGain, 0)),

		ReplyTimeout: readReplyTimeout(own),
	}
	motors := readBridgeMotors(n.Get("motors"), joints)
	n.Get("imu").Keys("mounting_deg")
	if stop := n.Get("emergency_stop"); stop.Present() {
		stop.Fail("behind a bridge, the stop circuit goes to the bridge's own pin; remove this")
	}
	return b, motors
}

func readBridgeMotors(section *yamlfile.Node, joints []string) (motors []Motor) {
	if section.Present() {
		return readMotors(section, joints, func(n *yamlfile.Node) (int, Protocol) {
			return n.Get("bus").Int(0, hal.MaxJoints-1), m8010Bus{}
		})
	}
	for i, m := range bridge.DefaultMotors(len(joints)) {
		motors = append(motors, Motor{Bus: m.Bus, Motor: bus.Motor{Joint: i, ID: m.ID, Gear: m.Gear}})
	}
	return motors
}

func (b *Bridge) lines(baud int) []Line {
	return []Line{{Name: BridgeLine, Path: b.Port, Baud: cmp.Or(baud, b.Baud)}}
}

// BridgeLink is what a driver would tell the robot's bridge, and the way to it, for a test of the bridge itself.
func (h *Hardware) BridgeLink(d *hal.Description, source string, o Options) (bridge.Config, port.Dialer, error) {
	b, isBridge := h.Backend.(*Bridge)
	if !isBridge {
		err := fmt.Errorf("robot %s has no bridge, so nothing on it speaks the serial protocol", source)
		return bridge.Config{}, nil, err
	}
	o.Period = longestPeriod
	opening := h.opening(d, source, o)
	c := b.config(opening)
	return c, opening.dialer(BridgeLine, c.Baud), c.Check()
}

func (b *Bridge) config(o *opening) bridge.Config {
	c := bridge.Config{
		Description: o.description, Period: o.Period, Baud: cmp.Or(o.Baud, b.Baud),
		MaxBaud:  cmp.Or(b.MaxBaud, bridge.DefaultMaxBaud),
		Mounting: o.hardware.Mounting, MaxKp: b.MaxKp, MaxKd: b.MaxKd,
		ReplyTimeout: b.ReplyTimeout, Patient: o.Inspect, Warn: o.Warn,
	}
	for _, m := range o.hardware.Motors {
		c.Motors = append(c.Motors, bridge.Motor{
			Bus: m.Bus, ID: m.ID, Reversed: m.Reversed, Gear: m.Gear, Zero: m.Zero,
		})
	}
	return c
}

func (b *Bridge) open(o *opening) (hal.Robot, error) {
	if err := o.checkReplyTimeout(b.ReplyTimeout); err != nil {
		return nil, fmt.Errorf("the bridge: %w", err)
	}
	c := b.config(o)
	r, err := bridge.Open(o.dialer(BridgeLine, c.Baud), o.Clock, c)
	if err != nil {
		return nil, err
	}
	if !r.Simulated() {
		o.notePose(r)
	}
	return r, nil
}

func (*Bridge) examine(o *opening, e Examiner) { examineLines(o, e) }

func (*Bridge) advice() Advice {
	return Advice{
		OpenStop:  "release the button; the bridge's stop pin needs a closed circuit",
		SilentIMU: checkTheIMU,
	}
}

// Until it has fixed the turns, a bridge folds each reading into the rotor turn nearest to rest.
func (*Bridge) traits(*Hardware, Motor) Traits {
	return Traits{LosesTurns: true, Wraps: true, Scale: 1}
}

func (*Bridge) busNames() []string { return nil }

func (*Bridge) idlePeriod(usual time.Duration) time.Duration { return usual }

// The firmware drives GO-M8010-6 buses, which are named bus0 and up here, and a WitMotion IMU.
func (*Bridge) behindBridge(h *Hardware) *Direct {
	d := &Direct{IMU: witMotion{baud: witmotion.Baud}}
	for _, m := range h.Motors {
		for len(d.Buses) <= m.Bus {
			name := fmt.Sprint("bus", len(d.Buses))
			d.Buses = append(d.Buses, Bus{Name: name, Baud: m8010.Baud, Protocol: m8010Bus{}})
		}
	}
	return d
}
