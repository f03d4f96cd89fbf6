package moteus

import "github.com/trotrt/trot/hal"

// The fault codes that the emulator gives for reasons of its own.
const faultOutsideLimits, faultNeedsAccelerationLimit = 39, 47

type fault struct {
	code   int
	status hal.MotorStatus
	// advice is for a fault that its status does not explain.
	advice string
}

var faults = []fault{
	{38, hal.MotorTooHot, ""},
	{40, hal.MotorVoltage, ""},
	{34, hal.MotorVoltage, ""},
	{35, hal.MotorEncoder, ""},
	{33, hal.MotorOvercurrent, "the controller has fault 33, of its gate driver; look for a short or a weak supply"},
	{32, hal.MotorOther, "the controller has fault 32, as its calibration failed; run moteus_tool --calibrate"},
	{36, hal.MotorOther, "the controller has fault 36, as it is not calibrated; run moteus_tool --calibrate"},
	{faultOutsideLimits, hal.MotorOther, "the controller has fault 39, as it started outside its position limits; " +
		"set its servopos.position_min and position_max to nan"},
	{faultNeedsAccelerationLimit, hal.MotorOther, "the controller has fault 47, as it wants an acceleration limit; " +
		"set its servo.bemf_feedforward to 0"},
}

var unknownFault = fault{50, hal.MotorOther, "the controller has a fault that Trot does not know; read it with tview"}

func faultByCode(code float64) fault {
	for _, f := range faults {
		if float64(f.code) == code {
			return f
		}
	}
	return unknownFault
}

func faultByStatus(status hal.MotorStatus) fault {
	for _, f := range faults {
		if f.status == status {
			return f
		}
	}
	return unknownFault
}
