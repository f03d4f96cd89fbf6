package guard

import (
	"time"

	"github.com/trotrt/trot/hal"
)

// These are tests of edition 0 of the rules. No new run uses them, but old logs must replay to the same bits.

// Target is Limit as edition 0 had it. It moves the target
// until the torque predicted at angle q and speed dq is within the limit, and so turns a wrong reading into a kick.
func Target(j *hal.Joint, target, kp, kd, q, dq float32) (safe float32, byRange, byTorque bool) {
	ranged := Clamp(target, j.Min, j.Max, j.Stand)
	eased := ease(j, ranged, kp, float32(kd*dq), q)
	return Clamp(eased, j.Min, j.Max, ranged), ranged != target, eased != ranged
}

// FrozenAngle is Encoders.Follow as edition 0 had it.
// It counts the ticks on which an angle repeats while its speed is high, and so takes noise for motion.
func (s *Sensors) FrozenAngle(st *hal.State, period, limit time.Duration) (what string) {
	for i := range s.joints {
		// Slow ticks take back what fast ones counted, or a noisy speed would add up on a joint at rest.
		// Only a new angle takes back the verdict, since holding the command slows the joint.
		same := st.Position[i] == s.position[i]
		if !same || !Within(st.Velocity[i], clearlyMoving) {
			s.stuck[i].Tick(same, period)
		} else if time.Duration(s.stuck[i]) <= limit {
			s.stuck[i] = max(s.stuck[i]-Streak(period), 0)
		}
		if time.Duration(s.stuck[i]) > limit && what == "" {
			what = s.labels[i].angle
		}
	}
	s.position = st.Position
	return what
}
