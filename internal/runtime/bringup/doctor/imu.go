package doctor

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/config"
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
		fix := "check its power, its wiring, and its settings under hardware.imu"
		if e.robot.Hardware.IMU.Type == config.WitMotion {
			fix += "\nor it has its factory settings, which this check leaves alone: `trot calibrate` and `trot run` set it up until its power is cut"
		}
		e.fail("imu", fix, "the IMU is silent or frozen")
		return
	}
	var up, felt, rate geom.Vec
	mean := func(sum *geom.Vec, v geom.Vec) { *sum = sum.Add(v.Scale(1 / float64(len(s.states)))) }
	widen := func(v [3]float32) geom.Vec { return geom.Vec{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])} }
	for _, state := range s.states {
		v := widen([3]float32(state.Quaternion[1:]))
		mean(&up, geom.Quat{W: float64(state.Quaternion[0]), X: v.X, Y: v.Y, Z: v.Z}.Mat().Z)
		mean(&felt, widen(state.Acceleration))
		mean(&rate, widen(state.Gyro))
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
