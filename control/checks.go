package control

import (
	"time"

	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
)

const (
	// A device has this long to arm, since enabling torque on a chain of servos takes a few bus cycles.
	armingTime = 200 * time.Millisecond
	// A hot motor or a low battery must last this long: a battery sags at every footfall, and a thermometer can glitch.
	healthTime = 200 * time.Millisecond
	// A lithium cell is full at 4.2 V, nearly spent at 80% of that, and harmed below 70%.
	batteryWarnShare, batteryLimitShare = 0.8, 0.7
)

// checkLink holds the rules that need no good state.
func (c *Controller) checkLink(t *tick) Fault {
	in := t.in
	if in.Link == LinkDown {
		return c.linkLost(in)
	}
	if in.Link == LinkOK {
		if fault := c.deviceFault(&in.State); fault.isSet() {
			return fault
		}
		if fault := c.checkArmed(t); fault.isSet() {
			return fault
		}
	}
	if c.hasEdition(crossCheckEdition) {
		if in.WriteFailed {
			t.out.Rules |= RuleFailedWrite
		}
		if c.cannotRideOut(t, in.WriteFailed, &c.badWrites) {
			return Fault{Code: FaultCommandFailed, Detail: in.LinkError}
		}
	}
	return c.checkLateness(t)
}

// checkArmed finds a device that has disarmed itself, or that takes too long to arm.
func (c *Controller) checkArmed(t *tick) Fault {
	st := &t.in.State
	c.armed = c.armed || st.Armed

	elapsed := c.sinceLastTick(t)
	// Ticks that were missed before the device was asked to arm are no delay of its own.
	if c.hasEdition(crossCheckEdition) && c.command.Drive != hal.Active {
		elapsed = c.period
	}
	waited := c.unarmed.Tick(!st.Armed, elapsed)
	if !st.Armed && (c.armed || waited > armingTime) {
		return disarmedBy(st.Faults)
	}
	return Fault{}
}

// checkLateness counts missed and slow ticks, and returns a fault once most of the recent ones are.
func (c *Controller) checkLateness(t *tick) Fault {
	slow := t.in.Delay > c.limits.MaxDelay
	if slow || t.missed > 0 {
		t.out.Rules |= RuleLate
	}
	c.late.Add(true, t.missed)
	c.late.Add(slow, 1)
	if c.late.Mostly() {
		return Fault{Code: FaultLate, Limit: milliseconds(c.limits.MaxDelay)}
	}
	return Fault{}
}

// cannotRideOut counts a tick, and reports whether it is a bad one that must become a fault,
// because bad ones have lasted too long or come too often.
func (c *Controller) cannotRideOut(t *tick, bad bool, ticks *badTicks) bool {
	ticks.recent.Add(false, t.missed)
	ticks.recent.Add(bad, 1)
	tooOften := bad && c.hasEdition(crossCheckEdition) && ticks.recent.Share() > c.limits.MaxBadShare
	tooLong := ticks.streak.Tick(bad, c.period) > c.limits.HoldTime
	return tooLong || tooOften
}

func (c *Controller) linkLost(in *Input) Fault {
	if in.DeviceReset {
		return Fault{Code: FaultDisarmed, Subject: deviceReset, Value: c.voltage}
	}
	return Fault{Code: FaultLinkLost, Detail: in.LinkError}
}

// disarmedBy is the fault of a device that is not armed, by the reason that it gives.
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
	st, limits := &t.in.State, &c.limits
	if fault := checkTilt(t.down, limits.MaxTilt); fault.isSet() {
		return fault
	}

	fault := c.checkHealth(st, limits.TemperatureLimit, limits.BatteryLimit, batteryLimitShare)
	if c.pastLimit.Tick(fault.isSet(), c.sinceLastTick(t)) >= healthTime {
		return fault
	}
	warning := c.checkHealth(st, limits.TemperatureWarn, limits.BatteryWarn, batteryWarnShare)
	if c.pastWarning.Tick(warning.isSet(), c.sinceLastTick(t)) >= healthTime {
		c.sitFor(t, warning)
	}

	if c.hasEdition(crossCheckEdition) {
		return c.checkMotion(t)
	}
	return Fault{}
}

func checkTilt(down vec.V, limit float32) Fault {
	sideways := vec.V{X: down.X, Y: down.Y}
	tilt := fmath.Atan2(sideways.Length(), -down.Z)
	if !(tilt <= limit) {
		return Fault{Code: FaultTilt, Value: tilt, Limit: limit}
	}
	return Fault{}
}

// checkHealth finds a motor that has reached temperature, or a battery that is under voltage.
// A voltage of 0 stands for the given share of the one at the first arming.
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
func (c *Controller) checkArming(t *tick, sensorFault Fault) Fault {
	st, limits := &t.in.State, &c.limits
	if fault := c.deviceFault(st); t.in.Link == LinkOK && fault.isSet() {
		return fault
	}
	if sensorFault.isSet() {
		return sensorFault
	}
	for i := range c.joints {
		j, angle := &c.joints[i], st.Position[i]
		nearest := guard.Clamp(angle, j.Min, j.Max, 0)
		if !guard.Within(angle-nearest, limits.ArmMargin) {
			return Fault{Code: FaultOutOfRange, Subject: j.Name, Value: angle, Limit: nearest}
		}
	}
	if fault := checkTilt(t.down, min(limits.ArmTilt, limits.MaxTilt)); fault.isSet() {
		return fault
	}
	return c.checkHealth(st, limits.TemperatureWarn, limits.BatteryWarn, batteryWarnShare)
}

// deviceFault is what the device itself reports as wrong right now.
func (c *Controller) deviceFault(st *hal.State) Fault {
	if st.Faults&hal.FaultEmergencyStop != 0 {
		return Fault{Code: FaultEmergencyStop}
	}
	for i := range c.joints {
		if st.Motor[i] != hal.MotorOK {
			return Fault{Code: FaultMotor, Subject: c.joints[i].Name, Detail: st.Motor[i].String()}
		}
	}
	switch {
	case st.Faults&hal.FaultMotor != 0:
		return Fault{Code: FaultMotor, Subject: "a motor", Detail: hal.MotorOther.String()}
	case st.Faults&hal.FaultIMU != 0:
		return Fault{Code: FaultIMU}
	}
	return Fault{}
}
