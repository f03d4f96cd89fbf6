package dynamixel

import (
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

// Facts of the servos.
const (
	Baud    = 1_000_000
	MaxID   = 252
	MaxGain = 16383
)

const (
	watchdogUnit    = 20 * time.Millisecond
	watchdogCounts  = uint32(hal.WatchdogTimeout / watchdogUnit)
	watchdogTripped = 0xFF
	velocityUnit    = 0.0239691 // rad/s
	positionMode    = 3
)

func at(address, size int) servo.Register { return servo.Register{Address: address, Size: size} }

var (
	regModel, regID, regReplyDelay, regMode = at(0, 2), at(7, 1), at(9, 1), at(11, 1)
	regTorque, regError, regWatchdog        = at(64, 1), at(70, 1), at(98, 1)
	regD, regI, regP                        = at(80, 2), at(82, 2), at(84, 2)
	regAcceleration, regSpeed, regGoal      = at(108, 4), at(112, 4), at(116, 4)
	regVelocity, regPosition                = at(128, 4), at(132, 4)
	regVoltage, regTemperature              = at(144, 2), at(146, 1)

	identity, health, state = at(0, 12), at(64, 35), at(126, 21)

	alarms = servo.Alarms{0: hal.MotorVoltage, 2: hal.MotorTooHot, 3: hal.MotorEncoder, 4: hal.MotorOvercurrent, 5: hal.MotorOverload}
)

// NewDriver speaks to these servos. Arming sets their watchdogs and gains, none of which outlasts the power.
func NewDriver(motors []bus.Motor, gains servo.Gains) *servo.Driver {
	return servo.NewDriver(family{}, servo.Layout{
		Identity: identity, State: state, Health: health, Goal: regGoal, ReplyOverhead: prefixSize + 4,
		// A tripped watchdog refuses goals until it is set to zero.
		Release: []servo.Setting{{Register: regTorque}, {Register: regWatchdog}},
		Engage: append(gains.Settings(regP, regI, regD), servo.Setting{Register: regAcceleration}, servo.Setting{Register: regSpeed},
			servo.Setting{Register: regWatchdog, Value: watchdogCounts}, servo.Setting{Register: regTorque, Value: 1}),
	}, motors)
}

// family implements servo.Family.
type family struct{ framing }

func (f family) Reply(frame []byte) (id, status byte, data []byte, ok bool) {
	id, instruction, params := f.Open(frame)
	if instruction != statusInstruction || len(params) == 0 {
		return 0, 0, nil, false
	}
	return id, params[0], params[1:], true
}

func (family) Inspect(data []byte) (advice string, err error) {
	t := identity.In(data)
	if delay := 2 * t.Get(regReplyDelay); delay > 20 {
		advice = fmt.Sprintf("it waits %d µs before each reply; set its Return Delay Time (address 9) to 0", delay)
	}
	// Multi-turn and current-limited position modes take the same goals.
	if mode := t.Get(regMode); mode < positionMode || mode > 5 {
		err = fmt.Errorf("the servo is in operating mode %d, expected position control; set its Operating Mode (address 11) to 3", mode)
	}
	return advice, err
}

func (family) Reading(_ []byte, status byte, data []byte) bus.Reading {
	t := state.In(data)
	r := bus.Reading{
		Position: (float32(int32(t.Get(regPosition))) - servo.Centre) * servo.Count, Velocity: float32(int32(t.Get(regVelocity))) * velocityUnit,
		Voltage: float32(t.Get(regVoltage)) / 10, Temperature: float32(t.Get(regTemperature)),
	}
	if status != 0 {
		r.Status = hal.MotorOther // until Health says which
	}
	return r
}

func (family) Health(data []byte, driven bool) hal.MotorStatus {
	t := health.In(data)
	status := alarms.Status(byte(t.Get(regError)))
	if status == hal.MotorOK && driven && (t.Get(regTorque) != 1 || t.Get(regWatchdog) != watchdogCounts) {
		return hal.MotorOther
	}
	return status
}
