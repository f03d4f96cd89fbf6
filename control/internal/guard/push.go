package guard

import "github.com/trotrt/trot/hal"

// A speed toward an end stop may cover the room that is left in this time. Any less, and the joint would overshoot.
const approachTime = 2 * lookAhead // s

// Push is Limit for a joint that is asked for a speed or a torque. Neither names an angle that a clamp could keep
// in range, so each is withdrawn as the joint nears an end stop. Push only moves them toward zero, or lowers the
// whole command, however wrong the newest reading is. The Position of want must be in range.
func Push(j *hal.Joint, want Effort, m Motion, margin float32) (e Effort, byRange, byTorque bool) {
	e = want
	e.Speed = Clamp(e.Speed, -j.MaxVelocity, j.MaxVelocity, 0)
	rated := Clamp(e.Torque, -j.MaxTorque, j.MaxTorque, 0)
	// Nothing else slows a joint that has no load, such as a wheel in the air.
	if m.Speed > j.MaxVelocity {
		rated = min(rated, 0)
	}
	if m.Speed < -j.MaxVelocity {
		rated = max(rated, 0)
	}
	e.Torque = rated

	if !j.Unbounded {
		below, above := room(j, m, margin)
		e.Speed = Clamp(e.Speed, -below/approachTime, above/approachTime, 0)
		// This is what Reach leaves to a position policy of the usual stiffness: all its torque from 0.2 rad of room.
		stiffness := maxLead * nominalKp(j)
		e.Torque = Clamp(e.Torque, -below*stiffness, above*stiffness, 0)
	}
	byRange = e.Speed != want.Speed || e.Torque != rated
	byTorque = rated != want.Torque

	torque := float32(e.Kp*(e.Position-m.Angle)) + float32(e.Kd*(e.Speed-m.Speed)) + e.Torque
	if Within(torque, rounding*j.MaxTorque) {
		return e, byRange, byTorque
	}
	// Moving a speed toward the reading would drive a wheel on, so the gains give way instead.
	return e.scaledTo(j.MaxTorque, torque), byRange, true
}

// nominalKp is as stiff as position policies usually are: an error of 1 rad takes all of the joint's torque.
func nominalKp(j *hal.Joint) float32 { return j.MaxTorque }
