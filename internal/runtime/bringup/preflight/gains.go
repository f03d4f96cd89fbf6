package preflight

import (
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

const (
	// Published policies have kd/kp from 0.014 to 0.09 s.
	maxDampingRatio = 0.3
	// They reach their torque limit at errors from 0.6 to 4 rad.
	minSpan, maxSpan = 0.08, 10
)

// gains reports each kind of doubt once, for the first joint that has it.
func (f *Findings) gains(spec *policy.Spec, robot *hal.Description) {
	before := len(*f)
	told := map[string]bool{}
	for i, control := range spec.Controls() {
		if !control.Angular() {
			continue // it has no kp to hold its kd against
		}
		name := spec.Joints[i]
		kp, kd := spec.Kp[i], spec.Kd[i]
		tell := func(level Level, format string, args ...any) {
			if !told[format] {
				told[format] = true
				f.add("gains", level, "%s has kp %g and kd %g"+format, append([]any{name, kp, kd}, args...)...)
			}
		}
		switch {
		case kd > kp:
			tell(Failure, "; are they swapped?")
			continue
		case kd > maxDampingRatio*kp:
			tell(Warning, ", which is heavy damping; kd is usually under a tenth of kp")
		case kd == 0:
			tell(Warning, ", so nothing damps it")
		}
		if robot == nil {
			continue
		}
		j := slices.Index(robot.JointNames(), name)
		if j < 0 {
			continue
		}
		torque := robot.Joints[j].MaxTorque
		switch {
		case torque/kp < minSpan:
			tell(Warning, ", so an error of %.2g rad takes all its %g N·m; are these the gains of a larger robot?",
				torque/kp, torque)
		case torque/kp > maxSpan:
			tell(Warning, ", which is too soft to use its %g N·m, and may not hold the robot up", torque)
		}
	}
	if len(*f) == before {
		f.add("gains", OK, "the gains are plausible")
	}
}
