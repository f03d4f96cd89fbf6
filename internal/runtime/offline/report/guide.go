package report

import (
	"strconv"
	"strings"
	"time"

	"github.com/trotrt/trot/control"
)

// jump is a link to a time, which puts some signals beside the robot.
type jump struct {
	Time time.Duration
	// Signals are names from page/signals.js, with spaces between them.
	Signals string
}

// These signals belong together. A # stands for the number of a joint, and an @ for that of an external term.
const (
	velocitySignals = "velocity0 velocity1 velocity2"
	bodySignals     = "attitude tilt height"
	jointSignals    = "position# speed# torque#"
	actionSignals   = "action# position# bad_action"
	linkSignals     = "no_state link_errors delay"
	timingSignals   = "delay missed no_state"
	clampSignals    = "torque_clamp torque# position#"
	sensorSignals   = "position# speed# attitude"
)

// guide is what the page says and shows about one fault code. docs/faults.md has more.
type guide struct{ signals, advice string }

var guides = map[control.FaultCode]guide{
	control.FaultNonFiniteAction: {actionSignals, "Run `trot check MODEL.onnx` to find an input that does this. " +
		"Look for a normaliser with a zero deviation, or a root or logarithm of an unbounded value."},
	control.FaultAbsurdAction: {actionSignals, "The policy is probably far from what it saw in training. " +
		"Compare the terms' scales and order with `trot replay TRACE.csv --policy P`."},
	control.FaultTorqueLimit: {jointSignals, "Free the leg if it is jammed, check its zero and direction with " +
		"`trot calibrate`, and check that the torque limit in robot.yaml can carry the robot."},
	control.FaultStateMissing: {linkSignals, "Check the cable, the device's power and the baud rate, then test the " +
		"link with `trot doctor`."},
	control.FaultStateStale: {linkSignals, "Run `trot doctor` to see which motor or IMU answers late, and whether " +
		"the USB adapter's latency timer is too long."},
	control.FaultStateFrozen: {sensorSignals, "That sensor has hung. Power it off and on."},
	control.FaultStateImplausible: {sensorSignals, "Check that reading's unit, gear ratio and wiring. " +
		"For the IMU, check the quaternion's order (w, x, y, z), and that all its signals share their axes."},
	control.FaultLinkLost: {linkSignals, "Secure the plug, and name the port by its `/dev/serial/by-id` path. " +
		"On a factory robot, stop any other program that sends commands."},
	control.FaultLate: {timingSignals, "Compare `trot bench MODEL.onnx` with the period, and let `trot doctor` check " +
		"the real-time priority and the CPU governor."},
	control.FaultTilt: {"attitude tilt velocity0", "If the robot was upright, find the IMU's mounting with " +
		"`trot calibrate`. If it fell, look for the cause in the seconds before."},
	control.FaultMotor: {"position# torque# temperature", "Check that motor's cable, id and supply, and let it cool. " +
		"Some motors recover only when they are powered off and on."},
	control.FaultIMU: {"attitude velocity2 no_state", "Check the IMU's cable, baud rate and " +
		"output settings."},
	control.FaultEmergencyStop: {bodySignals, "Release the stop or mend its wire, then clear the fault."},
	control.FaultStopped:       {velocitySignals, "Clear the fault when it is safe to go on."},
	control.FaultHotMotor: {"temperature torque# position#", "Let the motor cool. High gains and a low stance heat " +
		"the knees first."},
	control.FaultLowBattery: {"voltage height velocity0", "Charge the battery, and check that `battery_warn_v` and " +
		"`battery_limit_v` suit it."},
	control.FaultExternalStale: {"external_age@ external@ velocity0", "Supply that term more often than its " +
		"`max_age_s`, with finite values, and begin before the walk does."},
	control.FaultNetworkLate: {timingSignals, "A slow network did not finish within its `delay_ticks`. Stop other " +
		"work on the computer, or use a smaller model. `trot bench` times it."},
	control.FaultSignalMissing: {linkSignals, "Correct `sensors` in robot.yaml, or drop `--true-velocity`."},
	control.FaultWatchdog: {timingSignals, "The host stalled, or its commands were lost on the way. `trot doctor` " +
		"tests both the timing and the link."},
	control.FaultCommandRefused: {jointSignals, "Compare the ceilings in the device's firmware with the policy's " +
		"gains."},
	control.FaultDisarmed: {"voltage no_state link_errors", "Look for a dip in the device's supply as the motors " +
		"take up load."},
	control.FaultOutOfRange: {jointSignals, "Fold the legs by hand. If they are folded, find the joint's zero and " +
		"direction with `trot calibrate`."},
	control.FaultOutlier: {bodySignals, "Before the next walk, check the joints' order, the default pose, that " +
		"term's scale and the IMU's mounting."},
	control.FaultCommandFailed: {linkSignals, "Check the cable and the adapter, and a CAN bus's termination and " +
		"bit rate."},
	control.FaultCollapsed: {"height attitude velocity0", "Look for soft gains, a weak battery or a heavy load. " +
		"For a robot that is meant to crawl, lower `min_clearance_m`."},
	control.FaultJointStuck: {jointSignals, "Look for a jam, a stripped gear, a dead encoder or a motor with no " +
		"power: move the joint by hand, and watch it in `trot monitor`."},
	control.FaultOverspeed: {"speed# position# action#", "Either the policy is thrashing, or `limits.velocity` in " +
		"robot.yaml is in the wrong unit."},
	control.FaultVelocityUnsure: {velocitySignals, "Look for gains far above those of training, a slippery floor, " +
		"a late or wrongly scaled IMU, and joint speeds in the wrong unit."},
	control.FaultWrongWay: {jointSignals, "If nobody pushed the joint, its motor and its encoder disagree on the " +
		"direction: calibrate the motor with its maker's tool."},
	control.FaultWrongJoint: {jointSignals, "Look for two motors with one id, a belt or a linkage that couples two " +
		"joints, and a leg that touches something."},
}

func guideTo(code control.FaultCode) guide {
	if g, ok := guides[code]; ok {
		return g
	}
	return guide{bodySignals, "Make this report with the version of Trot that recorded the log."}
}

// signalsOf shows the joint or the term that a fault names. If it names no joint, it shows the one given.
func (d *digest) signalsOf(f control.Fault, joint int) string {
	longest, external := 0, 0
	for i, j := range d.joints {
		if strings.Contains(f.Subject, j.Name) && len(j.Name) > longest {
			joint, longest = i, len(j.Name)
		}
	}
	for i, e := range d.header.Externals {
		if e.Name == f.Subject {
			external = i
		}
	}
	return ofJoint(strings.ReplaceAll(guideTo(f.Code).signals, "@", strconv.Itoa(external)), joint)
}

func ofJoint(signals string, joint int) string {
	return strings.ReplaceAll(signals, "#", strconv.Itoa(joint))
}
