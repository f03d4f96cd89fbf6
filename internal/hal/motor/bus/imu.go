package bus

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// frozenAfter is how long samples may agree in every bit. A working accelerometer's noise never lets them.
const frozenAfter = 200 * time.Millisecond

// normTolerance is how far a quaternion's length may be from 1. It tells garbage from an attitude, and no more.
const normTolerance = 0.1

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

// plausible is false for NaN.
func (s *Sample) plausible() bool {
	xyz := geom.Widen([3]float32(s.Quaternion[1:]))
	norm := math.Hypot(float64(s.Quaternion[0]), xyz.Norm())
	finite := geom.Widen(s.Gyro).Norm()+geom.Widen(s.Acceleration).Norm() < math.MaxFloat32
	return math.Abs(norm-1) < normTolerance && finite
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

// report puts the latest sound sample into the state, with a fault if the IMU is silent or frozen.
func (a *attitude) report(s *hal.State, silentPolls int, period time.Duration) error {
	err := hal.ErrTimeout
	if a.sensor != nil {
		err = a.sensor.Latest(&a.next)
	}
	a.misses = min(a.misses+1, silentPolls)
	a.unchanged += period
	if err == nil && (!a.known || a.next.At > a.last.At) && a.next.plausible() {
		a.last.At = a.next.At // so that only the measurements are compared
		if a.last != a.next {
			a.unchanged = 0
		}
		a.last = a.next
		a.known, a.misses = true, 0
	}

	if !a.known || a.misses == silentPolls || a.unchanged >= frozenAfter {
		s.Faults |= hal.FaultIMU
	}
	body := a.mounting.ToBody(a.last)
	s.Quaternion, s.Gyro, s.Acceleration = body.Quaternion, body.Gyro, body.Acceleration
	return err
}
