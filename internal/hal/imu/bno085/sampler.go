package bno085

import (
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// No link has a checksum, and a Raspberry Pi's I2C flips the top bit of bytes. What cannot be true is dropped.
const (
	// A little over the chip's ranges, which are 2000 °/s and 8 g.
	maxRate, maxAcceleration = 35, 80
	maxLengthError           = 0.01 // of a quaternion
	// maxOffset is far beyond the chip's latency, and far under what a flip in the time's upper bytes gives.
	maxOffset = 100 * time.Millisecond
	// maxJump is how much further than the gyro explains the attitude may turn from one report to the next.
	maxJump = 0.03 // rad
	// accelerationSlack is how much older than the rest the acceleration may be: two of its periods.
	accelerationSlack = 20 * time.Millisecond
)

// sampler joins the three reports, which arrive apart.
type sampler struct {
	motion                       chip.Motion
	rotation, gyro, acceleration lastReport
	jumped                       bool // the last rotation was dropped, as it turned by more than that
}

type lastReport struct {
	known    bool
	sequence byte
	at       time.Duration
}

// renew takes a report, unless it is the last one again.
func (r *lastReport) renew(sequence byte, at time.Duration) bool {
	if r.known && sequence == r.sequence {
		return false
	}
	*r = lastReport{known: true, sequence: sequence, at: max(at, r.at)}
	return true
}

// add takes a measurement that came at a time.
func (s *sampler) add(m measurement, now time.Duration) {
	if m.offset.Abs() > maxOffset {
		return
	}
	at := now + min(m.offset, 0)
	switch m.id {
	case idGyro:
		if within(m.Gyro, maxRate) && s.gyro.renew(m.sequence, at) {
			s.motion.Gyro = m.Gyro
		}
	case idAcceleration:
		if within(m.Acceleration, maxAcceleration) && s.acceleration.renew(m.sequence, at) {
			s.motion.Acceleration = m.Acceleration
		}
	case idGameRotation:
		if s.plausible(m.Orientation, at) && s.rotation.renew(m.sequence, at) {
			s.motion.Orientation = m.Orientation
		}
	}
}

func within(v geom.Vec, limit float64) bool {
	return max(math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z)) <= limit
}

// plausible checks more than the length: a flip turns a part near 1 into one near -1, which keeps the length and
// mirrors the attitude. A jump is accepted if the next report jumps too.
func (s *sampler) plausible(q geom.Quat, at time.Duration) bool {
	length := math.Sqrt(dot(q, q))
	if math.Abs(length-1) > maxLengthError {
		return false
	}
	if !s.rotation.known {
		return true
	}
	last := s.motion.Orientation
	turned := 2 * math.Acos(min(math.Abs(dot(q, last))/length/math.Sqrt(dot(last, last)), 1))
	// Reports that were read together seem simultaneous, so at least a period is allowed.
	elapsed := max(at-s.rotation.at, featureInterval(requests[stepRotation].body))
	s.jumped = !s.jumped && turned > maxJump+2*s.motion.Gyro.Norm()*elapsed.Seconds()
	return !s.jumped
}

func dot(a, b geom.Quat) float64 { return a.W*b.W + a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// sample is as old as its oldest part.
func (s *sampler) sample() (_ bus.Sample, ok bool) {
	sample := bus.Sample{
		At:           min(s.rotation.at, s.gyro.at, s.acceleration.at+accelerationSlack),
		Quaternion:   s.motion.Orientation.Narrow(),
		Gyro:         s.motion.Gyro.Narrow(),
		Acceleration: s.motion.Acceleration.Narrow(),
	}
	return sample, s.rotation.known && s.gyro.known && s.acceleration.known
}
