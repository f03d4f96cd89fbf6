package preflight

import (
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Published policies have kd/kp from 0.014 to 0.09 s, and reach their torque limit at errors from 0.6 to 4 rad.
const (
	maxDampingRatio    = 0.3
	minSpan, maxSpan   = 0.08, 10
	gainAsymmetry      = 0.01 // as a share; exporters round to three digits
	poseAsymmetry      = 0.02 // rad
	mirroredWithinM    = 0.005
	mirroredOffCenterM = 0.01
)

// gains reports each kind of doubt once, for the first joint that has it.
func (f *Findings) gains(spec *policy.Spec, robot *hal.Description) {
	before, told := len(*f), map[string]bool{}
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
		switch torque := robot.Joints[j].MaxTorque; {
		case torque/kp < minSpan:
			tell(Warning, ", so an error of %.2g rad takes all its %g N·m; are these the gains of a larger robot?", torque/kp, torque)
		case torque/kp > maxSpan:
			tell(Warning, ", which is too soft to use its %g N·m, and may not hold the robot up", torque)
		}
	}
	if len(*f) == before {
		f.add("gains", OK, "the gains are plausible")
	}
}

// symmetry finds lists that are in another order than the joints.
func (f *Findings) symmetry(spec *policy.Spec, robot *hal.Description) {
	pairs := mirrorPairs(spec.Joints, robot)
	if len(pairs) == 0 {
		return
	}
	scale := make([]float32, len(spec.Joints))
	for i, name := range spec.ActionJoints() {
		scale[slices.Index(spec.Joints, name)] = element(spec.Action.Scale, i, 1)
	}
	before := len(*f)
	for _, list := range []struct {
		key           string
		values        []float32
		share, margin float64
	}{
		{"gains.kp", spec.Kp, gainAsymmetry, 0}, {"gains.kd", spec.Kd, gainAsymmetry, 0},
		{"action.scale", scale, gainAsymmetry, 0}, {"default_pose", spec.DefaultPose, 0, poseAsymmetry},
	} {
		for _, pair := range pairs {
			// Signs depend on the axes.
			a, b := list.values[pair[0]], list.values[pair[1]]
			x, y := math.Abs(float64(a)), math.Abs(float64(b))
			if math.Abs(x-y) > list.share*max(x, y)+list.margin {
				f.add("symmetry", Warning, "%s is not left-right symmetric: %g for %s, %g for %s\n  is it in the order of `joints`?",
					list.key, a, spec.Joints[pair[0]], b, spec.Joints[pair[1]])
				break
			}
		}
	}
	if len(*f) == before {
		f.add("symmetry", OK, "gains, action scale and default pose are left-right symmetric in %d pairs of joints", len(pairs))
	}
}

// mirrorPairs pairs left joints with right ones: by name, or else by where they are on the robot.
func mirrorPairs(joints []string, robot *hal.Description) (pairs [][2]int) {
	places := jointPlaces(robot)
	for i, name := range joints {
		j := slices.IndexFunc(joints, func(other string) bool { return mirrorsName(name, other) })
		if left, ok := places[name]; ok && j < 0 && left.at.Array()[1] > mirroredOffCenterM {
			j = slices.IndexFunc(joints, func(other string) bool { return left.mirrors(places[other]) })
		}
		if j >= 0 {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	return pairs
}

func mirrorsName(left, right string) bool {
	for _, swap := range [][2]string{{"L", "R"}, {"l", "r"}, {"left", "right"}, {"Left", "Right"}, {"LEFT", "RIGHT"}} {
		for i := range left {
			if rest, ok := strings.CutPrefix(left[i:], swap[0]); ok && left[:i]+swap[1]+rest == right {
				return true
			}
		}
	}
	return false
}

// place is where a joint is with all angles zero, and how far down its leg.
type place struct {
	at    geom.Vec
	depth int
}

func (p place) mirrors(other place) bool {
	a := p.at.Array()
	a[1] = -a[1]
	return p.depth == other.depth && geom.V(a).Sub(other.at).Norm() < mirroredWithinM
}

func jointPlaces(robot *hal.Description) map[string]place {
	if robot == nil || robot.Validate() != nil {
		return nil
	}
	places := map[string]place{}
	turns, spots := make([]geom.Mat, len(robot.Bodies)), make([]place, len(robot.Bodies))
	for i, b := range robot.Bodies {
		if b.Parent < 0 {
			turns[i] = geom.Identity()
			continue
		}
		parent, turn := spots[b.Parent], geom.M(b.Origin.Rotation)
		spots[i] = place{parent.at.Add(turns[b.Parent].Apply(geom.V(b.Origin.Position))), parent.depth + 1}
		turns[i] = turns[b.Parent].Mul(&turn)
		places[robot.Joints[b.Joint].Name] = spots[i]
	}
	return places
}
