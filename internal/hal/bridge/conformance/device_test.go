package conformance_test

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// device is somebody's firmware. It is written to the protocol's first text, and wherever that left a choice it
// makes the other one than Trot's own. Its states are a few milliseconds old.
type device struct {
	flaw  string
	motor hal.MotorStatus
	// obeyed hears of each command that would reach the motors.
	obeyed func(*hal.Command)

	parser       wire.Parser
	run          []byte // since the last zero
	joints       []wire.Joint
	seq          uint16
	request      uint8
	errors       uint32
	armed        bool
	drive        hal.Drive
	faults       hal.Faults
	fed          time.Duration
	shown, fresh hal.State
}

func (d *device) Tick(now time.Duration, out []byte) []byte {
	timeout := map[string]time.Duration{"slow watchdog": 120e6, "hasty watchdog": 60e6}[d.flaw]
	if timeout == 0 {
		timeout = 98 * time.Millisecond
	}
	if d.armed && now-d.fed >= timeout {
		d.armed, d.faults = false, d.faults|hal.FaultWatchdog
	}
	d.shown = d.fresh
	d.fresh = hal.State{Armed: d.armed && d.drive == hal.Active, Faults: d.faults, Quaternion: [4]float32{1}}
	if d.motor != hal.MotorOK {
		d.fresh.Motor[0], d.fresh.Faults = d.motor, d.faults|hal.FaultMotor
	}
	return out
}

func (d *device) Receive(now time.Duration, in, reply []byte) []byte {
	for _, b := range in {
		f, ok := d.parser.Feed(b)
		if !ok && b == 0 && d.flaw == "no CRC" {
			f, ok = unchecked(d.run)
		}
		d.run = append(d.run, b)
		if b == 0 {
			d.run = nil
		}
		if !ok {
			continue
		}
		if kind, payload := d.handle(now, f); kind != 0 {
			reply = wire.Frame{Kind: kind, Seq: f.Seq, Payload: payload}.Append(reply)
		}
	}
	return reply
}

// unchecked undoes the COBS of a short frame.
func unchecked(run []byte) (wire.Frame, bool) {
	var body []byte
	for len(run) > 0 && int(run[0]) <= len(run) {
		body, run = append(append(body, run[1:run[0]]...), 0), run[run[0]:]
	}
	if len(run) > 0 || len(body) < 8 {
		return wire.Frame{}, false
	}
	seq := uint16(body[1]) | uint16(body[2])<<8
	return wire.Frame{Kind: wire.Kind(body[0]), Seq: seq, Payload: body[3 : len(body)-5]}, true
}

func (d *device) handle(now time.Duration, f wire.Frame) (wire.Kind, []byte) {
	switch {
	case d.flaw == "mute":
	case f.Kind == wire.KindHello:
		return wire.KindInfo, (&wire.Info{Version: 1, Watchdog: hal.WatchdogTimeout, Name: "mine"}).Append(nil)
	case f.Kind == wire.KindConfigure:
		return d.configure(f)
	case f.Kind != wire.KindPoll && f.Kind != wire.KindCommand:
		d.errors++
	case d.joints == nil:
		return wire.KindNoSession, nil
	case int16(f.Seq-d.seq) <= 0 && (d.flaw != "takes old commands" || f.Kind == wire.KindPoll):
	case f.Kind == wire.KindCommand:
		d.seq = f.Seq
		d.obey(now, f.Payload)
	default:
		d.seq = f.Seq
		if d.flaw == "polls feed" {
			d.fed = now
		}
		d.shown.LinkErrors = d.errors + d.parser.Damaged
		return wire.KindState, wire.AppendState(nil, &d.shown, len(d.joints))
	}
	return 0, nil
}

func (d *device) configure(f wire.Frame) (wire.Kind, []byte) {
	d.joints, d.armed = nil, d.armed && (d.flaw == "configure keeps it armed" || d.flaw == "never disarms")
	var m wire.Configure
	if m.Decode(f.Payload) != nil || len(m.Joints) == 0 || d.flaw == "wants torque" && m.Joints[0].MaxTorque < 1 {
		return wire.KindRefusal, (&wire.Refusal{Reason: wire.Other, Joint: wire.NoJoint, Text: "no"}).Append(nil)
	}
	d.joints, d.seq = m.Joints, f.Seq
	return wire.KindAccept, (&wire.Accept{Request: d.request}).Append(nil)
}

func (d *device) obey(now time.Duration, payload []byte) {
	var c wire.Command
	if len(payload) > 0 && payload[0] > 3 {
		payload[0] = 0
	}
	if c.Decode(payload, len(d.joints)) != nil {
		d.errors++
		return
	}
	if !d.allows(&c.Command) {
		if d.armed || c.Arm {
			d.armed, d.faults = false, d.faults|hal.FaultCommand
		}
		return
	}
	isNew := c.Request != d.request || d.flaw == "rearms" && d.drive == hal.Limp
	if c.Arm && isNew && (d.motor == hal.MotorOK || d.flaw == "arms in a fault") {
		d.armed, d.faults = true, 0
	}
	d.request, d.fed, d.drive = c.Request, now, c.Drive
	if d.flaw == "never disarms" && d.armed {
		d.drive = hal.Active
	}
	d.armed = d.armed && d.drive != hal.Limp
	if d.armed && c.Drive == hal.Active && d.obeyed != nil {
		d.obeyed(&c.Command)
	}
}

func (d *device) allows(c *hal.Command) bool {
	within := func(v, lo, hi float32) bool {
		return lo <= v && v <= hi || d.flaw == "passes NaN" && math.IsNaN(float64(v))
	}
	for i, j := range d.joints {
		if d.flaw == "last torque unchecked" && i == len(d.joints)-1 {
			j.MaxTorque = math.MaxFloat32
		}
		if d.flaw == "no limits" {
			return c.Finite(len(d.joints))
		}
		if j.Max == hal.NoLimit {
			j.MaxKp = 0
		}
		if c.Drive != hal.Limp && !within(c.Kd[i], -j.MaxKd, j.MaxKd) {
			return false
		}
		if c.Drive == hal.Active && !(within(c.Position[i], j.Min, j.Max) && within(c.Kp[i], -j.MaxKp, j.MaxKp) &&
			within(c.Velocity[i], -j.MaxVelocity, j.MaxVelocity) && within(c.Torque[i], -j.MaxTorque, j.MaxTorque)) {
			return false
		}
	}
	return true
}
