package importer

import (
	"math"
	"slices"

	"github.com/trotrt/trot/control/policy"
)

// compareMetadata keeps a doubt wherever a config contradicts the model. unitree_rl_mjlab's deploy.yaml is written
// by hand, so it stays as it was when training changes.
func (d *draft) compareMetadata(doc *document) {
	m, s := d.metadata(), &d.spec
	if !isMjlabMetadata(m) || doc.Err() != nil {
		return
	}
	differs := func(what, key string) {
		d.doubtf("%s and the model's metadata disagree on %s; taking the first, but training had %s = %s",
			doc.name(), what, key, m.values[key])
	}
	names, powered := m.list("joint_names"), d.poweredJoints(m)
	switch {
	case reordered(powered, s.Joints):
		differs("the joints' order", "joint_names")
	case len(names) == len(s.Joints): // perhaps under other names
		names, powered = s.Joints, s.Joints
	}
	compare := func(what, key string, order []string, values []float32, of []string) {
		m.err = nil
		trained := pick(m.numbers(key, m.list(key), len(order)), order, of)
		named := !slices.ContainsFunc(of, func(name string) bool { return !slices.Contains(order, name) })
		if m.err == nil && named && len(values) == len(of) && !slices.EqualFunc(values, trained, copied) {
			differs(what, key)
		}
	}
	compare("the default pose", "default_joint_pos", names, s.DefaultPose, s.Joints)
	compare("the action's scale", "action_scale", powered, s.Action.Scale, s.ActionJoints())
	gains := func(key string) []float32 { return m.numbers(key, m.list(key), len(powered)) }
	if !isPlaceholder(gains("joint_stiffness"), gains("joint_damping")) {
		compare("the stiffness", "joint_stiffness", powered, s.Kp, s.Joints)
		compare("the damping", "joint_damping", powered, s.Kd, s.Joints)
	}
	if len(s.Observations) == 1 {
		d.compareMetadataTerms(m, &s.Observations[0], differs)
	}
}

// copied reports whether a is b, as people round what they copy: to two decimals, or to two significant digits.
func copied(a, b float32) bool { return math.Abs(float64(a-b)) <= 0.005+0.05*math.Abs(float64(b)) }

func (d *draft) compareMetadataTerms(m *metadata, o *policy.Observation, differs func(what, key string)) {
	sameKind := func(label string, t policy.Term) bool {
		trained, known := mjlabTerms[label]
		return !known || trained.Kind == t.Kind || trained.Kind == policy.ExternalTerm
	}
	labels := m.list("observation_names")
	if !slices.EqualFunc(labels, o.Terms, sameKind) {
		differs("the observation's terms", "observation_names")
		return
	}
	for i, t := range o.Terms {
		m.err = nil
		count := max(1, len(d.elements(&t)))
		if t.Scale == nil {
			t.Scale = []float32{1}
		}
		scale := m.ofTerm("scale", i, count)
		frames := m.ofTerm("history_length", i, 1)
		if m.err != nil {
			continue
		}
		if scale != nil && !slices.EqualFunc(slices.Repeat(t.Scale, count/len(t.Scale)), scale, copied) {
			differs("the scale of "+labels[i], m.termKey("scale"))
		}
		taken := framesOf(o, &t)
		if frames != nil && max(1, frames[0]) != float32(taken) {
			differs("the history of "+labels[i], m.termKey("history_length"))
		}
	}
}

// termKey is a setting's key in the spelling that the file has.
func (m *metadata) termKey(setting string) string {
	if early := "observation_term_" + setting; m.list(early) != nil {
		return early
	}
	return "observation_terms_" + setting
}
