package policy

import "slices"

// Control says what an action asks of a joint, and so what the joint's target is.
type Control string

// The kinds of control.
const (
	// PositionControl gives an angle: torque = Kp·(target − q) − Kd·dq.
	PositionControl Control = "position"
	// RelativeControl gives a step from the measured angle. Their sum is the target, as for PositionControl.
	RelativeControl Control = "relative"
	// SpeedControl gives a speed in rad/s: torque = Kd·(target − dq).
	SpeedControl Control = "speed"
	// TorqueControl gives a torque in N·m: torque = target − Kd·dq.
	TorqueControl Control = "torque"
)

var allControls = []Control{PositionControl, RelativeControl, SpeedControl, TorqueControl}

// Angular reports whether the target is an angle.
func (c Control) Angular() bool { return c != SpeedControl && c != TorqueControl }

// Controls gives each joint's kind of control, in the order of Joints.
// A joint that the action does not drive holds a position.
func (s *Spec) Controls() []Control {
	controls := slices.Repeat([]Control{PositionControl}, len(s.Joints))
	for i, name := range s.ActionJoints() {
		if j := slices.Index(s.Joints, name); j >= 0 && i < len(s.Action.Control) {
			controls[j] = s.Action.Control[i]
		}
	}
	return controls
}

// validateControls also holds each joint's gains to what its kind of control needs.
func (s *Spec) validateControls() error {
	if given, want := len(s.Action.Control), len(s.ActionJoints()); given != 0 && given != want {
		return errorAt("action.control", "found %d kinds, expected %d", given, want)
	}
	for _, control := range s.Action.Control {
		if !slices.Contains(allControls, control) {
			return errorAt("action.control", "found %q, expected one of %q", control, allControls)
		}
	}
	for i, control := range s.Controls() {
		joint, kp, kd := s.Joints[i], s.Kp[i], s.Kd[i]
		switch {
		case control.Angular() && kp == 0:
			return errorAt("gains", "%s has kp 0 and kd %g; kp must be positive\n"+
				"  if its action is a speed, as a wheel's is, or a torque, say so in `action.control`", joint, kd)
		case !(kp >= 0 && kp <= maxGain && kd >= 0 && kd <= maxGain):
			return errorAt("gains", "%s has kp %g and kd %g; kp must be positive, kd not negative, and both at most %d",
				joint, kp, kd, maxGain)
		case !control.Angular() && kp != 0:
			return errorAt("gains", "%s has kp %g, but its action is a %s and names no angle; give it kp 0",
				joint, kp, control)
		case control == SpeedControl && kd == 0:
			return errorAt("gains", "%s has kd 0, so its speed action would do nothing: torque = kd × (target − speed)",
				joint)
		}
	}
	return nil
}
