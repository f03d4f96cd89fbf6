package control

import (
	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

// This file holds what differs for a joint whose action is a speed or a torque. An angle is safe to hold, since the
// joint comes to rest there. A speed or a torque is not, so such a joint stands whenever it has no fresh action.

// standingControl is how a joint is driven when no policy drives it: a wheel is braked, and any other holds an angle.
func standingControl(j *hal.Joint) policy.Control {
	if j.Unbounded {
		return policy.SpeedControl
	}
	return policy.PositionControl
}

// followsPolicy reports whether a joint's target and gains are the policy's.
func (c *Controller) followsPolicy(i int) bool {
	return c.phase.walking() && (!c.braced || c.policies[c.active].control[i].Angular())
}

// controlOf says what a joint's target is at present.
func (c *Controller) controlOf(i int) policy.Control {
	if c.followsPolicy(i) {
		return c.policies[c.active].control[i]
	}
	return standingControl(&c.joints[i])
}

// brace makes the joints that follow a speed or a torque stand where they are, until the next good action.
func (c *Controller) brace() {
	for i := range c.joints {
		if !c.controlOf(i).Angular() {
			c.target[i] = c.holdTarget(i)
		}
	}
	c.braced = true
}

// holdTarget is the target that keeps a standing joint where it is: its angle, or a speed of 0 for a wheel.
func (c *Controller) holdTarget(i int) float32 {
	j := &c.joints[i]
	if j.Unbounded {
		return 0
	}
	return guard.Clamp(c.position[i], j.Min, j.Max, j.Rest)
}

// speedOrTorque is the command, before its limits, of a joint whose target is a speed or a torque.
func (c *Controller) speedOrTorque(i int) guard.Effort {
	j, b := &c.joints[i], c.policies[c.active]
	if !c.followsPolicy(i) {
		return guard.Effort{Kd: j.StandKd}
	}

	e := guard.Effort{Position: c.holdTarget(i), Kd: vec.Lerp(j.StandKd, b.kd[i], c.fadedIn())}
	if b.control[i] == policy.SpeedControl {
		e.Speed = c.target[i]
	} else {
		e.Torque = c.target[i]
	}
	// A faded action bears only part of the weight, so the stand's spring fades out as it fades in.
	if c.fade < fadeTime && !j.Unbounded {
		e.Position = guard.Clamp(b.pose[i], j.Min, j.Max, j.Stand)
		e.Kp = (1 - c.fadedIn()) * j.StandKp
	}
	return e
}

// markTargets tells the output which targets are not angles.
func (c *Controller) markTargets(out *Output) {
	for i := range c.joints {
		switch c.controlOf(i) {
		case policy.SpeedControl:
			out.SpeedTargets |= 1 << i
		case policy.TorqueControl:
			out.TorqueTargets |= 1 << i
		}
	}
}
