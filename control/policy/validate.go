package policy

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/safetext"
)

// The limits of one policy. The lowest rate keeps a period within a third of a device's watchdog. The others are far
// beyond any known policy, and keep a mistyped file from taking all the memory or overflowing the arithmetic.
const (
	minRateHz, maxRateHz = 30, 1000
	maxCommands          = 64
	maxNetworks          = 16
	maxFrames            = 1000
	maxValues            = 1 << 20 // in all observations, history included
	maxGain              = 10_000
	maxArmature          = 100 // kg·m², as for a robot
	maxHalfRange         = 1e6 // of Action.ToLimits
)

// Error is a mistake in a Spec.
type Error struct {
	Field string // as policy.yaml spells it, such as "observations.obs.terms[2]"
	Err   error
}

func (e *Error) Error() string { return safetext.Line(e.Field) + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

func errorAt(field, format string, args ...any) error {
	return &Error{field, safetext.Errorf(format, args...)}
}

func numbered(n int) []string {
	names := make([]string, max(0, min(n, maxValues)))
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

// indexes finds each of names in all.
func indexes(field, what string, names, all []string) ([]int, error) {
	out := make([]int, len(names))
	for i, name := range names {
		out[i] = slices.Index(all, name)
		if out[i] < 0 {
			return nil, errorAt(field, "there is no %s %q; did you mean %q?", what, name, safetext.Nearest(name, all))
		}
	}
	return out, nil
}

func distinct(field string, names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if name == "" || seen[name] {
			return errorAt(field, "the name %q is empty or appears twice", name)
		}
		seen[name] = true
	}
	return nil
}

// spread makes n numbers of n, of one, or of none, in which case each is fallback.
func spread(field string, values []float32, n int, fallback float32) ([]float32, error) {
	switch {
	case !allFinite(values):
		return nil, errorAt(field, "the numbers must be finite")
	case len(values) == 0:
		return slices.Repeat([]float32{fallback}, n), nil
	case len(values) == n:
		return values, nil
	case len(values) == 1:
		return slices.Repeat(values, n), nil
	}
	return nil, errorAt(field, "found %d numbers, expected 1 or %d", len(values), n)
}

// allFinite needs no branch for each value: v - v is 0 for a finite v, and NaN for any other.
func allFinite(values []float32) bool {
	var sum float32
	for _, v := range values {
		sum += v - v
	}
	return sum == 0
}

func (r *Range) validate(field string) error {
	if r != nil && (!allFinite(r[:]) || r[0] > r[1]) {
		return errorAt(field, "%g is not a finite range from low to high", *r)
	}
	return nil
}

func (s *Spec) validate() error {
	if !(s.RateHz >= minRateHz && s.RateHz <= maxRateHz) {
		return errorAt("rate_hz", "found %g, expected %d to %d; "+
			"at a lower rate a period is over a third of the device's watchdog", s.RateHz, minRateHz, maxRateHz)
	}
	n := len(s.Joints)
	if n < 1 || n > hal.MaxJoints {
		return errorAt("joints", "found %d joints, expected 1 to %d", n, hal.MaxJoints)
	}
	if err := distinct("joints", s.Joints); err != nil {
		return err
	}
	if len(s.DefaultPose) != n || !allFinite(s.DefaultPose) {
		return errorAt("default_pose", "expected %d finite angles", n)
	}
	if len(s.Kp) != n || len(s.Kd) != n {
		return errorAt("gains", "expected a kp and a kd for each of %d joints", n)
	}
	absurd := func(a float32) bool { return !(a >= 0 && a <= maxArmature) }
	if len(s.Armature) != 0 && len(s.Armature) != n || slices.ContainsFunc(s.Armature, absurd) {
		return errorAt("armature", "expected 0 to %d kg·m² for each of %d joints", maxArmature, n)
	}
	if err := s.validateControls(); err != nil {
		return err
	}
	if len(s.Networks) < 1 || len(s.Networks) > maxNetworks {
		return errorAt("networks", "found %d networks, expected 1 to %d", len(s.Networks), maxNetworks)
	}
	return s.validateCommands()
}

func (s *Spec) validateCommands() error {
	if len(s.Commands) > maxCommands {
		return errorAt("commands", "found %d commands; the limit is %d", len(s.Commands), maxCommands)
	}
	for i, c := range s.Commands {
		field := fmt.Sprintf("commands[%d]", i)
		if err := c.Range.validate(field); err != nil {
			return err
		}
		velocity := slices.ContainsFunc(VelocityCommands(), func(v Command) bool { return v.Name == c.Name })
		if velocity && c.Default != 0 {
			return errorAt(field, "%s takes no default: with no command the robot must stay where it is", c.Name)
		}
		if !velocity && (!fmath.Finite(c.Default) || c.Range.clamp(c.Default) != c.Default) {
			return errorAt(field, "the default %g is outside the range %g", c.Default, c.Range)
		}
	}
	return distinct("commands", s.commandNames())
}
