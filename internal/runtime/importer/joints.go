package importer

import (
	"slices"

	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/yamlfile"
)

// rename puts --joints in place of the names that the source gives.
func (d *draft) rename() error {
	if d.Joints == nil {
		return nil
	}
	s := &d.spec
	if len(d.Joints) != len(s.Joints) {
		return safetext.Errorf("--joints has %d names, expected %d, one for each of: %s",
			len(d.Joints), len(s.Joints), list(s.Joints))
	}
	if reordered(d.Joints, s.Joints) {
		if d.Preset == "" {
			return safetext.Errorf("--joints gives another order than %s: %s\n"+
				"  leave it out; it only renames the joints of a source that names them",
				d.from["joints"], list(s.Joints))
		}
		// The same joints in another order: each keeps its own pose, gains and scale.
		for _, values := range []*[]float32{&s.DefaultPose, &s.Kp, &s.Kd, &s.Action.Scale} {
			*values = pick(*values, s.Joints, d.Joints)
		}
	}
	if s.Action.Joints != nil {
		s.Action.Joints = pick(d.Joints, s.Joints, s.Action.Joints)
	}
	for _, o := range s.Observations {
		for i := range o.Terms {
			if t := &o.Terms[i]; t.Of != nil && terms.Find(t.Kind).Of == terms.OfJoints {
				t.Of = pick(d.Joints, s.Joints, t.Of)
			}
		}
	}
	s.Joints = d.Joints
	d.from["joints"] = "--joints"
	return nil
}

// reordered reports whether b has the names of a, in another order.
func reordered(a, b []string) bool {
	return !slices.Equal(a, b) && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// nameIndexes names the joints of a list of hardware indexes, which stands at n.
// stated are the names that the source gives them, if any, and statedIn says where.
func (d *draft) nameIndexes(
	n *yamlfile.Node, indexes []int, stated []string, statedIn string,
) (names []string, from string) {
	var wired []string // the names of the robot's joints at those indexes
	if r := d.Robot; r != nil && r.OrderKnown {
		wired = at(r.JointNames(), indexes)
	}
	switch {
	case d.Joints != nil:
		if len(d.Joints) != len(indexes) {
			n.Fail("there are %d joints here, but --joints has %d names", len(indexes), len(d.Joints))
		}
		return d.Joints, "--joints"
	case stated != nil && (wired == nil || !slices.ContainsFunc(stated, d.robotLacks)):
		if wired != nil && !slices.Equal(wired, stated) {
			d.warnf("robot %s numbers its motors differently from %s; the joints are matched by name",
				d.Robot.Name, statedIn)
		}
		return stated, statedIn
	case wired != nil:
		if stated != nil {
			d.doubtf("robot %s lacks the joint names of %s; "+
				"the joints are matched by their place in the robot's order", d.Robot.Name, statedIn)
		}
		return wired, safetext.Sprintf("%s, through the order of robot %s", n.Key(), d.Robot.Name)
	case d.Robot == nil:
		n.Fail("the joints have hardware indexes and no names\n" +
			"  give --robot, whose order names them, or --joints with the names in the policy's order")
	case !d.Robot.OrderKnown:
		n.Fail("these are hardware indexes, and the joint order of %s means nothing\n"+
			"  give a robot.yaml that lists `joints` in the hardware's order, "+
			"or --joints with the names in the policy's order", d.Robot.Source)
	default:
		n.Fail("hardware index %d is past the %d joints of robot %s; is this policy for another robot?",
			slices.Max(indexes), len(d.Robot.Joints), d.Robot.Name)
	}
	return nil, ""
}

func (d *draft) robotLacks(name string) bool { return !slices.Contains(d.Robot.JointNames(), name) }
