package calibrate

import (
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// A floor is level to about levelError. A hand that raises the nose also rolls the body, by up to headingError's worth.
const levelError, headingError = 1 * degree, 12 * degree

func unit(v geom.Vec) geom.Vec { return v.Scale(1 / v.Norm()) }

// quat takes an unset quaternion for no rotation.
func quat(q [4]float32) geom.Quat {
	if q == [4]float32{} {
		return geom.Quat{W: 1}
	}
	return geom.Q(q)
}

// mountingAngles takes the body's forward and up in the IMU's axes. Within the errors
// of the method, it prefers the old mounting, and then one at right angles.
func mountingAngles(forward, up geom.Vec, old bus.Mounting) [3]float64 {
	was := quat(old).Mat()
	axes := []geom.Vec{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}}
	snap := func(v, before geom.Vec, within float64) geom.Vec {
		for _, candidate := range append([]geom.Vec{before}, axes...) {
			if candidate.Sub(v).Norm() < within {
				return candidate
			}
		}
		return v
	}
	up = snap(up, was.Z, levelError)
	forward = unit(snap(forward, was.X, headingError).Across(up))
	return degrees(geom.Mat{X: forward, Y: up.Cross(forward), Z: up})
}

// degrees is roll, pitch and yaw, to a tenth.
func degrees(m geom.Mat) (angles [3]float64) {
	pitch := math.Atan2(-m.Z.X, math.Hypot(m.Z.Y, m.Z.Z))
	roll, yaw := math.Atan2(m.Z.Y, m.Z.Z), math.Atan2(m.Y.X, m.X.X)
	if math.Cos(pitch) < 1e-4 { // roll and yaw are then about one axis
		roll, yaw = 0, math.Atan2(-m.X.Y, m.Y.Y)
	}
	for i, a := range []float64{roll, pitch, yaw} {
		angles[i] = round(a/degree, 10)
		if angles[i] == -180 {
			angles[i] = 180
		}
	}
	return angles
}

// round goes to the nearest 1/steps. Adding 0 turns a negative zero into a plain one.
func round(v, steps float64) float64 { return math.Round(v*steps)/steps + 0 }
