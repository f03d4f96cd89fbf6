package guard

import "github.com/trotrt/trot/hal"

const (
	// A target may lead past an end stop by this many times the joint's own distance from it. Soft policies
	// need about 4, and more would make the withdrawal a stiffer spring than a tick can follow.
	maxLead = 5
	// That distance is taken as it will be after this long: a tick at the slowest rate, and the wire.
	lookAhead = 0.04 // s
	// A target that was eased to the limit may round to just over it.
	rounding = 1.0005
)

// Effort is one joint's command: torque = Kp·(Position − q) + Kd·(Speed − dq) + Torque.
type Effort struct{ Position, Kp, Kd, Torque, Speed float32 }

// Motion is a joint's angle and speed, and its angle in the last good state before this one.
type Motion struct{ Angle, Speed, Before float32 }

// Reach is how far a target may go: to the joint's range and, while the joint is more than margin
// from an end stop, some way past that one. A margin as wide as the range allows nothing past it.
func Reach(j *hal.Joint, m Motion, margin float32) (lo, hi float32) {
	below, above := room(j, m, margin)
	return j.Min - float32(maxLead*below), j.Max + float32(maxLead*above)
}

// room is how far a joint will soon be from each end stop, less the margin. It is never negative.
func room(j *hal.Joint, m Motion, margin float32) (below, above float32) {
	left := func(distance, closingSpeed float32) float32 {
		travel := float32(max(closingSpeed, 0) * lookAhead)
		return Clamp(distance-margin-travel, 0, j.Max-j.Min, 0)
	}
	// One wrong reading must not open the way, so the nearer of the two counts.
	below = left(min(m.Angle, m.Before)-j.Min, -m.Speed)
	above = left(j.Max-max(m.Angle, m.Before), m.Speed)
	return below, above
}

// Limit makes a command whose Position is in the joint's range, and whose torque is within the joint's limit.
// The part of the target that lies past the range travels as feed-forward torque. Limit only takes
// effort away, however wrong the newest reading is, and reports whether it did.
func Limit(j *hal.Joint, target, kp, kd float32, m Motion) (e Effort, limited bool) {
	drag := float32(kd * m.Speed)
	eased := ease(j, target, kp, drag, m.Angle)
	// The target gives way toward the joint, and no further than both readings agree on.
	eased = Clamp(eased, min(target, max(m.Angle, m.Before)), max(target, min(m.Angle, m.Before)), target)
	// Nor does it leave the range, or go further out of it, because of that.
	eased = Clamp(eased, min(target, j.Min), max(target, j.Max), target)

	e = Effort{Position: Clamp(eased, j.Min, j.Max, j.Stand), Kp: kp, Kd: kd}
	e.Torque = Clamp(kp*(eased-e.Position), -j.MaxTorque, j.MaxTorque, 0)
	torque := float32(kp*(e.Position-m.Angle)) - drag + e.Torque
	if Within(torque, rounding*j.MaxTorque) {
		return e, eased != target
	}
	// Lower gains give less torque wherever the joint truly is.
	return e.scaledTo(j.MaxTorque, torque), true
}

// scaledTo lowers the gains and the feed-forward of a command that gives torque, until it gives maxTorque.
func (e Effort) scaledTo(maxTorque, torque float32) Effort {
	share := Clamp(maxTorque/max(torque, -torque), 0, 1, 1)
	e.Kp, e.Kd, e.Torque = e.Kp*share, e.Kd*share, e.Torque*share
	return e
}

// ease is the nearest target at which the torque at angle q is within the joint's limit.
func ease(j *hal.Joint, target, kp, drag, q float32) float32 {
	return min(max(target, q+(drag-j.MaxTorque)/kp), q+(drag+j.MaxTorque)/kp)
}
