// Package estimate finds the base's velocity, which no motor bus reports. A
// complementary filter blends the accelerometer with the legs that carry weight.
package estimate

import (
	"time"

	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
)

const (
	gravity = 9.81
	// The legs correct the accelerometer within this time. Longer, and the footfalls
	// that a slow sample rate aliases show; shorter, and every slip does.
	blendTime = 0.03 // s
	// A swinging leg's own weight and inertia look like this share of the robot's weight.
	swingShare = 0.08
)

// Estimator follows one robot.
type Estimator struct {
	// Velocity is in the body frame, and is all that carries over between ticks.
	Velocity vec.V
	// Force is how hard each foot presses on the ground, in N.
	Force [hal.MaxFeet]float32

	legs   []leg
	weight float32
}

// New returns nil for a robot whose legs or mass are not described.
func New(d *hal.Description) *Estimator {
	e := &Estimator{}
	for _, b := range d.Bodies {
		e.weight += float32(float32(b.Mass) * gravity)
	}
	for _, foot := range d.Feet {
		e.legs = append(e.legs, newLeg(d, foot))
	}
	if len(e.legs) == 0 || !(e.weight > 0) {
		return nil
	}
	return e
}

// Update takes a plausible state, the joint torques, the direction of gravity, and the time since the last update.
func (e *Estimator) Update(st *hal.State, torque *[hal.MaxJoints]float32, down vec.V, elapsed time.Duration) {
	dt := float32(min(elapsed, hal.WatchdogTimeout)) / 1e9
	v, lag := e.Velocity, float32(0)
	if st.Has&hal.HasAcceleration != 0 {
		change := vec.Of(st.Acceleration).Add(down.Scale(gravity)).Sub(vec.Of(st.Gyro).Cross(v))
		v, lag = v.Add(change.Scale(dt)), blendTime
	}

	var sum vec.V
	var load float32
	for i := range e.legs {
		velocity, force := e.legs[i].measure(st, torque, down)
		e.Force[i] = max(force, 0)
		share := max(force/e.weight-swingShare, 0)
		sum, load = sum.Add(velocity.Scale(share)), load+share
	}
	// With no foot down the estimate leaks to zero, so that a robot that lies or hangs does not drift away.
	const leak = 0.01
	measured := sum.Scale(1 / (load + float32(leak*max(1-float32(4*load), 0))))
	trust := float32(min(float32(2*load)+leak, 1) * dt)
	v = v.Add(measured.Sub(v).Scale(trust / (trust + lag + 1e-3)))
	if !fmath.Finite(v.Dot(v)) {
		v = vec.V{}
	}
	e.Velocity = v
}
