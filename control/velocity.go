package control

import (
	"time"

	"github.com/trotrt/trot/hal"
)

// A stumble or a hard push raises the estimator's doubt for less than this.
const unsureTime = time.Second

// estimate finds the base's velocity from a good state.
func (c *Controller) estimate(t *tick) {
	st := &t.in.State
	if c.estimator != nil {
		torque := &st.Torque
		var predicted [hal.MaxJoints]float32
		if st.Has&hal.HasTorque == 0 {
			for i := range c.joints {
				spring := float32(c.command.Kp[i] * (c.command.Position[i] - st.Position[i]))
				predicted[i] = spring - float32(c.command.Kd[i]*(st.Velocity[i]-c.command.Velocity[i]))
				predicted[i] += c.command.Torque[i]
			}
			torque = &predicted
		}
		elapsed := max(c.time-c.sensed, c.period)
		if c.since(crossChecks) {
			c.estimator.Update(st, torque, t.down, elapsed)
		} else {
			c.estimator.Blend(st, torque, t.down, elapsed)
		}
		t.out.Estimate = c.estimator.Velocity.Array()
	}
	c.sensed = c.time
	if c.signals&st.Has&hal.HasLinearVelocity != 0 {
		t.out.Estimate = st.LinearVelocity
	}
}

// checkEstimate sits the robot down if its policy walks on an estimate that has long been in doubt.
func (c *Controller) checkEstimate(t *tick) {
	if !c.phase.walking() || !c.policies[c.active].observesEstimate {
		c.unsure = 0
		return
	}
	doubt, limit := c.estimator.Doubt, c.limits.MaxVelocityDoubt
	if c.unsure.Leak(doubt > limit, c.span(t)) >= unsureTime {
		c.sitFor(t, Fault{Code: FaultVelocityUnsure, Value: doubt, Limit: limit})
	}
}
