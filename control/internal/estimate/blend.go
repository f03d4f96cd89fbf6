package estimate

import (
	"time"

	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
)

const (
	// The legs correct the accelerometer within this time. Longer, and the footfalls
	// that a slow sample rate aliases show; shorter, and every slip does.
	blendTime = 0.03 // s
	// A swinging leg's own weight and inertia look like this share of the robot's weight.
	swingShare = 0.08
)

// Blend is Update under edition 0 of the rules: a complementary filter that believes every foot that seems loaded.
// Logs replay through it, so its results must keep their bits. It never has a Doubt.
func (e *Estimator) Blend(st *hal.State, torque *[hal.MaxJoints]float32, down vec.V, elapsed time.Duration) {
	dt := float32(min(elapsed, hal.WatchdogTimeout)) / 1e9
	v := e.Velocity
	var lag float32
	if st.Has&hal.HasAcceleration != 0 {
		acceleration := vec.Of(st.Acceleration).Add(down.Scale(gravity))
		turning := vec.Of(st.Gyro).Cross(v)
		v = v.Add(acceleration.Sub(turning).Scale(dt))
		lag = blendTime
	}

	var sum vec.V
	var load float32
	for i := range e.legs {
		velocity, force := e.legs[i].measure(st, torque, down, down)
		e.Force[i] = max(force, 0)
		share := max(force/e.weight-swingShare, 0)
		sum = sum.Add(velocity.Scale(share))
		load += share
	}

	// With no foot down the estimate leaks to zero, so that a robot that lies or hangs does not drift away.
	// The leak ends at a quarter of the robot's weight, and the feet are trusted in full from half of it.
	const leak = 0.01
	measured := sum.Scale(1 / (load + float32(leak*max(1-float32(4*load), 0))))
	trust := float32(min(float32(2*load)+leak, 1) * dt)
	v = v.Add(measured.Sub(v).Scale(trust / (trust + lag + 1e-3)))
	if !fmath.Finite(v.Dot(v)) {
		v = vec.V{}
	}
	e.Velocity = v
}
