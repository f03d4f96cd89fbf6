package doctor

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	gravity = 9.81
	degree  = math.Pi / 180
	// A cheap accelerometer may be off by 80 mg on an axis.
	gravityError   = 1 // m/s²
	directionError = 5 * degree
	// maxRestingRate, in rad/s, is above a gyro's bias, and below any turn that a person could make of the robot.
	maxRestingRate = 0.05
)

func (e *exam) imu(s *survey) {
	if e.failed("imu") {
		return
	}
	if s.share(func(s *hal.State) bool { return s.Faults&hal.FaultIMU != 0 }) > mostStates {
		e.fail("imu", e.robot.Hardware.Advice().SilentIMU, "the IMU is silent or frozen")
		return
	}
	var up, acceleration, rate geom.Vec
	mean := func(sum *geom.Vec, v geom.Vec) { *sum = sum.Add(v.Scale(1 / float64(len(s.states)))) }
	for _, state := range s.states {
		mean(&up, geom.Q(state.Quaternion).Mat().Z)
		mean(&acceleration, geom.Widen(state.Acceleration))
		mean(&rate, geom.Widen(state.Gyro))
	}
	angleBetween := func(a, b geom.Vec) float64 { return math.Atan2(a.Cross(b).Norm(), a.Dot(b)) }

	if rate.Norm() <= maxRestingRate {
		e.ok("imu", "the IMU answers, and its gyro reads %.3f rad/s at rest", rate.Norm())
	} else {
		e.fail("imu", "keep the robot still for this check, and while the IMU powers up",
			"the gyro reads %.2f rad/s, expected a robot at rest", rate.Norm())
	}

	disagreement := angleBetween(acceleration, up)
	switch {
	case s.last().Has&hal.HasAcceleration == 0:
	case !(math.Abs(acceleration.Norm()-gravity) <= gravityError):
		const fix = "keep the robot still; " +
			"if it was, check the IMU's type and range, or calibrate it with its maker's tool"
		e.fail("gravity", fix, "the accelerometer reads %.2f m/s², expected %g", acceleration.Norm(), gravity)
	case !(disagreement <= directionError):
		const fix = "keep the robot still; " +
			"if it was, the IMU's attitude uses other axes than its accelerometer: restore its factory orientation"
		e.fail("gravity", fix,
			"the accelerometer and the attitude differ by %.0f° on which way is up", disagreement/degree)
	default:
		e.ok("gravity", "the accelerometer reads %.2f m/s², %.1f° from the attitude's up",
			acceleration.Norm(), disagreement/degree)
	}

	if tilt := angleBetween(up, geom.Vec{Z: 1}); tilt <= float64(e.robot.Limits.ArmTilt) {
		e.ok("upright", "the body reads %.0f° from level", tilt/degree)
	} else {
		e.fail("upright", "set the robot upright; if it is, the IMU's mounting is wrong: run `trot calibrate`",
			"the body reads %.0f° from level, and will not stand beyond %.0f°",
			tilt/degree, e.robot.Limits.ArmTilt/degree)
	}
}
