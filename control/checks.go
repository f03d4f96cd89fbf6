package control

import (
	"time"

	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
)

const (
	// Enabling torque on a chain of servos takes a few bus cycles.
	armingTime = 200 * time.Millisecond
	// A battery sags at every footfall, and a thermometer can glitch.
	healthTime = 200 * time.Millisecond
	// A lithium cell is full at 4.2 V, nearly spent at 80% of that, and harmed below 70%.
	batteryWarnShare, batteryLimitShare = 0.8, 0.7
)

// sense returns what is wrong with this tick's state. A good one updates the estimate.
func (c *Controller) sense(t *tick) Fault {
	st := &t.in.State
	if c.estimator != nil {
		t.out.Estimate = c.estimator.Velocity.Array()
	}
	switch {
	case t.in.Link == LinkDown:
		return Fault{Code: FaultLinkLost}
	case t.in.Link != LinkOK:
		return Fault{Code: FaultStateMissing}
	case st.Age > c.limits.MaxStateAge:
		return Fault{Code: FaultStateStale, Value: milliseconds(st.Age), Limit: milliseconds(c.limits.MaxStateAge)}
	}
	if what, value := c.sensors.Implausible(st); what != "" {
		return Fault{Code: FaultStateImplausible, Subject: what, Value: value}
	}
	if what := c.sensors.Frozen(st, c.phase.walking(), c.period, c.limits.MaxStateAge); what != "" {
		return Fault{Code: FaultStateFrozen, Subject: what}
	}
	if lacks := c.policies[c.active].needs &^ st.Has; lacks != 0 {
		return Fault{Code: FaultSignalMissing, Subject: signalName(lacks)}
	}

	norm := vec.Norm(st.Quaternion)
	for i, v := range st.Quaternion {
		t.quaternion[i] = v / norm
	}
	t.down = vec.Down(t.quaternion)
	copy(c.position[:len(c.joints)], st.Position[:])
	c.estimate(t)
	return Fault{}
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

func (c *Controller) estimate(t *tick) {
	st := &t.in.State
	if c.estimator != nil {
		torque := &st.Torque
		var predicted [hal.MaxJoints]float32
		if st.Has&hal.HasTorque == 0 {
			for i := range c.joints {
				predicted[i] = float32(c.command.Kp[i]*(c.command.Position[i]-st.Position[i])) - float32(c.command.Kd[i]*st.Velocity[i])
			}
			torque = &predicted
		}
		c.estimator.Update(st, torque, t.down, max(c.time-c.sensed, c.period))
		t.out.Estimate = c.estimator.Velocity.Array()
	}
	c.sensed = c.time
	if c.signals&st.Has&hal.HasLinearVelocity != 0 {
		t.out.Estimate = st.LinearVelocity
	}
}

// checkLink holds the rules that need no good state.
func (c *Controller) checkLink(t *tick) Fault {
	in, st := t.in, &t.in.State
	if in.Link == LinkDown {
		return Fault{Code: FaultLinkLost}
	}
	if in.Link == LinkOK {
		if fault := c.deviceFault(st); fault.isSet() {
			return fault
		}
		c.armed = c.armed || st.Armed
		if waited := c.unarmed.Tick(!st.Armed, c.span(t)); !st.Armed && (c.armed || waited > armingTime) {
			return disarmedBy(st.Faults)
		}
	}
	slow := in.Delay > c.limits.MaxDelay
	if slow || t.missed > 0 {
		t.out.Rules |= RuleLate
	}
	c.late.Add(true, t.missed)
	if c.late.Add(slow, 1); c.late.Mostly() {
		return Fault{Code: FaultLate, Limit: milliseconds(c.limits.MaxDelay)}
	}
	return Fault{}
}

func disarmedBy(faults hal.Faults) Fault {
	switch {
	case faults&hal.FaultCommand != 0:
		return Fault{Code: FaultCommandRefused}
	case faults&hal.FaultWatchdog != 0:
		return Fault{Code: FaultWatchdog}
	}
	return Fault{Code: FaultDisarmed}
}

// checkBody holds the rules on a good state.
func (c *Controller) checkBody(t *tick) Fault {
	if fault := checkTilt(t.down, c.limits.MaxTilt); fault.isSet() {
		return fault
	}
	st, l := &t.in.State, &c.limits
	limit := c.checkHealth(st, l.TemperatureLimit, l.BatteryLimit, batteryLimitShare)
	if c.health[1].Tick(limit.isSet(), c.span(t)) >= healthTime {
		return limit
	}
	warning := c.checkHealth(st, l.TemperatureWarn, l.BatteryWarn, batteryWarnShare)
	if c.health[0].Tick(warning.isSet(), c.span(t)) >= healthTime && c.goal != phaseLower {
		t.out.Rules |= RuleSitDown
		t.out.Warning = warning
		c.sit()
	}
	return Fault{}
}

func checkTilt(down vec.V, limit float32) Fault {
	sideways := vec.V{X: down.X, Y: down.Y}
	if tilt := fmath.Atan2(fmath.Sqrt(sideways.Dot(sideways)), -down.Z); !(tilt <= limit) {
		return Fault{Code: FaultTilt, Value: tilt, Limit: limit}
	}
	return Fault{}
}

// checkHealth compares with one level. A voltage of 0 stands for a share of that at the first arming.
func (c *Controller) checkHealth(st *hal.State, temperature, voltage, share float32) Fault {
	for i := range c.joints {
		if st.Has&hal.HasTemperature != 0 && st.Temperature[i] >= temperature {
			return Fault{Code: FaultHotMotor, Subject: c.joints[i].Name, Value: st.Temperature[i], Limit: temperature}
		}
	}
	if voltage == 0 {
		voltage = c.fullVoltage * share
	}
	if st.Has&hal.HasVoltage != 0 && st.Voltage < voltage {
		return Fault{Code: FaultLowBattery, Value: st.Voltage, Limit: voltage}
	}
	return Fault{}
}

// checkArming returns why the robot may not stand up.
func (c *Controller) checkArming(t *tick, trouble Fault) Fault {
	st, l := &t.in.State, &c.limits
	if fault := c.deviceFault(st); t.in.Link == LinkOK && fault.isSet() {
		return fault
	}
	if trouble.isSet() {
		return trouble
	}
	for i := range c.joints {
		j, q := &c.joints[i], st.Position[i]
		if nearest := guard.Clamp(q, j.Min, j.Max, 0); !guard.Within(q-nearest, l.ArmMargin) {
			return Fault{Code: FaultOutOfRange, Subject: j.Name, Value: q, Limit: nearest}
		}
	}
	if fault := checkTilt(t.down, min(l.ArmTilt, l.MaxTilt)); fault.isSet() {
		return fault
	}
	return c.checkHealth(st, l.TemperatureWarn, l.BatteryWarn, batteryWarnShare)
}
