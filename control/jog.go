package control

import (
	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/hal"
)

// In a jog, each joint may be anywhere between c.from and its target. c.from follows the joint toward the target, and
// never back, so a joint that lags or is blocked stays within that span, and one that moves unasked leaves it.

// jogLead is how far a target may lead its joint, in units of MaxJogError. It is well over 1, so that a joint
// which mirrors its target is caught.
const jogLead = 3

// startJog arms the robot where it is.
func (c *Controller) startJog(t *tick, sensorFault Fault) {
	c.arm(t, sensorFault)
	if c.phase == phasePassive {
		return
	}
	c.phase, c.from = phaseJog, c.position
	for i := range c.joints {
		c.target[i] = c.here(i)
	}
}

// jog moves the chosen joint's target, and returns the fault of a joint that has moved unasked. Wheels stay braked.
func (c *Controller) jog(t *tick) Fault {
	l := &c.limits
	for i := range c.joints {
		j, from, target := &c.joints[i], c.from[i], c.target[i]
		if j.Unbounded {
			continue
		}
		c.from[i] = guard.Clamp(c.position[i], min(from, target), max(from, target), from)
		chosen := i == t.in.JogJoint
		if astray := c.position[i] - c.from[i]; !guard.Within(astray, l.MaxJogError) {
			fault := Fault{Code: FaultWrongJoint, Subject: j.Name, Value: astray, Limit: l.MaxJogError}
			if chosen {
				fault.Code = FaultWrongWay
			}
			return fault
		}
		if chosen && c.armed {
			speed := guard.Clamp(t.in.Velocity[0], -1, 1, 0) * l.JogSpeed
			target += float32(speed * guard.Seconds(c.period))
			target = guard.Slew(c.from[i], target, float32(jogLead*l.MaxJogError))
			c.target[i] = guard.Clamp(target, j.Min, j.Max, j.Rest)
		}
	}
	return Fault{}
}

// limited is a joint with the torque limit that holds now.
func (c *Controller) limited(i int) hal.Joint {
	j := c.joints[i]
	if c.phase == phaseJog {
		j.MaxTorque = float32(j.MaxTorque * c.limits.JogTorqueShare)
	}
	return j
}
