package control

import (
	"cmp"
	"time"

	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

// A robot that is not driven, and has not been seen for this long, may have been carried anywhere.
const unseenTime = 250 * time.Millisecond

// sense returns what is wrong with this tick's state. A good one updates the estimate.
func (c *Controller) sense(t *tick) Fault {
	st := &t.in.State
	if c.estimator != nil {
		t.out.Estimate = c.estimator.Velocity.Array()
	}
	if fault := c.checkReadings(t); fault.isSet() {
		return fault
	}

	norm := vec.Norm(st.Quaternion)
	for i, v := range st.Quaternion {
		t.quaternion[i] = v / norm
	}
	t.down = vec.Down(t.quaternion)
	if fault := c.crossCheck(t); fault.isSet() {
		return fault
	}
	if lacks := c.policies[c.active].needs &^ st.Has; lacks != 0 {
		return Fault{Code: FaultSignalMissing, Subject: signalName(lacks)}
	}

	// The state is good.
	t.before = c.position
	copy(c.position[:len(c.joints)], st.Position[:])
	copy(c.speed[:len(c.joints)], st.Velocity[:])
	if st.Has&hal.HasVoltage != 0 {
		c.voltage = st.Voltage
	}
	c.estimate(t)
	return Fault{}
}

// checkReadings holds the rules on each reading by itself.
func (c *Controller) checkReadings(t *tick) Fault {
	st := &t.in.State
	switch {
	case t.in.Link == LinkDown:
		return c.linkLost(t.in)
	case t.in.Link != LinkOK:
		return Fault{Code: FaultStateMissing, Detail: t.in.LinkError}
	case st.Age > c.limits.MaxStateAge:
		return Fault{Code: FaultStateStale, Value: milliseconds(st.Age), Limit: milliseconds(c.limits.MaxStateAge)}
	}
	if what, value := c.sensors.Implausible(st); what != "" {
		return Fault{Code: FaultStateImplausible, Subject: what, Value: value}
	}
	// A voltage of 0 cannot be true, since whatever measured it has power.
	if c.hasEdition(crossCheckEdition) && st.Has&hal.HasVoltage != 0 && st.Voltage <= 0 {
		return Fault{Code: FaultStateImplausible, Subject: "the voltage", Value: st.Voltage}
	}
	return Fault{}
}

// crossCheck holds the rules by which no single signal is believed.
func (c *Controller) crossCheck(t *tick) Fault {
	st := &t.in.State
	walking := c.phase.walking()
	// A reading may repeat for as long as a state may be old.
	maxRepeat := c.limits.MaxStateAge

	frozenIMU := c.sensors.FrozenIMU(st, walking, c.period, maxRepeat)
	if !c.hasEdition(crossCheckEdition) {
		frozenAngle := c.sensors.FrozenAngle(st, c.period, maxRepeat)
		return frozenFault(cmp.Or(frozenIMU, frozenAngle))
	}

	// These follow every state, whether or not it is trusted.
	imu := guard.ReadIMU(st, t.down, c.signals)
	frozenAngle, slipping := c.encoders.Follow(st, walking, c.period, maxRepeat)
	frozenSignal := c.repeats.Frozen(imu, walking, c.period)
	frozen := cmp.Or(frozenIMU, frozenAngle, frozenSignal)

	// These compare the state with the last one that was trusted.
	gap := max(c.time-c.trustedTime, c.period)
	maxJumps := guard.Jumps{Angle: c.limits.MaxAngleJump, Speed: c.limits.MaxSpeedJump}
	jump := c.encoders.Jump(st, &c.command, gap, c.period, maxJumps)
	attitude, disagreement := c.attitude.Next(imu, gap, c.period, c.limits.MaxAttitudeError)
	mayHaveBeenCarried := !c.phase.driven() && gap > unseenTime
	if !c.hasTrusted || mayHaveBeenCarried {
		attitude = guard.StartAttitude(imu)
		jump, disagreement = guard.Doubt{}, guard.Doubt{}
	}
	fault := cmp.Or(doubtFault(jump), frozenFault(frozen), doubtFault(slipping), doubtFault(disagreement))

	// While the motors are driven, a jump never becomes what the next state is judged by.
	if !fault.isSet() || !c.phase.driven() {
		c.encoders.Trust(st)
		c.attitude = attitude
		c.trustedTime = c.time
		c.hasTrusted = true
	}
	return fault
}

func frozenFault(what string) Fault {
	if what == "" {
		return Fault{}
	}
	return Fault{Code: FaultStateFrozen, Subject: what}
}

func doubtFault(d guard.Doubt) Fault {
	if d.What == "" {
		return Fault{}
	}
	return Fault{Code: FaultStateImplausible, Subject: d.What, Value: d.Value, Detail: d.Why}
}

// signalName is Signals.String for one that a policy can need, without the allocation.
func signalName(s hal.Signals) string {
	switch {
	case s&hal.HasAcceleration != 0:
		return "acceleration"
	case s&hal.HasLinearVelocity != 0:
		return "linear_velocity"
	}
	return "foot_force"
}
