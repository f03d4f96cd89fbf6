package importer

import "slices"

// poweredJoints leaves out the passive joints, such as a linkage's. mjlab lists both kinds in joint_names and
// default_joint_pos, and gives gains for the powered ones alone. It returns all names if it cannot tell.
func (d *draft) poweredJoints(m *metadata) []string {
	names, count := m.list("joint_names"), len(m.list("joint_stiffness"))
	if count <= 1 {
		count = len(m.list("action_scale"))
	}
	known := d.Joints
	if known == nil && d.Robot != nil {
		known = d.Robot.JointNames()
	}
	powered := where(names, func(name string) bool { return slices.Contains(known, name) })
	if count > 1 && count < len(names) && len(powered) == count {
		return powered
	}
	return names
}

// metadataJoints sets the policy's joints and their pose.
func (d *draft) metadataJoints(m *metadata) {
	s, names := &d.spec, m.list("joint_names")
	s.Joints = d.poweredJoints(m)
	d.from["joints"] = m.key("joint_names")
	s.DefaultPose = pick(m.numbers("default_joint_pos", m.list("default_joint_pos"), len(names)), names, s.Joints)
	d.from["default_pose"] = m.key("default_joint_pos")
	d.passive = where(names, func(name string) bool { return !slices.Contains(s.Joints, name) })
	if count := len(m.list("joint_stiffness")); count > 1 && count < len(s.Joints) {
		m.fail("joint_stiffness", "found %d numbers for %d joints; if the others are passive, "+
			"name the powered ones with --robot or --joints", count, len(s.Joints))
	}
	if len(d.passive) > 0 {
		d.from["joints"] += ", without the passive " + list(d.passive)
		d.widthAdvice = "the passive joints were left out, since no motor measures them; " +
			"a policy that observes them needs an `external` term (docs/policies.md)"
	}
}
