package feetech

import (
	"errors"
	"fmt"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

// The runs of registers that the driver reads.
var identity, state = at(0, 34), at(56, 8)

// noRamp lets a servo accelerate as fast as it can. The maker's table calls the register read-only.
var noRamp = servo.Doubtful{
	Setting: servo.Setting{Register: regRamp},
	Otherwise: "the servo's acceleration may still be limited, so that it lags its targets; " +
		"set its addresses 85 and 86 to 0 with the maker's tool",
}

// NewDriver speaks to these servos. Arming sets their gains and lifts their limits
// on speed and acceleration, with the lock on so that none of it outlasts the power.
func NewDriver(motors []bus.Motor, gains servo.Gains) *servo.Driver {
	engage := []servo.Setting{{Register: regLock, Value: 1}}
	engage = append(engage, gains.Settings(regP, regI, regD)...)
	engage = append(engage,
		servo.Setting{Register: regAcceleration},
		noRamp.Setting,
		servo.Setting{Register: regSpeedLimit, Value: topSpeed},
		servo.Setting{Register: regTorque, Value: 1})
	return servo.NewDriver(family{}, servo.Layout{
		Identity: identity, State: state, Health: regTorque, Goal: regGoal, ReplyOverhead: prefixSize + 2,
		Release:  []servo.Setting{{Register: regTorque}},
		Engage:   engage,
		Doubtful: &noRamp,
	}, motors)
}

// family implements servo.Family.
type family struct{ framing }

// Reply cannot tell a request's echo from a reply, but every request goes to the broadcast id.
func (f family) Reply(frame []byte) (id, status byte, data []byte, ok bool) {
	id, status, data = f.Open(frame)
	return id, status, data, true
}

func (family) Inspect(data []byte) (advice []string, err error) {
	t := identity.In(data)
	if t.Get(regByteOrder) != 0 {
		return nil, errors.New("the servo is big-endian, as the SCS series is, and would misread every goal; " +
			"use one of the STS series")
	}
	if model := t.Get(regModel); model != sts3215 {
		advice = append(advice, fmt.Sprintf("its model number, %d, is not one that Trot knows; "+
			"check that it has the STS series' memory table", model))
	}
	if mode := t.Get(regMode); mode != 0 {
		err = fmt.Errorf("the servo is in mode %d, expected position control; set its mode (address 33) to 0", mode)
	}
	return advice, err
}

func (family) Limits(data []byte) (lo, hi uint32, where string) {
	lo, hi, limited := limits(identity.In(data))
	if !limited {
		hi = servo.TopCount
	}
	return lo, hi, "addresses 9 and 11"
}

func (family) Reading(settings []byte, status byte, data []byte) bus.Reading {
	t := state.In(data)
	return bus.Reading{
		Position: servo.Angle(signed(t.Get(regPosition))),
		Velocity: signed(t.Get(regSpeed)) * speedUnit(identity.In(settings)),
		Voltage:  float32(t.Get(regVoltage)) / 10, Temperature: float32(t.Get(regTemperature)),
		Status: alarms.Status(status),
	}
}

func speedUnit(t servo.Table) float32 {
	if t.Get(regOptions)&fineSpeed != 0 {
		return servo.Count
	}
	return 50 * servo.Count
}

func (family) Health(_, torque []byte, driven bool) hal.MotorStatus {
	if driven && torque[0] != 1 {
		return hal.MotorOther
	}
	return hal.MotorOK
}
