package bridge

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// within is false for NaN.
func within(v, lo, hi float32) bool { return lo <= v && v <= hi }

// isWheel is how the protocol says that a joint is unbounded. A spring on such an angle could unwind for ever.
func isWheel(j *wire.Joint) bool { return j.Min == -hal.NoLimit && j.Max == hal.NoLimit }

// allowed holds every command to being finite, and to the limits on the fields that its drive uses.
func allowed(c *hal.Command, limits []wire.Joint) bool {
	for i := range limits {
		j := &limits[i]
		if c.Drive != hal.Limp && !within(c.Kd[i], 0, j.MaxKd) {
			return false
		}
		if c.Drive == hal.Active && isWheel(j) && c.Kp[i] != 0 {
			return false
		}
		if c.Drive == hal.Active && !canFollow(c, i, j) {
			return false
		}
	}
	return c.Finite(len(limits))
}

// canFollow holds joint i to the limits on the fields that only an Active command uses.
func canFollow(c *hal.Command, i int, j *wire.Joint) bool {
	return within(c.Position[i], j.Min, j.Max) &&
		within(c.Kp[i], 0, j.MaxKp) &&
		within(c.Velocity[i], -j.MaxVelocity, j.MaxVelocity) &&
		within(c.Torque[i], -j.MaxTorque, j.MaxTorque)
}

// startSession ends the session under way, whether or not it takes the new one.
func (d *Device) startSession(f wire.Frame) (wire.Kind, []byte) {
	if d.Armed() {
		d.trip(0)
	}
	d.limits = nil
	d.base.Forget()

	var m wire.Configure
	refusal := &wire.Refusal{Reason: wire.Other, Joint: wire.NoJoint, Text: "the configuration is malformed"}
	if m.Decode(f.Payload) == nil {
		refusal = d.judge(&m)
	}
	if refusal != nil {
		return wire.KindRefusal, refusal.Append(d.payload)
	}

	d.limits = m.Joints
	d.seq = f.Seq
	d.tripped = causes{}
	for i, j := range m.Joints {
		d.damp.Kd[i] = j.DampKd
	}
	d.write(&d.damp)
	accept := wire.Accept{Request: d.request, LinkErrors: uint16(d.linkErrors())}
	return wire.KindAccept, accept.Append(d.payload)
}

// judge gives the first reason to refuse a configuration, or nil. Unlike the firmware it has no ceilings, since a
// simulator cannot break, and it ignores the motor map.
func (d *Device) judge(m *wire.Configure) (refusal *wire.Refusal) {
	const huge = math.MaxFloat32
	joint := uint8(wire.NoJoint)
	check := func(setting string, v, lo, hi float32) {
		if refusal == nil && !within(v, lo, hi) {
			refusal = &wire.Refusal{Reason: wire.OutOfRange, Joint: joint, Value: v, Min: lo, Max: hi, Text: setting}
		}
	}
	check("the protocol version", float32(m.Version), wire.Version, wire.Version)
	check("the number of joints", float32(len(m.Joints)), float32(len(d.names)), float32(len(d.names)))
	for i := 0; refusal == nil && i < len(m.Joints); i++ {
		j := &m.Joints[i]
		joint = uint8(i)
		if j.Name != wire.NameHash(d.names[i]) {
			return &wire.Refusal{Reason: wire.WrongName, Joint: joint, Text: d.names[i]}
		}
		check("the lower limit", j.Min, -huge, huge)
		check("the upper limit", j.Max, j.Min, huge)
		check("the speed limit", j.MaxVelocity, 0, huge)
		check("the torque limit", j.MaxTorque, 0, huge)
		check("the kp limit", j.MaxKp, 0, huge)
		check("the kd limit", j.MaxKd, 0, huge)
		check("the damping kd", j.DampKd, math.SmallestNonzeroFloat32, j.MaxKd)
	}
	return refusal
}
