package bus

import (
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Mounting turns the IMU's axes into the body's: w, x, y, z. Zero means that they agree.
type Mounting [4]float32

// ToBody is the sample as an IMU in the body's axes would give it.
func (m Mounting) ToBody(s Sample) Sample {
	if m == (Mounting{}) {
		return s
	}
	w, v := float64(m[0]), geom.Widen([3]float32(m[1:]))
	rotation := geom.Quat{W: w, X: v.X, Y: v.Y, Z: v.Z}.Mat()
	s.Gyro = rotation.Apply(geom.Widen(s.Gyro)).Narrow()
	s.Acceleration = rotation.Apply(geom.Widen(s.Acceleration)).Narrow()
	// The sensor's attitude, times the inverse of the mounting.
	qw, qv := float64(s.Quaternion[0]), geom.Widen([3]float32(s.Quaternion[1:]))
	xyz := qv.Scale(w).Sub(v.Scale(qw)).Sub(qv.Cross(v)).Narrow()
	s.Quaternion = [4]float32{float32(qw*w + qv.Dot(v)), xyz[0], xyz[1], xyz[2]}
	return s
}

// ToSensor undoes ToBody.
func (m Mounting) ToSensor(s Sample) Sample { return Mounting{m[0], -m[1], -m[2], -m[3]}.ToBody(s) }

// Quaternion is the rotation by roll, pitch and yaw about the fixed x, y and z axes, in that order.
func Quaternion(angles [3]float32) [4]float32 {
	sr, cr := math.Sincos(float64(angles[0]) / 2)
	sp, cp := math.Sincos(float64(angles[1]) / 2)
	sy, cy := math.Sincos(float64(angles[2]) / 2)
	return [4]float32{
		float32(cr*cp*cy + sr*sp*sy), float32(sr*cp*cy - cr*sp*sy),
		float32(cr*sp*cy + sr*cp*sy), float32(cr*cp*sy - sr*sp*cy),
	}
}

// Angles undoes Quaternion. It stays accurate at a pitch of 90°, where the usual formulas divide noise by noise.
func Angles(q [4]float32) [3]float32 {
	w, x, y, z := float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])
	sum, difference := math.Atan2(z+x, w-y), math.Atan2(z-x, w+y)
	pitch := 2*math.Atan2(math.Hypot(w+y, z-x), math.Hypot(w-y, z+x)) - math.Pi/2
	roll, yaw := math.Remainder(sum-difference, 2*math.Pi), math.Remainder(sum+difference, 2*math.Pi)
	return [3]float32{float32(roll), float32(pitch), float32(yaw)}
}
