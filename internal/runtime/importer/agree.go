package importer

import (
	"math"
	"slices"

	"github.com/trotrt/trot/control/policy"
)

// compareMetadata warns where a deploy.yaml contradicts the model. unitree_rl_mjlab's is written
// by hand, so it stays as it was when training changes.
func (d *draft) compareMetadata(doc *document) {
	m, s := d.metadata(), &d.spec
	if len(m.list("joint_names")) != len(s.Joints) || doc.Err() != nil {
		return
	}
	differs := func(what, key string) {
		d.doubtf("%s and the model's metadata disagree on %s; taking the first, but training had %s = %s", doc.name(), what, key, m.values[key])
	}
	compare := func(what, key string, values []float32) {
		m.err = nil
		trained := m.numbers(key, m.list(key), len(s.Joints))
		// People round what they copy.
		near := func(a, b float32) bool { return math.Abs(float64(a-b)) <= 0.005+0.05*math.Abs(float64(b)) }
		if m.err == nil && len(values) == len(trained) && !slices.EqualFunc(values, trained, near) {
			differs(what, key)
		}
	}
	compare("the default pose", "default_joint_pos", s.DefaultPose)
	compare("the action's scale", "action_scale", s.Action.Scale)
	if !isPlaceholder(m.numbers("", m.list("joint_stiffness"), len(s.Joints)), m.numbers("", m.list("joint_damping"), len(s.Joints))) {
		compare("the stiffness", "joint_stiffness", s.Kp)
		compare("the damping", "joint_damping", s.Kd)
	}
	sameKind := func(label string, t policy.Term) bool {
		trained, known := mjlabTerms[label]
		return !known || trained.Kind == t.Kind
	}
	if labels := m.list("observation_names"); labels != nil && len(s.Observations) == 1 && !slices.EqualFunc(labels, s.Observations[0].Terms, sameKind) {
		differs("the observation's terms", "observation_names")
	}
}
