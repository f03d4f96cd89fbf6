package preflight

import (
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// gainAsymmetry is a share. Exporters round to three digits.
	gainAsymmetry = 0.01
	// poseAsymmetry, in rad, allows for such rounding too.
	poseAsymmetry = 0.02

	// Two joints mirror each other if they do so within mirrorTolerance, in m, which allows for a URDF's rounding.
	mirrorTolerance = 0.005
	// A joint within minOffCenter, in m, of the body's middle is on neither side.
	minOffCenter = 0.01
)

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
	lists := []struct {
		key           string
		values        []float32
		share, margin float64
	}{
		{key: "gains.kp", values: spec.Kp, share: gainAsymmetry},
		{key: "gains.kd", values: spec.Kd, share: gainAsymmetry},
		{key: "action.scale", values: scale, share: gainAsymmetry},
		{key: "default_pose", values: spec.DefaultPose, margin: poseAsymmetry},
	}
	for _, list := range lists {
		for _, pair := range pairs {
			// Signs depend on the axes.
			a, b := list.values[pair[0]], list.values[pair[1]]
			x, y := math.Abs(float64(a)), math.Abs(float64(b))
			if math.Abs(x-y) > list.share*max(x, y)+list.margin {
				f.add("symmetry", Warning, "%s is not left-right symmetric: %g for %s, %g for %s\n"+
					"  is it in the order of `joints`?",
					list.key, a, spec.Joints[pair[0]], b, spec.Joints[pair[1]])
				break
			}
		}
	}
	if len(*f) == before {
		f.add("symmetry", OK, "gains, action scale and default pose are left-right symmetric in %d pairs of joints",
			len(pairs))
	}
}

// mirrorPairs pairs left joints with right ones: by name, or else by where they are on the robot.
func mirrorPairs(joints []string, robot *hal.Description) (pairs [][2]int) {
	places := jointPlaces(robot)
	for i, name := range joints {
		j := slices.IndexFunc(joints, func(other string) bool { return mirrorsName(name, other) })
		if left, ok := places[name]; ok && j < 0 && left.at.Array()[1] > minOffCenter {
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
	return p.depth == other.depth && geom.V(a).Sub(other.at).Norm() < mirrorTolerance
}

func jointPlaces(robot *hal.Description) map[string]place {
	if robot == nil || robot.Validate() != nil {
		return nil
	}
	places := map[string]place{}
	rotations := make([]geom.Mat, len(robot.Bodies))
	bodyPlaces := make([]place, len(robot.Bodies))
	for i, b := range robot.Bodies {
		if b.Parent < 0 {
			rotations[i] = geom.Identity()
			continue
		}
		parent := bodyPlaces[b.Parent]
		offset := rotations[b.Parent].Apply(geom.V(b.Origin.Position))
		bodyPlaces[i] = place{at: parent.at.Add(offset), depth: parent.depth + 1}
		rotation := geom.M(b.Origin.Rotation)
		rotations[i] = rotations[b.Parent].Mul(&rotation)
		places[robot.Joints[b.Joint].Name] = bodyPlaces[i]
	}
	return places
}
