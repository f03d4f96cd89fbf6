package feetech

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

// Facts of the servos.
const (
	Baud    = 1_000_000
	MaxID   = 253
	MaxGain = 254
)

const (
	sts3215 = 777 // a model number
	// fineSpeed, in the options, makes the unit of speed one count a second, and not 50.
	fineSpeed = 1 << 2
	// topSpeed is beyond any servo's in either unit. Zero would mean "stop" under one of the options.
	topSpeed = 0x7FFF
)

func at(address, size int) servo.Register { return servo.Register{Address: address, Size: size} }

// The memory table of the STS series.
var (
	regByteOrder, regModel              = at(2, 1), at(3, 2)
	regID, regOptions, regMode          = at(5, 1), at(18, 1), at(33, 1)
	regMinPosition, regMaxPosition      = at(9, 2), at(11, 2) // 0 in both means many turns
	regP, regD, regI                    = at(21, 1), at(22, 1), at(23, 1)
	regTorque, regAcceleration, regGoal = at(40, 1), at(41, 1), at(42, 2)
	regSpeedLimit, regLock              = at(46, 2), at(55, 1)
	regPosition, regSpeed               = at(56, 2), at(58, 2)
	regVoltage, regTemperature          = at(62, 1), at(63, 1)
	regStatus                           = at(65, 1)
	// regRamp is a limit on acceleration, and then a multiplier that applies while regAcceleration is 0.
	regRamp = at(85, 2)

	alarms = servo.Alarms{
		0: hal.MotorVoltage, 1: hal.MotorEncoder, 2: hal.MotorTooHot, 3: hal.MotorOvercurrent, 5: hal.MotorOverload,
	}
)

// limits are the goals that a servo takes, if it has any limits.
func limits(t servo.Table) (lo, hi uint32, limited bool) {
	lo, hi = t.Get(regMinPosition), t.Get(regMaxPosition)
	return lo, hi, lo != 0 || hi != 0
}
