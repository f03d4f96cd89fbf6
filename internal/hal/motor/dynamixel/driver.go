package dynamixel

import (
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

// briefDelay is the longest reply delay that is not worth a warning. It is the time of two bytes at the usual rate.
const briefDelay = 20 * time.Microsecond

// The runs of registers that the driver reads.
var identity, health, state = at(0, 64), at(64, 35), at(126, 21)

// NewDriver speaks to these servos. Arming sets their watchdogs and gains, none of which outlasts the power.
func NewDriver(motors []bus.Motor, gains servo.Gains) *servo.Driver {
	return servo.NewDriver(family{}, servo.Layout{
		Identity: identity, State: state, Health: health, Goal: regGoal,
		ReplyOverhead: prefixSize + minLength + 1, // a reply's first parameter is its status
		// A tripped watchdog refuses goals until it is set to zero.
		Release: []servo.Setting{{Register: regTorque}, {Register: regWatchdog}},
		Engage: append(gains.Settings(regP, regI, regD),
			servo.Setting{Register: regAcceleration}, servo.Setting{Register: regSpeed},
			servo.Setting{Register: regWatchdog, Value: watchdogCounts}, servo.Setting{Register: regTorque, Value: 1}),
		Lasting: &servo.Lasting{Register: regError, Alert: alertBit, Alarms: &alarms, Fatal: fatal},
	}, motors)
}

// fatal is the errors for which the servo cuts its torque, and the encoder's, after which no reading can be trusted.
func fatal(settings []byte) byte { return byte(identity.In(settings).Get(regShutdown)) | encoderError }

// family implements servo.Family.
type family struct{ framing }

func (f family) Reply(frame []byte) (id, status byte, data []byte, ok bool) {
	id, instruction, params := f.Open(frame)
	if instruction != statusInstruction || len(params) == 0 {
		return 0, 0, nil, false
	}
	return id, params[0], params[1:], true
}

func (family) Inspect(data []byte) (advice []string, err error) {
	t := identity.In(data)
	if model := t.Get(regModel); ModelName(model) == "" {
		advice = append(advice, fmt.Sprintf("its model number, %d, is not one that Trot knows; "+
			"check that it has the X series' control table, with Torque Enable at address 64", model))
	}
	if delay := replyDelay(t); delay > briefDelay {
		advice = append(advice, fmt.Sprintf("it waits %d µs before each reply; "+
			"set its Return Delay Time (address 9) to 0", delay.Microseconds()))
	}
	if mode := t.Get(regMode); mode < positionMode || mode > lastPositionMode {
		err = fmt.Errorf("the servo is in operating mode %d, expected position control; "+
			"set its Operating Mode (address 11) to 3", mode)
	}
	return advice, err
}

func (family) Limits(data []byte) (lo, hi uint32, where string) {
	t := identity.In(data)
	if t.Get(regMode) != positionMode {
		return 0, servo.TopCount, ""
	}
	return t.Get(regMinPosition), t.Get(regMaxPosition), "addresses 52 and 48"
}

func (family) Reading(_ []byte, status byte, data []byte) bus.Reading {
	t := state.In(data)
	r := bus.Reading{
		Position: servo.Angle(float32(int32(t.Get(regPosition)))),
		Velocity: float32(int32(t.Get(regVelocity))) * velocityUnit,
		Voltage:  float32(t.Get(regVoltage)) / 10, Temperature: float32(t.Get(regTemperature)),
	}
	// The alert bit is also set for errors that the servo carries on with.
	if status&^alertBit != 0 {
		r.Status = hal.MotorOther
	}
	return r
}

func (family) Health(settings, data []byte, driven bool) hal.MotorStatus {
	t := health.In(data)
	status := alarms.Status(byte(t.Get(regError)) & fatal(settings))
	if status == hal.MotorOK && driven && (t.Get(regTorque) != 1 || t.Get(regWatchdog) != watchdogCounts) {
		return hal.MotorOther
	}
	return status
}
