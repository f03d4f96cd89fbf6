package feetech

import (
	"fmt"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

// Facts of the servos.
const (
	Baud    = 1_000_000
	MaxID   = 253
	MaxGain = 254
)

const (
	// fineSpeed, in the options, makes the unit of speed one count a second, and not 50.
	fineSpeed = 1 << 2
	// topSpeed is beyond any servo's in either unit. Zero would mean "stop" under one of the options.
	topSpeed = 0x7FFF
)

func at(address, size int) servo.Register { return servo.Register{Address: address, Size: size} }

var (
	regID, regOptions, regMode          = at(5, 1), at(18, 1), at(33, 1)
	regP, regD, regI                    = at(21, 1), at(22, 1), at(23, 1)
	regTorque, regAcceleration, regGoal = at(40, 1), at(41, 1), at(42, 2)
	regSpeedLimit, regLock              = at(46, 2), at(55, 1)
	regPosition, regSpeed               = at(56, 2), at(58, 2)
	regVoltage, regTemperature          = at(62, 1), at(63, 1)
	regStatus                           = at(65, 1)

	identity, state = at(18, 16), at(56, 8)

	alarms = servo.Alarms{0: hal.MotorVoltage, 1: hal.MotorEncoder, 2: hal.MotorTooHot, 3: hal.MotorOvercurrent, 5: hal.MotorOverload}
)

// NewDriver speaks to these servos. Arming sets their gains, with the lock on so that they do not outlast the power.
func NewDriver(motors []bus.Motor, gains servo.Gains) *servo.Driver {
	engage := append([]servo.Setting{{Register: regLock, Value: 1}}, gains.Settings(regP, regI, regD)...)
	return servo.NewDriver(family{}, servo.Layout{
		Identity: identity, State: state, Health: regTorque, Goal: regGoal, ReplyOverhead: prefixSize + 2,
		Release: []servo.Setting{{Register: regTorque}},
		Engage: append(engage, servo.Setting{Register: regAcceleration},
			servo.Setting{Register: regSpeedLimit, Value: topSpeed}, servo.Setting{Register: regTorque, Value: 1}),
	}, motors)
}

// family implements servo.Family.
type family struct{ framing }

// Reply cannot tell a request's echo from a reply, but every request goes to the broadcast id.
func (f family) Reply(frame []byte) (id, status byte, data []byte, ok bool) {
	id, status, data = f.Open(frame)
	return id, status, data, true
}

func (family) Inspect(data []byte) (string, error) {
	if mode := identity.In(data).Get(regMode); mode != 0 {
		return "", fmt.Errorf("the servo is in mode %d, expected position control; set its mode (address 33) to 0", mode)
	}
	return "", nil
}

func (family) Reading(settings []byte, status byte, data []byte) bus.Reading {
	t := state.In(data)
	return bus.Reading{
		Position: (signed(t.Get(regPosition)) - servo.Centre) * servo.Count,
		Velocity: signed(t.Get(regSpeed)) * speedUnit(identity.In(settings)),
		Voltage:  float32(t.Get(regVoltage)) / 10, Temperature: float32(t.Get(regTemperature)), Status: alarms.Status(status),
	}
}

func speedUnit(t servo.Table) float32 {
	if t.Get(regOptions)&fineSpeed != 0 {
		return servo.Count
	}
	return 50 * servo.Count
}

func (family) Health(torque []byte, driven bool) hal.MotorStatus {
	if driven && torque[0] != 1 {
		return hal.MotorOther
	}
	return hal.MotorOK
}
