package attitude

import (
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	gravity = 9.81
	// response, in rad/s, trades the gyro's errors against the false tilt that a change of speed gives: 0.9° for 1 m/s.
	response = 0.3
	// unsettledResponse holds the tilt until the bias is known.
	unsettledResponse = 3
	// biasShare is how fast a moving sensor learns its bias, as a share of the response.
	biasShare = 0.1
	// maxGap, in seconds, is the longest time that one gyro sample can stand for.
	maxGap = 0.1
	// twiceDamping gives the filter's two fast poles a damping ratio of 0.7.
	twiceDamping = 1.4
)

var up = geom.Vec{Z: 1}

// Filter is ready as its zero value. It does not allocate.
type Filter struct {
	orientation geom.Quat
	bias        geom.Vec
	lastGyro    geom.Vec
	drift       geom.Vec // the horizontal velocity, leaking away
	rest        rest
	settled     bool
}

// Update takes a sample, in rad/s and m/s², that came dt seconds after the last.
func (f *Filter) Update(gyro, acceleration geom.Vec, dt float64) {
	rate := gyro.Add(f.lastGyro).Scale(0.5).Sub(f.bias)
	f.lastGyro = gyro
	if f.orientation == (geom.Quat{}) {
		f.orientation = geom.Quat{W: 1}
		dt = math.Inf(1) // the first sample is taken as one after a gap
	}
	if dt > maxGap {
		f.rest = rest{}
		f.level(acceleration, 1)
		return
	}

	// The three gains put two poles at w, and one at biasShare·w.
	w := float64(unsettledResponse)
	if f.settled {
		w = response
	}
	toWorld := f.orientation.Mat()
	tilt := f.drift.Cross(up).Scale(1 / gravity)
	correction := tilt.Scale((1 + twiceDamping*biasShare) * w * w)
	f.orientation = f.orientation.Turned(toWorld.Apply(rate).Add(correction).Scale(dt))
	f.bias = f.bias.Sub(toWorld.Undo(tilt).Scale(biasShare * w * w * w * dt))

	toWorld = f.orientation.Mat()
	horizontal := toWorld.Apply(acceleration).Across(up)
	leak := f.drift.Scale((twiceDamping + biasShare) * w)
	f.drift = f.drift.Add(horizontal.Sub(leak).Scale(dt))

	if f.rest.add(gyro, acceleration, dt) {
		f.learnAtRest()
	}
}

// learnAtRest takes what a still gyro reads for its bias, and what the accelerometer reads for up.
func (f *Filter) learnAtRest() {
	// A steady turn about the vertical looks like rest, so a known bias jumps only if that lasts.
	const smallChange, longRest = 0.01, 20 // rad/s, windows
	change := f.rest.gyro.Sub(f.bias)
	share := 0.25 // of the change, so that a few windows are averaged
	if !f.settled {
		share = 1
	} else if change.Norm() > smallChange && f.rest.windows < longRest {
		return
	}
	f.bias = f.bias.Add(change.Scale(share))
	f.settled = true
	f.level(f.rest.acceleration, share)
}

// level turns by a share of the shortest way that makes the acceleration point up.
func (f *Filter) level(acceleration geom.Vec, share float64) {
	toWorld := f.orientation.Mat()
	felt := toWorld.Apply(acceleration)
	axis := felt.Cross(up)
	angle := share * math.Atan2(axis.Norm(), felt.Z)
	if axis.Norm() == 0 {
		axis.X = 1
	}
	// Turned takes the tangent of half the angle, which is finite for a quarter turn.
	half := axis.Scale(2 * math.Tan(angle/4) / axis.Norm())
	f.orientation = f.orientation.Turned(half).Turned(half)
	f.drift = geom.Vec{}
}

// Orientation turns the sensor's axes into the world's.
func (f *Filter) Orientation() geom.Quat { return f.orientation }

// Bias is what the gyro reads when it does not turn.
func (f *Filter) Bias() geom.Vec { return f.bias }

// Settled reports that the sensor has been still for long enough to measure the bias.
func (f *Filter) Settled() bool { return f.settled }
