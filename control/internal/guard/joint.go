package guard

// Within reports whether v is a number from -limit to limit.
func Within(v, limit float32) bool { return v >= -limit && v <= limit }

// Clamp returns v in [lo, hi], and fallback in place of NaN.
func Clamp(v, lo, hi, fallback float32) float32 {
	if v != v {
		v = fallback
	}
	return min(max(v, lo), hi)
}

// Velocity limits one axis of the velocity command to [lo, hi]. Zero is always
// allowed, whatever the policy was trained on: a lost operator must stop the robot.
func Velocity(v, lo, hi float32) float32 { return Clamp(v, min(lo, 0), max(hi, 0), 0) }

// Slew moves from toward to by at most step.
func Slew(from, to, step float32) float32 { return Clamp(to, from-step, from+step, from) }
