package importer

import (
	"maps"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// deployTerms are known by their key.
var deployTerms = func() map[string]policy.Term {
	terms := maps.Clone(isaacTerms)
	terms["velocity_commands"] = terms["generated_commands"]
	delete(terms, "generated_commands")
	return terms
}()

// readDeploy reads the deploy.yaml of unitree_rl_lab and unitree_rl_mjlab.
func (d *draft) readDeploy(doc *document) error {
	if err := d.openModels(false, ""); err != nil {
		return err
	}
	s := &d.spec
	var motors []int
	s.Joints, motors, d.from["joints"] = d.deployJoints(doc)
	if err := doc.Err(); err != nil {
		return err
	}
	if n := doc.Get("step_dt"); n.Present() {
		d.setPeriod(readSeconds(n), doc.key("step_dt"))
	}
	s.DefaultPose = floats(doc.Get("default_joint_pos").Required(), len(motors))
	d.from["default_pose"] = doc.key("default_joint_pos")
	// The gains alone are in the hardware's order.
	gains := func(key string) []float32 {
		n := doc.Get(key).Required()
		values := at(each(n.Items(), float), motors)
		if values == nil {
			n.Fail("found %d numbers, but joint_ids_map goes up to index %d", len(n.Items()), slices.Max(motors))
		}
		return values
	}
	s.Kp = gains("stiffness")
	d.from["gains.kp"] = doc.key("stiffness")
	s.Kd = gains("damping")
	d.from["gains.kd"] = doc.key("damping")
	d.deployActions(doc)
	d.borrowGains()
	d.deployObservations(doc)
	d.compareEnv(doc)
	return nil
}

// deployJoints gives the joints in the policy's order, and their hardware indexes.
func (d *draft) deployJoints(doc *document) (names []string, motors []int, from string) {
	n := doc.Get("joint_ids_map")
	motors = indexes(n)
	if doc.Err() != nil {
		return nil, nil, ""
	}
	var stated []string
	var statedIn string
	if env := d.companion(isaacEnv); env != nil && has(env.Node, "scene", "robot", "joint_sdk_names") {
		stated = at(env.Get("scene", "robot", "joint_sdk_names").Texts(), motors)
		statedIn = env.key("joint_sdk_names")
	} else if meta := d.metadata(); len(d.poweredJoints(meta)) == len(motors) {
		stated, statedIn = d.poweredJoints(meta), meta.key("joint_names")
	}
	sdkOrder := unitreeJoints(sdkLegs)
	if stated == nil && d.Robot != nil && reordered(d.Robot.JointNames(), sdkOrder) && d.Robot.OrderKnown {
		// A robot.yaml may list a Unitree's joints as its URDF does, but this file numbers them as the SDK does.
		stated = at(sdkOrder, motors)
		statedIn = "Unitree's SDK"
	}
	names, from = d.nameIndexes(n, motors, stated, statedIn)
	return names, motors, from
}

func (d *draft) deployActions(doc *document) {
	terms := doc.Get("actions").Required()
	for _, n := range presentEntries(terms) {
		control, known := isaacActions[n.Key()]
		if !known {
			d.skipped = append(d.skipped, n.Key())
			continue
		}
		joints := subset(n.Get("joint_ids"), d.spec.Joints)
		offset := floats(n.Get("offset"), len(joints))
		if offset == nil {
			offset = make([]float32, len(joints))
		}
		scale := floats(n.Get("scale").Required(), len(joints))
		d.addAction(n.Key(), joints, scale, offset, readPairs(n.Get("clip"), len(joints)))
		d.setControl(control, joints, doc.key("actions"))
	}
	d.endActions(doc, terms)
}

func (d *draft) deployObservations(doc *document) {
	root := doc.Get("observations").Required()
	groups := where(root.Entries(), (*yamlfile.Node).IsMap)
	// A term holds settings, and a group holds terms.
	isSetting := func(n *yamlfile.Node) bool {
		return slices.Contains([]string{"params", "clip", "scale", "history_length"}, n.Key())
	}
	if len(groups) == 0 || len(groups[0].Entries()) == 0 || slices.ContainsFunc(groups[0].Entries(), isSetting) {
		d.deployGroup(doc, root, "obs")
		return
	}
	for _, group := range groups {
		d.deployGroup(doc, group, groupName(group.Key(), 0))
		d.inputs = append(d.inputs, group.Key())
	}
}

func (d *draft) deployGroup(doc *document, group *yamlfile.Node, name string) {
	o := policy.Observation{Name: name, History: isaacHistory}
	scaleFirst := false
	for _, n := range presentEntries(group) {
		switch n.Key() {
		case "scale_first":
			scaleFirst = n.Bool()
			continue
		case "use_gym_history":
			o.History.ByTerm = !n.Bool()
			continue
		}
		t, known := d.deployTerm(n.Key())
		params := n.Get("params")
		switch {
		case !known && params.Get("command_name").Present() && isCommand(n, params):
			t = deployTerms["velocity_commands"]
		case !known:
			n.Fail("%s", unknownTerm(n.Key(), deployTerms))
			return
		}
		switch {
		case t.Kind == policy.CommandTerm:
			d.readRanges(doc, params.Get("command_name"))
		case t.Kind == policy.Phase:
			t.Period = d.phase(params.Get("period"))
			d.restPhase(&t, d.companion(isaacEnv) == nil || has(params, "command_name"))
		case readsJoints(&t):
			t.Of = subset(params.Get("asset_cfg", "joint_ids"), d.spec.Joints)
		}
		d.shape(&t, n)
		t.ClipFirst = !scaleFirst
		if d.leavesOutWheels(n.Key()) {
			d.zeroSlots(&t, d.rollingJoints())
		}
		d.addTerm(&o, t, doc.key(n.Key()))
	}
	d.spec.Observations = append(d.spec.Observations, o)
}

// deployTerm goes by the function that env.yaml has under the key, if any. The exporter drops
// functions and modifiers, and Isaac Lab's stock key joint_pos holds joint_pos_rel.
func (d *draft) deployTerm(key string) (policy.Term, bool) {
	t, known := deployTerms[key]
	env := d.companion(isaacEnv)
	if env == nil || !has(env.Node, "observations", "policy", key, "func") {
		return t, known
	}
	n := env.Get("observations", "policy", key)
	checkModifiers(n.Get("modifiers"))
	function, functions := envFunction(env, n)
	if trained, ok := functions[function]; ok {
		if readsIMU(function) {
			d.checkIMU(env, function, n.Get("params"))
		}
		if trained.Kind == policy.ExternalTerm {
			d.readScan(env, &trained, n.Get("params"))
		}
		return trained, true
	}
	if known {
		d.doubtf("taking the term %s by its name, though %s computes it with %s, which Trot does not know",
			key, env.name(), function)
	}
	return t, known
}

// isCommand tells a fork's renamed command from other terms that name a command, as a gait clock may.
func isCommand(n, params *yamlfile.Node) bool {
	scale := n.Get("scale")
	return len(params.Entries()) == 1 && (!scale.IsList() || len(scale.Items()) == len(policy.VelocityCommands()))
}
