package importer

import (
	"cmp"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

var mjswanTerms = map[string]policy.Term{
	"BaseLinearVelocity":    {Kind: policy.LinearVelocity},
	"BaseAngularVelocity":   {Kind: policy.AngularVelocity},
	"ProjectedGravity":      {Kind: policy.Gravity},
	"ProjectedGravityB":     {Kind: policy.Gravity},
	"JointPositions":        {Kind: policy.JointPosition},
	"JointPos":              {Kind: policy.JointPosition},
	"JointVelocities":       {Kind: policy.JointVelocity},
	"PreviousActions":       {Kind: policy.LastAction},
	"PrevActions":           {Kind: policy.LastAction},
	"SimpleVelocityCommand": {Kind: policy.CommandTerm},
}

func isMjswan(root *yamlfile.Node, _ string) bool { return has(root, "obs_config") }

// readMjswan reads the JSON that mjswan keeps beside a model.
func (d *draft) readMjswan(doc *document) error {
	if err := d.openModels(false, d.mjswanModel(doc)); err != nil {
		return err
	}
	s := &d.spec
	s.Joints = mjswanJoints(doc.Get("policy_joint_names").Required())
	d.from["joints"] = doc.key("policy_joint_names")
	s.RateHz = 50
	d.from["rate_hz"] = "mjswan's fixed rate"
	s.DefaultPose = d.perJoint("default_pose", doc, doc.Get("default_joint_pos"))
	s.Action.Scale = d.perJoint("action.scale", doc, doc.Get("action_scale"))
	if doc.Get("control_type").Choice("joint_position", "torque") == 1 {
		s.Action.Control = repeat(policy.TorqueControl, len(s.Joints))
		s.Kp, s.Kd = make([]float32, len(s.Joints)), make([]float32, len(s.Joints))
		const unused = "a torque is applied as it is"
		d.from["action.control"] = doc.key("control_type")
		d.from["gains.kp"] = unused
		d.from["gains.kd"] = unused
	} else {
		s.Kp = d.perJoint("gains.kp", doc, doc.Get("stiffness"))
		s.Kd = d.perJoint("gains.kd", doc, doc.Get("damping"))
	}
	d.mjswanPorts(doc)
	d.widthAdvice = "a term with no history_steps was taken as one frame; " +
		"some versions of mjswan give it more, so state it"
	return cmp.Or(doc.Err(), d.rename())
}

// mjswanModel is the file that has the JSON's own name, or else the one that it names.
func (d *draft) mjswanModel(doc *document) string {
	for _, file := range d.models {
		if sameStem(file, doc.path) {
			return fileName(file)
		}
	}
	if has(doc.Node, "onnx", "path") {
		return fileName(doc.Get("onnx", "path").Text())
	}
	return ""
}

// mjswanJoints drops the name of the MuJoCo entity, as in "robot/FL_hip_joint".
func mjswanJoints(n *yamlfile.Node) []string { return each(n.Texts(), fileName) }

// mjswanPorts makes an observation for each input. The JSON labels the model's inputs and outputs by position.
func (d *draft) mjswanPorts(doc *document) {
	net, meta := d.networks[0], doc.Get("onnx", "meta")
	inputs, outputs := net.model.Inputs(), net.model.Outputs()
	labels := meta.Get("in_keys").Texts()
	if labels == nil {
		labels = each(doc.Get("obs_config").Entries(), (*yamlfile.Node).Key)
	} else if len(labels) != len(inputs) {
		meta.Get("in_keys").Fail("there are %d keys, but %s has %d inputs: %s",
			len(labels), net.path, len(inputs), describe(inputs))
	}
	if len(labels) != len(inputs) {
		inputs = net.inputs
	}
	for i, key := range meta.Get("out_keys").Items() {
		switch {
		case i >= len(outputs):
		case !key.IsList() && key.Text() == "action" && d.Action == "":
			d.namedAction = outputs[i].Name
		case key.IsList() && len(key.Items()) == 2: // ["next", LABEL] is the next value of a recurrent input
			words := each(key.Items(), (*yamlfile.Node).Text)
			if in := slices.Index(labels, words[1]); words[0] == "next" && in >= 0 && in < len(inputs) {
				net.state[inputs[in].Name] = outputs[i].Name
			}
		}
	}
	for i, label := range labels[:min(len(labels), len(inputs))] {
		if _, isState := net.state[inputs[i].Name]; isState {
			continue
		}
		group := doc.Get("obs_config", label)
		if !group.Present() {
			group.Fail("nothing here feeds the input %q, and it is no recurrent state", label)
		}
		d.mjswanGroup(doc, group, groupName(label, len(doc.Get("obs_config").Entries())))
		d.inputs = append(d.inputs, inputs[i].Name)
	}
}

// mjswanGroup reads a list of terms, each with a history of its own, or whole frames of components.
func (d *draft) mjswanGroup(doc *document, group *yamlfile.Node, name string) {
	o := policy.Observation{Name: name, History: policy.History{ByTerm: true, NewestFirst: true, FillFirst: true}}
	items := group
	if group.IsMap() {
		items = group.Get("components").Required()
		o.History.ByTerm = false
		o.History.Frames = group.Get("history_steps").IntOr(1, maxFrames, 0)
	}
	for _, n := range items.Items() {
		t := d.mjswanTerm(doc, n)
		if t.Frames > 1 && group.IsMap() {
			n.Fail("a history within a history cannot be imported")
		}
		from := doc.key("obs_config: " + n.Get("name").Text())
		if t.Kind != policy.LastAction || t.Frames < 2 || !n.Get("transpose").Bool() {
			d.addTerm(&o, t, from)
			continue
		}
		for i, joint := range d.elements(&t) { // each joint's past stands together
			one := policy.Term{Kind: t.Kind, Of: []string{joint}, Frames: t.Frames, Scale: at(t.Scale, []int{i})}
			d.addTerm(&o, one, from)
		}
	}
	d.from["history"] = doc.key("history_steps")
	d.spec.Observations = append(d.spec.Observations, o)
}

func (d *draft) mjswanTerm(doc *document, n *yamlfile.Node) policy.Term {
	name := n.Get("name")
	t, known := mjswanTerms[name.Text()]
	if !known {
		name.Fail("%s", unknownTerm(name.Text(), mjswanTerms))
	}
	t.Frames = n.Get("history_steps").IntOr(1, maxFrames, 0)
	if steps := n.Get("pos_steps"); steps.Present() {
		ages := indexes(steps)
		t.Frames = len(ages)
		if steps.Err() == nil && (!slices.IsSorted(ages) || slices.Max(ages) != len(ages)-1) {
			steps.Fail("steps other than 0, 1, 2 and so on cannot be imported; write policy.yaml with `ages`")
		}
	}
	// The word "isaac" in place of a list changes nothing.
	if joints := n.Get("joint_names"); readsJoints(&t) && joints.IsList() {
		t.Of = mjswanJoints(joints)
	}
	t.Absolute = t.Kind == policy.JointPosition && !n.Get("subtract_default").Bool()
	if t.Kind == policy.LinearVelocity && n.Get("world_frame").Bool() {
		d.doubtf("%s asks for the linear velocity in the world's frame, and Trot gives it in the body's", doc.name())
	}
	d.readScale(&t, n.Get("scale"))
	return t
}
