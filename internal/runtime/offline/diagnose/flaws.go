package diagnose

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// flaws is one guess at all the ways in which the robot differs from its description.
type flaws struct {
	delay   float64 // s, from a state to the effect of its command
	imu     imuFlaws
	payload float64 // kg
	// payloadAhead is how far in front of the base's centre of mass the payload is, in m.
	payloadAhead float64
	// damping, in N·m·s/rad, and armature, in kg·m², are in every joint beyond what the description says.
	// No robot's are known well, so they are fitted, but never a cause.
	damping, armature float64
	joints            [hal.MaxJoints]jointFlaws
}

type imuFlaws struct {
	delay float64 // s
	// mounting is the roll, pitch and yaw of the logged axes in the body's.
	mounting  geom.Vec
	gyroScale float64
}

type jointFlaws struct {
	wiring
	kp, kd   float64 // factors
	limit    float64 // N·m
	friction float64 // N·m beyond the description's
}

// wiring says that a joint's true angle is sign·reading + shift, where the reading is logged as that of joint source.
// It obeys that joint's commands too.
type wiring struct {
	source      int
	sign, shift float64
}

// sound is the robot as it is described, with the host's own delay.
func sound(joints []hal.Joint, latency float64) flaws {
	f := flaws{delay: latency, imu: imuFlaws{gyroScale: 1}}
	for i, j := range joints {
		f.joints[i] = jointFlaws{wiring: wiring{source: i, sign: 1}, kp: 1, kd: 1, limit: float64(j.MaxTorque)}
	}
	return f
}

// mirror reverses a joint about an angle at which its reading is right.
func (w *wiring) mirror(about float64) {
	w.sign = -w.sign
	w.shift = 2*about - w.shift
}
