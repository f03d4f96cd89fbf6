package hal

import (
	"strings"
	"time"
)

// State is one sample of a robot's sensors.
type State struct {
	// Age is how old the oldest joint or IMU reading was when Read was called:
	// zero for one that was taken during the call.
	Age time.Duration
	// Has lists the optional fields that hold a measurement.
	Has Signals
	// Armed reports that the device follows Active commands.
	Armed bool
	// Faults are the device's own reasons for damping.
	Faults Faults

	Position    [MaxJoints]float32 // rad
	Velocity    [MaxJoints]float32 // rad/s
	Torque      [MaxJoints]float32 // N·m
	Temperature [MaxJoints]float32 // °C
	Motor       [MaxJoints]MotorStatus

	Quaternion     [4]float32       // w, x, y, z; body to world
	Gyro           [3]float32       // rad/s, body frame
	Acceleration   [3]float32       // m/s², body frame; (0, 0, +9.81) at rest
	LinearVelocity [3]float32       // m/s, body frame
	FootForce      [MaxFeet]float32 // N, in the order of Description.Feet
	Voltage        float32          // V

	// LinkErrors counts damaged, repeated and lost frames since the robot was opened.
	LinkErrors uint32
}

// Signals is a set of the measurements that only some robots give.
type Signals uint16

// The optional fields of State.
const (
	HasTorque Signals = 1 << iota
	HasTemperature
	HasAcceleration
	HasLinearVelocity
	HasFootForce
	HasVoltage
)

// String lists the signals as robot.yaml names them.
func (s Signals) String() string {
	return bitNames(uint16(s), "torque", "temperature", "acceleration", "linear_velocity", "foot_force", "voltage")
}

// Faults is a set of reasons for which a device damps by itself. FaultWatchdog and
// FaultCommand stay set until the device is armed again; the others last as long as their cause.
type Faults uint16

// The reasons.
const (
	FaultWatchdog      Faults = 1 << iota // the host fell silent while armed
	FaultEmergencyStop                    // the stop circuit is open
	FaultMotor                            // State.Motor says which
	FaultIMU                              // silent, frozen or implausible
	FaultCommand                          // a command was non-finite or out of limits
)

// String lists the faults.
func (f Faults) String() string {
	return bitNames(uint16(f), "watchdog", "emergency_stop", "motor", "imu", "command")
}

// MotorStatus is a motor's health, in terms that every bus maps to.
type MotorStatus uint8

// The statuses. All but MotorOK are errors.
const (
	MotorOK MotorStatus = iota
	MotorSilent
	MotorTooHot
	MotorOvercurrent
	MotorVoltage
	MotorEncoder
	MotorOverload
	MotorOther
	// MotorLostTurn is a motor that counts whole turns only while it has power, and may have been without.
	MotorLostTurn
	// MotorBusOff is a motor on a CAN bus whose controller has left the bus, after too many errors.
	MotorBusOff
	// MotorQueueStalled is a silent motor on a CAN bus whose frames do not leave this computer.
	MotorQueueStalled
	// MotorContested is a motor on a CAN bus that carries another program's commands.
	MotorContested
)

// String completes the phrase "the motor is".
func (m MotorStatus) String() string {
	switch m {
	case MotorOK:
		return "fine"
	case MotorSilent:
		return "silent"
	case MotorTooHot:
		return "too hot"
	case MotorOvercurrent:
		return "drawing too much current"
	case MotorVoltage:
		return "outside its voltage range"
	case MotorEncoder:
		return "reporting an encoder error"
	case MotorOverload:
		return "overloaded"
	case MotorLostTurn:
		return "unsure of its turn, as it may have lost power (lay the robot in its rest pose and start Trot again)"
	case MotorBusOff:
		return "cut off, as its CAN interface is bus-off"
	case MotorQueueStalled:
		return "silent, as its CAN interface has a stalled queue"
	case MotorContested:
		return "on a CAN bus where a second program sends commands"
	}
	return "reporting an error"
}

func bitNames(bits uint16, names ...string) string {
	var set []string
	for i, name := range names {
		if bits&(1<<i) != 0 {
			set = append(set, name)
		}
	}
	if set == nil {
		return "none"
	}
	return strings.Join(set, ", ")
}
