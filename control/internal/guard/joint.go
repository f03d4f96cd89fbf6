// Package guard holds the safety tests themselves; package control decides what
// follows from them. Every comparison is written so that NaN takes the safe branch.
package guard

import "github.com/trotrt/trot/hal"

// Within reports whether v is a number from -limit to limit.
func Within(v, limit float32) bool { return v >= -limit && v <= limit }

// Clamp returns v in [lo, hi], and fallback in place of NaN.
func Clamp(v, lo, hi, fallback float32) float32 {
	if v != v {
		v = fallback
	}
	return min(max(v, lo), hi)
}

// Target limits a joint's target so that the PD torque predicted at angle q and
// speed dq stays within the joint's limit, and then to the joint's range, which wins.
// Whatever it is given, the result is in range. It also says which limits acted.
func Target(j *hal.Joint, target, kp, kd, q, dq float32) (safe float32, byRange, byTorque bool) {
	ranged := Clamp(target, j.Min, j.Max, j.Stand)
	drag := float32(kd * dq)
	eased := min(max(ranged, q+(drag-j.MaxTorque)/kp), q+(drag+j.MaxTorque)/kp)
	return Clamp(eased, j.Min, j.Max, ranged), ranged != target, eased != ranged
}

// Velocity limits one axis of the velocity command to [lo, hi]. Zero is always
// allowed, whatever the policy was trained on: a lost operator must stop the robot.
func Velocity(v, lo, hi float32) float32 { return Clamp(v, min(lo, 0), max(hi, 0), 0) }

// Slew moves from toward to by at most step.
func Slew(from, to, step float32) float32 { return Clamp(to, from-step, from+step, from) }
