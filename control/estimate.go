package control

import (
	"time"

	"github.com/trotrt/trot/hal"
)

// The estimate must be in doubt for this long. A stumble or a hard push raises the doubt for less.
const velocityDoubtTime = time.Second

// estimate finds the base's velocity from a good state.
func (c *Controller) estimate(t *tick) {
	st := &t.in.State
	if c.estimator != nil {
		torque := &st.Torque
		var predicted [hal.MaxJoints]float32
		if st.Has&hal.HasTorque == 0 {
			for i := range c.joints {
				predicted[i] = c.commandedTorque(i, st)
			}
			torque = &predicted
		}
		elapsed := max(c.time-c.goodStateTime, c.period)
		if c.hasEdition(crossCheckEdition) {
			c.estimator.Update(st, torque, t.down, elapsed)
		} else {
			c.estimator.Blend(st, torque, t.down, elapsed)
		}
		t.out.Estimate = c.estimator.Velocity.Array()
	}
	c.goodStateTime = c.time
	// A measured velocity goes before the estimate.
	if c.signals&st.Has&hal.HasLinearVelocity != 0 {
		t.out.Estimate = st.LinearVelocity
	}
}

// commandedTorque is what the last command makes of a joint's state. It stands in for a torque that is not measured.
func (c *Controller) commandedTorque(i int, st *hal.State) float32 {
	cmd := &c.command
	spring := float32(cmd.Kp[i] * (cmd.Position[i] - st.Position[i]))
	damper := float32(cmd.Kd[i] * (st.Velocity[i] - cmd.Velocity[i]))
	return spring - damper + cmd.Torque[i]
}

// checkEstimate sits the robot down if its policy walks on an estimate that has long been in doubt.
func (c *Controller) checkEstimate(t *tick) {
	if !c.phase.walking() || !c.policies[c.active].observesEstimate {
		c.velocityDoubt = 0
		return
	}
	doubt, limit := c.estimator.Doubt, c.limits.MaxVelocityDoubt
	if c.velocityDoubt.Leak(doubt > limit, c.sinceLastTick(t)) >= velocityDoubtTime {
		c.sitFor(t, Fault{Code: FaultVelocityUnsure, Value: doubt, Limit: limit})
	}
}
