package control

import (
	"time"

	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/hal"
)

const (
	// A robot is still once no joint has moved by stillTravel for stillTime, which is 0.1 rad/s.
	// Angles tell that, where speeds are too noisy.
	stillTravel = 0.05 // rad
	stillTime   = 500 * time.Millisecond
	// A motor driver that saturates reports a little under its limit, so this share of the limit counts as all of it.
	saturationShare = 0.98
)

// limitCommand turns the targets into the command. It returns the fault of a joint that stays at its torque limit.
func (c *Controller) limitCommand(t *tick) (fault Fault) {
	st := &t.in.State
	c.command.Drive = hal.Active
	for i := range c.joints {
		j := &c.joints[i]
		motion := guard.Motion{Angle: st.Position[i], Speed: st.Velocity[i], Before: t.before[i]}
		effort, byRange, byTorque := c.effort(i, motion)
		c.setEffort(i, effort)
		if byRange {
			t.out.Rules |= RuleRange
			t.out.RangeClamped |= 1 << i
		}
		if byTorque {
			t.out.Rules |= RuleTorque
			t.out.TorqueClamped |= 1 << i
		}

		measuredAtLimit := st.Has&hal.HasTorque != 0 && !guard.Within(st.Torque[i], saturationShare*j.MaxTorque)
		if c.countSaturation(t, i, byTorque || measuredAtLimit) >= c.limits.TorqueLimitTime {
			fault = Fault{Code: FaultTorqueLimit, Subject: j.Name, Limit: guard.Seconds(c.limits.TorqueLimitTime)}
		}
	}
	return fault
}

// countSaturation returns how long a joint has been at its torque limit. In edition 0, any break starts that afresh.
func (c *Controller) countSaturation(t *tick, i int, saturated bool) time.Duration {
	if c.hasEdition(crossCheckEdition) {
		return c.saturated[i].Leak(saturated, c.sinceLastTick(t))
	}
	return c.saturated[i].Tick(saturated, c.sinceLastTick(t))
}

func (c *Controller) setEffort(i int, e guard.Effort) {
	c.command.Position[i] = e.Position
	c.command.Velocity[i] = e.Speed
	c.command.Kp[i] = e.Kp
	c.command.Kd[i] = e.Kd
	c.command.Torque[i] = e.Torque
}

// effort is one joint's command, and the limits that acted on it.
func (c *Controller) effort(i int, m guard.Motion) (e guard.Effort, byRange, byTorque bool) {
	j := new(c.limitedJoint(i))
	b := c.policies[c.active]
	if !c.controlOf(i).Angular() {
		return guard.Push(j, c.speedOrTorque(i), m, c.limits.MinEndStopDistance)
	}

	e.Kp, e.Kd = j.StandKp, j.StandKd
	if c.followsPolicy(i) || c.phase == phaseJog {
		e.Kp, e.Kd = b.kp[i], b.kd[i]
	}
	if !c.hasEdition(crossCheckEdition) {
		e.Position, byRange, byTorque = guard.Target(j, c.target[i], e.Kp, e.Kd, m.Angle, m.Speed)
		return e, byRange, byTorque
	}

	lo, hi := j.Min, j.Max
	if c.followsPolicy(i) && b.spec.Action.TorqueBeyondRange {
		lo, hi = guard.Reach(j, m, c.limits.MinEndStopDistance)
	}
	target := guard.Clamp(c.target[i], lo, hi, j.Stand)
	e, byTorque = guard.Limit(j, target, e.Kp, e.Kd, m)
	return e, target != c.target[i], byTorque
}

// holdCommand repeats the last command, which also keeps the device's watchdog quiet. With no state, no joint is
// known to be clear of its end stops, so no torque or speed is repeated.
func (c *Controller) holdCommand() {
	c.brace()
	for i := range c.joints {
		c.command.Torque[i] = 0
		if c.phase.walking() && !c.followsPolicy(i) {
			lastSeen := guard.Motion{Angle: c.position[i], Speed: c.speed[i], Before: c.position[i]}
			effort, _, _ := c.effort(i, lastSeen)
			c.setEffort(i, effort)
		}
	}
}

// release makes a command that does not drive the motors.
func (c *Controller) release(drive hal.Drive) {
	c.command = hal.Command{Drive: drive}
	c.velocity = [3]float32{}
	for i := range c.joints {
		c.target[i] = c.holdTarget(i)
		c.command.Position[i] = c.target[i]
		if drive == hal.Damp {
			c.command.Kd[i] = c.joints[i].DampKd
		}
	}
}

// idleDrive chooses between limp and damped motors in the passive and the damping mode. A robot that went limp on
// its way down would fall freely, so damping outlasts a clear until it lies still.
func (c *Controller) idleDrive(sensorFault Fault) hal.Drive {
	damping := c.command.Drive == hal.Damp
	moved := !damping || sensorFault.isSet()
	for i := range c.joints {
		moved = moved || !guard.Within(c.position[i]-c.stillPose[i], stillTravel)
	}
	if moved {
		c.stillPose = c.position
	}
	still := c.still.Tick(!moved, c.period) >= stillTime
	sinking := c.hasEdition(crossCheckEdition) && damping && !still
	if c.phase == phaseDamping || sinking {
		return hal.Damp
	}
	return hal.Limp
}
