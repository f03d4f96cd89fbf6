package control

import (
	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/hal"
)

// In a jog, each joint may be anywhere between c.from and its target. c.from follows the joint toward the target, and
// never back. So a joint that lags or is blocked stays within that span, and one that moves unasked leaves it.

// jogLead is how far a target may lead its joint, in units of MaxJogError. It is well over 1, so that a joint
// which mirrors its target is caught.
const jogLead = 3

// startJog arms the robot where it is.
func (c *Controller) startJog(t *tick, sensorFault Fault) {
	c.arm(t, sensorFault)
	if c.phase == phasePassive { // arming was refused
		return
	}
	c.phase = phaseJog
	c.from = c.position
	for i := range c.joints {
		c.target[i] = c.holdTarget(i)
	}
}

// jog moves the chosen joint's target, and returns the fault of a joint that has moved unasked. Wheels stay braked.
func (c *Controller) jog(t *tick) Fault {
	limits := &c.limits
	for i := range c.joints {
		j := &c.joints[i]
		if j.Unbounded {
			continue
		}
		from, target := c.from[i], c.target[i]
		chosen := i == t.in.JogJoint

		c.from[i] = guard.Clamp(c.position[i], min(from, target), max(from, target), from)
		unasked := c.position[i] - c.from[i]
		if !guard.Within(unasked, limits.MaxJogError) {
			fault := Fault{Code: FaultWrongJoint, Subject: j.Name, Value: unasked, Limit: limits.MaxJogError}
			if chosen {
				fault.Code = FaultWrongWay
			}
			return fault
		}

		if chosen && c.armed {
			speed := guard.Clamp(t.in.Velocity[0], -1, 1, 0) * limits.JogSpeed
			target += float32(speed * guard.Seconds(c.period))
			target = guard.Slew(c.from[i], target, float32(jogLead*limits.MaxJogError))
			c.target[i] = guard.Clamp(target, j.Min, j.Max, j.Rest)
		}
	}
	return Fault{}
}

// limitedJoint is a joint with the torque limit that holds now.
func (c *Controller) limitedJoint(i int) hal.Joint {
	j := c.joints[i]
	if c.phase == phaseJog {
		j.MaxTorque = float32(j.MaxTorque * c.limits.JogTorqueShare)
	}
	return j
}
