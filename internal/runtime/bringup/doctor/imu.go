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
	gravityError, directionError = 1, 5 * degree
	maxRestingRate               = 0.05 // rad/s
)

func (e *exam) imu(s *survey) {
	if e.failed("imu") {
		return
	}
	if s.share(func(s *hal.State) bool { return s.Faults&hal.FaultIMU != 0 }) > 0.5 {
		e.fail("imu", e.robot.Hardware.Advice().SilentIMU, "the IMU is silent or frozen")
		return
	}
	var up, felt, rate geom.Vec
	mean := func(sum *geom.Vec, v geom.Vec) { *sum = sum.Add(v.Scale(1 / float64(len(s.states)))) }
	for _, state := range s.states {
		mean(&up, geom.Q(state.Quaternion).Mat().Z)
		mean(&felt, geom.Widen(state.Acceleration))
		mean(&rate, geom.Widen(state.Gyro))
	}
	between := func(a, b geom.Vec) float64 { return math.Atan2(a.Cross(b).Norm(), a.Dot(b)) }

	if rate.Norm() <= maxRestingRate {
		e.ok("imu", "the IMU answers, and its gyro reads %.3f rad/s at rest", rate.Norm())
	} else {
		e.fail("imu", "keep the robot still for this check, and while the IMU powers up", "the gyro reads %.2f rad/s, expected a robot at rest", rate.Norm())
	}
	switch {
	case s.last().Has&hal.HasAcceleration == 0:
	case !(math.Abs(felt.Norm()-gravity) <= gravityError):
		e.fail("gravity", "keep the robot still; if it was, check the IMU's type and range, or calibrate it with its maker's tool",
			"the accelerometer reads %.2f m/s², expected %g", felt.Norm(), gravity)
	case !(between(felt, up) <= directionError):
		e.fail("gravity", "keep the robot still; if it was, the IMU's attitude uses other axes than its accelerometer: restore its factory orientation",
			"the accelerometer and the attitude differ by %.0f° on which way is up", between(felt, up)/degree)
	default:
		e.ok("gravity", "the accelerometer reads %.2f m/s², %.1f° from the attitude's up", felt.Norm(), between(felt, up)/degree)
	}
	if tilt := between(up, geom.Vec{Z: 1}); tilt <= float64(e.robot.Limits.ArmTilt) {
		e.ok("upright", "the body reads %.0f° from level", tilt/degree)
	} else {
		e.fail("upright", "set the robot upright; if it is, the IMU's mounting is wrong: run `trot calibrate`",
			"the body reads %.0f° from level, and will not stand beyond %.0f°", tilt/degree, e.robot.Limits.ArmTilt/degree)
	}
}
