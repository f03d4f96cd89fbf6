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

// checkLink holds the rules that need no good state.
func (c *Controller) checkLink(t *tick) Fault {
	in, st := t.in, &t.in.State
	if in.Link == LinkDown {
		return c.linkLost(in)
	}
	if in.Link == LinkOK {
		if fault := c.deviceFault(st); fault.isSet() {
			return fault
		}
		c.armed = c.armed || st.Armed
		span := c.span(t)
		// Ticks that were missed before the device was asked to arm are no delay of its own.
		if c.since(crossChecks) && c.command.Drive != hal.Active {
			span = c.period
		}
		if waited := c.unarmed.Tick(!st.Armed, span); !st.Armed && (c.armed || waited > armingTime) {
			return disarmedBy(st.Faults)
		}
	}
	if c.since(crossChecks) {
		if in.WriteFailed {
			t.out.Rules |= RuleFailedWrite
		}
		if c.persists(t, in.WriteFailed, &c.badWrite, &c.badWrites) {
			return Fault{Code: FaultCommandFailed, Detail: in.LinkError}
		}
	}
	slow := in.Delay > c.limits.MaxDelay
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

// persists counts a tick, and reports whether it is a bad one that can no longer be ridden out:
// bad ones have lasted too long, or come too often.
func (c *Controller) persists(t *tick, bad bool, streak *guard.Streak, window *guard.Window) bool {
	window.Add(false, t.missed)
	window.Add(bad, 1)
	often := bad && c.since(crossChecks) && window.Share() > c.limits.MaxBadShare
	return streak.Tick(bad, c.period) > c.limits.HoldTime || often
}

func (c *Controller) linkLost(in *Input) Fault {
	if in.DeviceReset {
		return Fault{Code: FaultDisarmed, Subject: deviceReset, Value: c.voltage}
	}
	return Fault{Code: FaultLinkLost, Detail: in.LinkError}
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
	if c.health[0].Tick(warning.isSet(), c.span(t)) >= healthTime {
		c.sitFor(t, warning)
	}
	if c.since(crossChecks) {
		return c.checkMotion(t)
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
func (c *Controller) checkArming(t *tick, sensorFault Fault) Fault {
	st, l := &t.in.State, &c.limits
	if fault := c.deviceFault(st); t.in.Link == LinkOK && fault.isSet() {
		return fault
	}
	if sensorFault.isSet() {
		return sensorFault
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
