package dynamixel

import (
	"time"

	"github.com/trotrt/trot/hal"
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
	replyDelayUnit  = 2 * time.Microsecond
	velocityUnit    = 0.0239691 // rad/s

	// The modes from one to the other take the same goals. Only the first heeds the position limits.
	positionMode, lastPositionMode = 3, 5

	encoderError = 1 << 3
)

func at(address, size int) servo.Register { return servo.Register{Address: address, Size: size} }

// The control table of the X series.
var (
	regModel, regID, regReplyDelay, regMode = at(0, 2), at(7, 1), at(9, 1), at(11, 1)
	regMaxPosition, regMinPosition          = at(48, 4), at(52, 4)
	regShutdown                             = at(63, 1) // the errors that cut the torque
	regTorque, regError, regWatchdog        = at(64, 1), at(70, 1), at(98, 1)
	regD, regI, regP                        = at(80, 2), at(82, 2), at(84, 2)
	regAcceleration, regSpeed, regGoal      = at(108, 4), at(112, 4), at(116, 4)
	regVelocity, regPosition                = at(128, 4), at(132, 4)
	regVoltage, regTemperature              = at(144, 2), at(146, 1)

	alarms = servo.Alarms{
		0: hal.MotorVoltage, 2: hal.MotorTooHot, 3: hal.MotorEncoder, 4: hal.MotorOvercurrent, 5: hal.MotorOverload,
	}
)

const xm430W210 = 1030

// knownModels gives the series of each model that is known to have that table.
var knownModels = map[uint32]string{
	1020: "XM430", xm430W210: "XM430",
	1060: "XL430",
	1120: "XM540",
	1190: "XL330", 1200: "XL330",
	1220: "XC330", 1240: "XC330",
}

func replyDelay(t servo.Table) time.Duration {
	return time.Duration(t.Get(regReplyDelay)) * replyDelayUnit
}
