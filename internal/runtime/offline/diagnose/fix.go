package diagnose

import (
	"fmt"
	"strconv"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/yamlfile"
)

// fixer says what to do about each finding.
type fixer struct {
	*model
	// hardware is from the robot.yaml that the run used, or nil. A log does not hold it.
	hardware *backend.Hardware
	latency  float64 // the host's usual delay, in s
}

func (x *fixer) fix(f *finding) (advice string, lines []string) {
	switch f.kind {
	case CommandDelay:
		return fmt.Sprintf("Shorten the way to the motors, or train with this delay. "+
			"This computer and the state's age make %.0f ms of it; the rest is in the link, the drivers or a filter. "+
			"`trot doctor` times the link.", x.latency*1000), nil
	case IMUDelay:
		return "Raise the IMU's rate and its filter's cut-off, and check that its readings do not queue up.", nil
	case Gain:
		return "Check the motors' `gear`, the ranges in which gains are sent, and any gains that the motors keep " +
			"for themselves.", nil
	case WeakMotor:
		line := fmt.Sprintf("limits: {torque: {%s: %s}}", x.key(f.joint), figure(max(f.size, deadMotor)))
		return "Check the motor's current limit, supply and temperature. " +
			"If that is all it has, train with this limit, and describe it:", []string{line}
	case JointSign:
		return x.rewire("Reverse its `direction` about the rest pose", f, f.joint)
	case JointOffset:
		return x.rewire(fmt.Sprintf("Add %s × `direction` to its `zero_rad`", figure(f.size)), f, f.joint)
	case JointsSwapped:
		var joints []int
		for _, p := range f.pairs {
			joints = append(joints, p[:]...)
		}
		return x.rewire("Exchange their `bus` and `id`", f, joints...)
	case IMUMounting:
		return x.remount(f.flaws.imu.mounting)
	case GyroScale:
		if f.size == degreesPerRadian {
			return "It seems to be in degrees a second. Have the device send rad/s.", nil
		}
		if f.size == 1/degreesPerRadian {
			return "It seems to be converted from degrees twice. Have the device send rad/s.", nil
		}
		return "Check that the device converts it with the range that the gyro is set to, and with the right sign.", nil
	case JointFriction:
		total := f.size + float64(x.joints[max(f.joint, 0)].Friction)
		line := fmt.Sprintf("friction: {%s: %s}", x.key(f.joint), figure(total))
		return "Look for a tight belt or bearing, or a part that rubs. " +
			"If it is normal, train with it, and describe it:", []string{line}
	case Payload:
		return "Weigh the robot, and put its true mass in the URDF and in training. " +
			"If the scales disagree with this, the motors' torque constant is wrong.", nil
	case Slippery:
		return "Use a floor or feet with more grip, or train with this friction.", nil
	}
	panic("no fix for " + f.kind)
}

// key is a joint as a key in YAML.
func (x *fixer) key(joint int) string {
	if joint == everyJoint {
		return `"*"`
	}
	return yamlfile.Quote(x.joints[joint].Name)
}

// rewire gives each joint the motor, direction and zero that make its reading true.
func (x *fixer) rewire(advice string, f *finding, joints ...int) (string, []string) {
	advice += ", or run `trot calibrate`."
	if x.hardware == nil {
		advice += " This is for a robot.yaml that had the defaults; `trot diagnose --robot` starts from yours:"
	} else if len(x.hardware.Motors) != len(x.joints) {
		return "This robot's own firmware numbers and zeroes its motors. Check `joints` in robot.yaml, " +
			"and calibrate the robot as its maker says.", nil
	}
	var lines []string
	for _, j := range joints {
		w := f.flaws.joints[j].wiring
		motor := backend.Motor{Bus: w.source / 3, Motor: bus.Motor{ID: w.source % 3}} // by default, a bus for each leg
		if x.hardware != nil {
			motor = x.hardware.Motors[w.source]
		}
		direction := w.sign
		if motor.Reversed {
			direction = -direction
		}
		place := ""
		if w.source != j {
			name := strconv.Itoa(motor.Bus)
			if x.hardware != nil && x.hardware.BusNames() != nil {
				name = yamlfile.Quote(x.hardware.BusNames()[motor.Bus])
			}
			place = fmt.Sprintf("bus: %s, id: %d, ", name, motor.ID)
		}
		lines = append(lines, fmt.Sprintf("hardware: {motors: {%s: {%sdirection: %g, zero_rad: %.3f}}}",
			x.key(j), place, direction, float64(motor.Zero)-direction*w.shift))
	}
	return advice, lines
}

// remount adds a turn to the IMU's mounting.
func (x *fixer) remount(by geom.Vec) (string, []string) {
	advice := "Correct `mounting_deg`, or run `trot calibrate`."
	turn := geom.Q(bus.Quaternion(by.Narrow()))
	if x.hardware == nil {
		advice += " This is for a robot.yaml that had none; `trot diagnose --robot` starts from yours:"
	} else if x.hardware.Mounting != (bus.Mounting{}) {
		turn = turn.Mul(geom.Q(x.hardware.Mounting))
	}
	a := geom.Widen(bus.Angles(turn.Narrow()))
	line := fmt.Sprintf("hardware: {imu: {mounting_deg: [%d, %d, %d]}}", degrees(a.X), degrees(a.Y), degrees(a.Z))
	return advice, []string{line}
}
