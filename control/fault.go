package control

import "github.com/trotrt/trot/internal/safetext"

// FaultCode says what went wrong. docs/faults.md has a section for each.
type FaultCode uint8

// The codes. Logs store their numbers.
const (
	FaultNone FaultCode = iota
	FaultNonFiniteAction
	FaultAbsurdAction
	FaultTorqueLimit
	FaultStateMissing
	FaultStateStale
	FaultStateFrozen
	FaultStateImplausible
	FaultLinkLost
	FaultLate
	FaultTilt
	FaultMotor
	FaultIMU
	FaultEmergencyStop
	FaultStopped
	FaultHotMotor
	FaultLowBattery
	FaultExternalStale
	FaultSignalMissing
	FaultWatchdog
	FaultCommandRefused
	FaultDisarmed
	FaultOutOfRange // only as a warning: arming was refused
	FaultOutlier    // only as a warning
	FaultCommandFailed
	FaultCollapsed
	FaultJointStuck
	FaultOverspeed      // only as a warning
	FaultVelocityUnsure // only as a warning
	FaultWrongWay
	FaultWrongJoint
	FaultNetworkLate
)

// faults has each code's stable name, and the format of its message. In a format, 1 is Subject, 2 Value, 3 Limit and
// 4 Detail. One that needs none of them ends in %.0[1]s, which prints nothing, so that fmt reports no extra arguments.
var faults = [...]struct{ name, format string }{
	FaultNone:             {"none", "no fault%.0[1]s"},
	FaultNonFiniteAction:  {"non_finite_action", "the policy gave NaN or infinity, first at %[1]s%[4]s"},
	FaultAbsurdAction:     {"absurd_action", "the action for %[1]s is %.4[2]g, beyond ±%[3]g"},
	FaultTorqueLimit:      {"torque_limit", "%[1]s stayed at its torque limit for %[3]g s"},
	FaultStateMissing:     {"state_missing", "the robot does not answer%[4]s"},
	FaultStateStale:       {"state_stale", "the robot's state is %.0[2]f ms old; the limit is %.0[3]f ms"},
	FaultStateFrozen:      {"state_frozen", "%[1]s repeats exactly while the robot moves"},
	FaultStateImplausible: {"state_implausible", "%[1]s is %.4[2]g, which cannot be true%[4]s"},
	FaultLinkLost:         {"link_lost", "the robot's port is gone%[4]s"},
	FaultLate:             {"late", "most ticks were missed, or took over %.0[3]f ms from sensing to commanding"},
	FaultTilt:             {"tilt", "the body is tilted by %.2[2]f rad; the limit is %.2[3]f"},
	FaultMotor:            {"motor_error", "%[1]s is %[4]s"},
	FaultIMU:              {"imu_error", "the IMU is silent, frozen or implausible%.0[1]s"},
	FaultEmergencyStop:    {"emergency_stop", "the emergency stop is pressed, or its wire is cut%.0[1]s"},
	FaultStopped:          {"stopped", "the operator stopped the robot%.0[1]s"},
	FaultHotMotor:         {"hot_motor", "%[1]s is at %.0[2]f °C; the threshold is %.0[3]f"},
	FaultLowBattery:       {"low_battery", "the battery is at %.1[2]f V; the threshold is %.1[3]f"},
	FaultExternalStale:    {"external_stale", "external term %[1]q has no finite value from the last %.0[3]f ms"},
	FaultSignalMissing:    {"signal_missing", "the policy needs %[1]s, which the robot does not report"},
	FaultWatchdog:         {"device_watchdog", "the device heard no command in time, and damped by itself%.0[1]s"},
	FaultCommandRefused:   {"command_refused", "the device refused a command as out of its limits%.0[1]s"},
	FaultDisarmed:         {"device_disarmed", "the device did not arm, or did not stay armed%.0[1]s"},
	FaultOutOfRange:       {"joint_out_of_range", "%[1]s reads %.2[2]f rad, too far past its limit of %.2[3]f"},
	FaultOutlier: {"observation_outlier",
		"standing, %[1]s is %.1[2]f standard deviations from what the policy saw in training"},
	FaultCommandFailed: {"command_failed", "commands cannot be sent to the robot%[4]s"},
	FaultCollapsed:     {"collapsed", "the robot's belly is as low as its feet%.0[1]s"},
	FaultJointStuck: {"joint_stuck",
		"%[1]s moved by %.3[2]f rad in 2 s of walking, while its target moved by %.2[3]f"},
	FaultOverspeed: {"overspeed", "%[1]s moved at %.1[2]f rad/s; its limit is %.1[3]f"},
	FaultVelocityUnsure: {"velocity_unsure",
		"the feet are %.2[2]f m/s from the estimated velocity; the limit is %.2[3]f"},
	FaultWrongWay:   {"wrong_way", "%[1]s moved by %+.2[2]f rad against its command"},
	FaultWrongJoint: {"wrong_joint", "%[1]s moved by %+.2[2]f rad, and is not the joint that is jogged"},
	FaultNetworkLate: {"network_late",
		"network %[1]q is late, and the policy has waited for %.0[3]f ms of the last second"},
}

// String is the code's stable name.
func (c FaultCode) String() string {
	if int(c) < len(faults) {
		return faults[c].name
	}
	return "unknown"
}

// Fault is what went wrong, kept in parts so that the tick need not build a message.
type Fault struct {
	Code            FaultCode
	Subject, Detail string // a joint, node, term or sensor; and more about it
	Value, Limit    float32
}

// deviceReset is the Subject of a FaultDisarmed whose device restarted. Its Value is then the last voltage, or 0.
const deviceReset = "reset"

// Message says what went wrong, in a sentence without its full stop.
func (f Fault) Message() string {
	if int(f.Code) >= len(faults) {
		return "a fault that this version does not know"
	}
	switch {
	case f.Code == FaultDisarmed && f.Subject == deviceReset && f.Value != 0:
		return safetext.Sprintf("the device was reset, as by a dip in its supply; it last read %.1f V", f.Value)
	case f.Code == FaultDisarmed && f.Subject == deviceReset:
		return "the device was reset, as by a dip in its supply"
	case f.Code == FaultNonFiniteAction && f.Detail != "":
		f.Detail = " in " + f.Detail
	case f.Code != FaultMotor && f.Detail != "":
		f.Detail = ": " + f.Detail
	}
	return safetext.Sprintf(faults[f.Code].format, f.Subject, f.Value, f.Limit, f.Detail)
}

func (f *Fault) isSet() bool { return f.Code != FaultNone }
