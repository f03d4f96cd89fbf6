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
	// A driver that saturates reports a little under its limit.
	strainShare = 0.98
)

// limit turns the targets into the command.
func (c *Controller) limit(t *tick) (fault Fault) {
	st, cmd := &t.in.State, &c.command
	cmd.Drive = hal.Active
	for i := range c.joints {
		j := &c.joints[i]
		m := guard.Motion{Angle: st.Position[i], Speed: st.Velocity[i], Before: t.before[i]}
		e, byRange, byTorque := c.effort(i, m)
		c.setEffort(i, e)
		if byRange {
			t.out.Rules |= RuleRange
			t.out.RangeClamped |= 1 << i
		}
		if byTorque {
			t.out.Rules |= RuleTorque
			t.out.TorqueClamped |= 1 << i
		}
		straining := byTorque || st.Has&hal.HasTorque != 0 && !guard.Within(st.Torque[i], strainShare*j.MaxTorque)
		count := c.saturated[i].Tick
		if c.since(crossChecks) {
			count = c.saturated[i].Leak
		}
		if count(straining, c.span(t)) >= c.limits.TorqueLimitTime {
			fault = Fault{Code: FaultTorqueLimit, Subject: j.Name, Limit: guard.Seconds(c.limits.TorqueLimitTime)}
		}
	}
	return fault
}

func (c *Controller) setEffort(i int, e guard.Effort) {
	cmd := &c.command
	cmd.Position[i], cmd.Velocity[i], cmd.Kp[i], cmd.Kd[i], cmd.Torque[i] = e.Position, e.Speed, e.Kp, e.Kd, e.Torque
}

// effort is one joint's command, and the limits that acted on it.
func (c *Controller) effort(i int, m guard.Motion) (e guard.Effort, byRange, byTorque bool) {
	j, b := new(c.limited(i)), c.policies[c.active]
	if !c.controlOf(i).Angular() {
		return guard.Push(j, c.push(i), m, c.limits.MinEndStopDistance)
	}
	e.Kp, e.Kd = j.StandKp, j.StandKd
	if c.follows(i) || c.phase == phaseJog {
		e.Kp, e.Kd = b.kp[i], b.kd[i]
	}
	if !c.since(crossChecks) {
		e.Position, byRange, byTorque = guard.Target(j, c.target[i], e.Kp, e.Kd, m.Angle, m.Speed)
		return e, byRange, byTorque
	}
	lo, hi := j.Min, j.Max
	if c.follows(i) && b.spec.Action.TorqueBeyondRange {
		lo, hi = guard.Reach(j, m, c.limits.MinEndStopDistance)
	}
	target := guard.Clamp(c.target[i], lo, hi, j.Stand)
	e, byTorque = guard.Limit(j, target, e.Kp, e.Kd, m)
	return e, target != c.target[i], byTorque
}

// hold repeats the last command, which also keeps the device's watchdog quiet. With no state, no joint is known
// to be clear of its end stops, so no torque or speed is repeated.
func (c *Controller) hold() {
	c.brace()
	for i := range c.joints {
		c.command.Torque[i] = 0
		if c.phase.walking() && !c.follows(i) {
			e, _, _ := c.effort(i, guard.Motion{Angle: c.position[i], Speed: c.speed[i], Before: c.position[i]})
			c.setEffort(i, e)
		}
	}
}

// release makes a command that does not drive the motors.
func (c *Controller) release(drive hal.Drive) {
	c.command, c.velocity = hal.Command{Drive: drive}, [3]float32{}
	for i := range c.joints {
		c.target[i] = c.here(i)
		c.command.Position[i] = c.target[i]
		if drive == hal.Damp {
			c.command.Kd[i] = c.joints[i].DampKd
		}
	}
}

// idleDrive is that of the passive and the damping mode. A robot that went limp on
// its way down would fall freely, so damping outlasts a clear until it lies still.
func (c *Controller) idleDrive(sensorFault Fault) hal.Drive {
	damping := c.command.Drive == hal.Damp
	moved := !damping || sensorFault.isSet()
	for i := range c.joints {
		moved = moved || !guard.Within(c.position[i]-c.lay[i], stillTravel)
	}
	if moved {
		c.lay = c.position
	}
	still := c.still.Tick(!moved, c.period) >= stillTime
	if c.phase == phaseDamping || c.since(crossChecks) && damping && !still {
		return hal.Damp
	}
	return hal.Limp
}
