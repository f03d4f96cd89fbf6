package bus

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/geom"
)

// frozenAfter is how long samples may agree in every bit. A working accelerometer's noise never lets them.
const frozenAfter = 200 * time.Millisecond

// Sample is one measurement, in the IMU's own axes.
type Sample struct {
	// At is when it was taken, on the robot's clock.
	At           time.Duration
	Quaternion   [4]float32 // w, x, y, z; sensor to world
	Gyro         [3]float32 // rad/s
	Acceleration [3]float32 // m/s²; 9.81 upward at rest
}

// IMU is an attitude sensor. The Robot turns its samples into the body's axes, and judges it silent or frozen.
type IMU interface {
	// Latest gives the newest sample, even one it gave before. It neither waits nor allocates.
	// It fails with hal.ErrDisconnected while the port is gone, and with any other error when it has no sample.
	Latest(*Sample) error
	Close() error
}

// Stop is an emergency-stop circuit.
type Stop interface {
	// Pressed is true also when the circuit cannot be read. It neither waits nor allocates.
	Pressed() bool
	Close() error
}

// Mounting turns the IMU's axes into the body's: w, x, y, z. Zero means that they agree.
type Mounting [4]float32

// ToBody is the sample as an IMU in the body's axes would give it.
func (m Mounting) ToBody(s Sample) Sample {
	if m == (Mounting{}) {
		return s
	}
	w, v := float64(m[0]), widen([3]float32(m[1:]))
	rotation := geom.Quat{W: w, X: v.X, Y: v.Y, Z: v.Z}.Mat()
	s.Gyro, s.Acceleration = narrow(rotation.Apply(widen(s.Gyro))), narrow(rotation.Apply(widen(s.Acceleration)))
	// The sensor's attitude, times the inverse of the mounting.
	qw, qv := float64(s.Quaternion[0]), widen([3]float32(s.Quaternion[1:]))
	xyz := narrow(qv.Scale(w).Sub(v.Scale(qw)).Sub(qv.Cross(v)))
	s.Quaternion = [4]float32{float32(qw*w + qv.Dot(v)), xyz[0], xyz[1], xyz[2]}
	return s
}

// ToSensor undoes ToBody.
func (m Mounting) ToSensor(s Sample) Sample { return Mounting{m[0], -m[1], -m[2], -m[3]}.ToBody(s) }

func widen(v [3]float32) geom.Vec {
	return geom.Vec{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])}
}

func narrow(v geom.Vec) [3]float32 { return [3]float32{float32(v.X), float32(v.Y), float32(v.Z)} }

// plausible is false for NaN.
func (s *Sample) plausible() bool {
	xyz := widen([3]float32(s.Quaternion[1:]))
	norm := math.Hypot(float64(s.Quaternion[0]), xyz.Norm())
	return math.Abs(norm-1) < 0.1 && widen(s.Gyro).Norm()+widen(s.Acceleration).Norm() < math.MaxFloat32
}

// attitude watches an IMU.
type attitude struct {
	sensor     IMU
	mounting   Mounting
	last, next Sample
	known      bool
	misses     int // polls since a new, plausible sample
	unchanged  time.Duration
}

func (a *attitude) report(s *hal.State, silentPolls int, period time.Duration) error {
	err := hal.ErrTimeout
	if a.sensor != nil {
		err = a.sensor.Latest(&a.next)
	}
	a.misses, a.unchanged = min(a.misses+1, silentPolls), a.unchanged+period
	if err == nil && (!a.known || a.next.At > a.last.At) && a.next.plausible() {
		if a.last.At = a.next.At; a.last != a.next {
			a.unchanged = 0
		}
		a.last, a.known, a.misses = a.next, true, 0
	}
	if !a.known || a.misses == silentPolls || a.unchanged >= frozenAfter {
		s.Faults |= hal.FaultIMU
	}
	body := a.mounting.ToBody(a.last)
	s.Quaternion, s.Gyro, s.Acceleration = body.Quaternion, body.Gyro, body.Acceleration
	return err
}
