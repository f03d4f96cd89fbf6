package importer

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

func articulation(doc *document) *yamlfile.Node {
	if all := doc.Get("articulations").Entries(); len(all) == 1 {
		return all[0]
	}
	return doc.Get("articulations", "robot").Required()
}

// readDescriptors reads Isaac Lab's IO descriptors, in which every joint has its name.
func (d *draft) readDescriptors(doc *document) error {
	env := d.companion(isaacEnv)
	if env != nil && !slices.Contains(d.namedConfigs, doc.path) && d.leavesOutTerms(doc, env) {
		d.source = env.path
		return d.readEnv(env)
	}
	if err := d.openModels(false, ""); err != nil {
		return err
	}
	s, robot := &d.spec, articulation(doc)
	s.Joints = robot.Get("joint_names").Required().Texts()
	d.from["joints"] = doc.key("joint_names")
	perJoint := func(field, key string) []float32 {
		d.from[field] = doc.key(key)
		return floats(robot.Get(key).Required(), len(s.Joints))
	}
	s.DefaultPose = perJoint("default_pose", "default_joint_pos")
	s.Kp = perJoint("gains.kp", "default_joint_stiffness")
	s.Kd = perJoint("gains.kd", "default_joint_damping")
	if has(robot, "default_joint_armature") {
		if armature := perJoint("armature", "default_joint_armature"); !all(armature, 0) {
			s.Armature = armature
		}
	}
	d.setPeriod(readSeconds(doc.Get("scene", "dt")), doc.key("scene.dt"))

	terms := doc.Get("actions").Required()
	for i, n := range terms.Items() {
		class := lastName(n.Get("full_path").Text())
		control, known := isaacActions[class]
		if !known {
			d.skipped = append(d.skipped, class)
			continue
		}
		joints := n.Get("joint_names").Required().Texts()
		d.addAction(strconv.Itoa(i), joints, floats(n.Get("scale").Required(), len(joints)),
			floats(n.Get("offset").Required(), len(joints)), readPairs(n.Get("clip"), len(joints)))
		d.setControl(control, joints, doc.key("actions, full_path"))
	}
	d.endActions(doc, terms)
	d.borrowGains()

	groups := d.policyGroups()
	for _, group := range groups {
		o := policy.Observation{Name: groupName(group, len(groups)), History: isaacHistory}
		for _, n := range doc.Get("observations", group).Required().Items() {
			d.addTerm(&o, d.describedTerm(n), doc.key(n.Get("name").Text()))
		}
		s.Observations = append(s.Observations, o)
	}
	d.widthAdvice = "Isaac Lab leaves a term that it cannot describe out of the IO descriptors; " +
		"add env.yaml as a source to import that instead"
	return cmp.Or(doc.Err(), d.rename())
}

// leavesOutTerms reports whether env.yaml has more terms.
// Isaac Lab describes neither a height scan nor a group other than "policy".
func (d *draft) leavesOutTerms(doc, env *document) bool {
	return slices.ContainsFunc(d.policyGroups(), func(group string) bool {
		return has(env.Node, "observations", group) &&
			len(termsOf(env.Get("observations", group))) > len(doc.Get("observations", group).Items())
	})
}

func (d *draft) describedTerm(n *yamlfile.Node) policy.Term {
	name := n.Get("full_path")
	if !name.Present() {
		name = n.Get("name")
	}
	function := lastName(name.Text())
	t, known := isaacTerms[function]
	switch {
	case !known:
		name.Fail("%s", unknownTerm(function, isaacTerms))
	case readsIMU(function):
		d.checkIMU(d.companion(isaacEnv), function, nil)
	case readsJoints(&t):
		t.Of = n.Get("joint_names").Required().Texts()
		for _, v := range floats(n.Get("joint_vel_offsets"), len(t.Of)) {
			t.Offset = append(t.Offset, -v)
		}
		pose := pick(d.spec.DefaultPose, d.spec.Joints, t.Of)
		for i, v := range floats(n.Get("joint_pos_offsets"), len(t.Of)) {
			t.Offset = append(t.Offset, pose[i]-v)
		}
	case t.Kind == policy.CommandTerm:
		if shape := n.Get("shape"); shape.Present() && !slices.Equal(shape.Texts(), []string{"3"}) {
			shape.Fail("a velocity command has 3 values, and no other kind can be imported")
		}
		if env := d.companion(isaacEnv); env != nil {
			d.readRanges(env, n.Get("command_name"))
		}
	case t.Kind == policy.Phase:
		t.Period = d.phase(n.Get("period"))
	case t.Kind == policy.ExternalTerm && len(n.Get("shape").Items()) == 1:
		t.External.Size = n.Get("shape").Items()[0].Int(1, maxExternalSize)
	}
	checkModifiers(n.Get("extras", "modifiers"))
	d.shape(&t, n.Get("overloads"))
	if function == withoutWheel {
		d.zeroSlots(&t, d.rollingJoints())
	}
	checkFlat(&t, n.Get("overloads", "flatten_history_dim"))
	return t
}
