package importer

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// groupSettings are the keys of an observation group that are not terms.
var groupSettings = []string{
	"concatenate_terms", "concatenate_dim", "enable_corruption", "history_length", "flatten_history_dim",
}

func termsOf(group *yamlfile.Node) []*yamlfile.Node {
	if has(group, "terms") && !has(group, "terms", "func") { // as mjlab nests them
		group = group.Get("terms")
	}
	return where(group.Entries(), func(n *yamlfile.Node) bool {
		return n.Present() && !slices.Contains(groupSettings, n.Key())
	})
}

// readEnv reads the env.yaml of Isaac Lab's manager-based workflow.
func (d *draft) readEnv(env *document) error {
	if err := d.openModels(false, ""); err != nil {
		return err
	}
	d.readIsaacPeriod(env)

	// The joints' order must be known before any term is read, and is found from all that select joints.
	var groups []*yamlfile.Node
	namesJoints := func(n *yamlfile.Node) bool { return has(n, "joint_names") }
	selections := where(env.Get("actions").Required().Entries(), namesJoints)
	for _, name := range d.policyGroups() {
		group := env.Get("observations", name).Required()
		groups = append(groups, group)
		for _, n := range termsOf(group) {
			function, functions := envFunction(env, n)
			t := functions[function]
			if readsJoints(&t) {
				selections = append(selections, n.Get("params", "asset_cfg"))
			}
		}
	}
	set := d.envJointSet(env, selections)
	pose := env.Get("scene", "robot").Required().Get("init_state", "joint_pos").Required()
	d.envActions(env, set)

	s := &d.spec
	s.Joints = slices.Clone(s.Action.Joints)
	for _, group := range groups {
		d.envGroup(env, set, group, groupName(group.Key(), len(groups)))
	}
	d.readHistoryWrapper(env, set)
	d.from["joints"] = set.from
	s.DefaultPose = spread(set, pose, s.Joints, 0, float)
	d.from["default_pose"] = env.key("init_state.joint_pos")
	d.readActuators(env, isaacActuators(env))
	return nil
}

func (d *draft) readIsaacPeriod(env *document) {
	step := readSeconds(env.Get("sim", "dt"))
	d.setPeriod(step*readDecimation(env.Get("decimation")), env.key("sim.dt x decimation"))
}

func (d *draft) envActions(env *document, set *jointSet) {
	terms := env.Get("actions")
	for _, n := range presentEntries(terms) {
		class := lastName(n.Get("class_type").Text())
		control, known := isaacActions[class]
		switch {
		case class == toLimitsAction:
			d.envToLimits(env, set, n)
		case known:
			joints := set.choose(n)
			offset := make([]float32, len(joints))
			if stated := envOffset(env, n, control); stated != nil {
				offset = spread(set, stated, joints, 0, float)
			}
			d.envAction(set, n, joints, offset)
			d.setControl(control, joints, env.key("actions, class_type"))
		default:
			d.skipped = append(d.skipped, fmt.Sprintf("%s (%s)", n.Key(), class))
		}
	}
	d.endActions(env, terms)
}

func usesDefaultOffset(action *yamlfile.Node) bool {
	flag := action.Get("use_default_offset")
	return flag.Bool() || !flag.Present()
}

func (d *draft) envAction(set *jointSet, n *yamlfile.Node, joints []string, offset []float32) {
	scale := spread(set, n.Get("scale"), joints, 1, float)
	clip := spread(set, n.Get("clip"), joints, noLimit, openPair)
	d.addAction(n.Key(), joints, scale, offset, clip)
}

// envFunction names the function behind a term, and gives those that are known in its file.
func envFunction(env *document, term *yamlfile.Node) (string, map[string]policy.Term) {
	if env.format == mjlabEnv {
		return mjlabFunction(term), mjlabFunctions
	}
	return lastName(term.Get("func").Text()), isaacTerms
}

func (d *draft) envGroup(env *document, set *jointSet, group *yamlfile.Node, name string) {
	o := policy.Observation{Name: name, History: isaacHistory}
	if n := group.Get("concatenate_terms"); n.Present() && !n.Bool() {
		n.Fail("terms that are not concatenated cannot be imported; wire them in policy.yaml (docs/policies.md)")
	}
	for _, n := range termsOf(group) {
		function, functions := envFunction(env, n)
		t, known := functions[function]
		if !known {
			n.Get("func").Fail("%s", unknownTerm(function, functions))
			return
		}
		checkModifiers(n.Get("modifiers"))
		d.envParams(env, set, &t, function, n.Get("params"))
		d.shape(&t, n)
		if function == withoutWheel {
			d.zeroSlots(&t, d.wheelsOf(set, n, t.Of))
		}
		flatten := n.Get("flatten_history_dim")
		// The group's history overrides that of its terms, which the file still shows.
		if frames := group.Get("history_length"); frames.Present() {
			t.Frames = frames.Int(0, maxFrames)
			flatten = group.Get("flatten_history_dim")
		}
		checkFlat(&t, flatten)
		d.addTerm(&o, t, env.key(n.Key()))
	}
	d.spec.Observations = append(d.spec.Observations, o)
}

func (d *draft) envParams(env *document, set *jointSet, t *policy.Term, function string, params *yamlfile.Node) {
	if readsIMU(function) {
		d.checkIMU(env, function, params)
		return
	}
	if asset := params.Get("asset_cfg", "name"); asset.Present() && asset.Text() != "robot" {
		asset.Fail("the term observes %q, and only the asset \"robot\" can be imported", asset.Text())
	}
	switch t.Kind {
	case policy.JointPosition, policy.JointVelocity:
		t.Of = set.choose(params.Get("asset_cfg"))
		unseen := where(t.Of, func(name string) bool { return !slices.Contains(d.spec.Joints, name) })
		d.spec.Joints = append(d.spec.Joints, unseen...)
		if function == "joint_vel_rel" {
			negated := func(n *yamlfile.Node) float32 { return -float(n) }
			t.Offset = spread(set, env.Get("scene", "robot", "init_state", "joint_vel"), t.Of, 0, negated)
		}
	case policy.CommandTerm:
		d.readRanges(env, params.Get("command_name"))
	case policy.LastAction:
		if n := params.Get("action_name"); n.Present() {
			t.Of = d.actions[n.Text()]
			if t.Of == nil {
				n.Fail("%q is not an action that can be imported", n.Text())
			}
		}
	case policy.Phase:
		t.Period = d.phase(params.Get("period"))
		d.restPhase(t, has(params, "command_name"))
	case policy.ExternalTerm:
		d.readScan(env, t, params)
	}
}

func isaacActuators(env *document) []*yamlfile.Node {
	return presentEntries(env.Get("scene", "robot", "actuators"))
}

// readActuators sets the gains of spec.Joints, unless one of them has none, and their armature.
func (d *draft) readActuators(env *document, groups []*yamlfile.Node) {
	s := &d.spec
	for _, gain := range []struct {
		key, field string
		into       *[]float32
	}{{"stiffness", "gains.kp", &s.Kp}, {"damping", "gains.kd", &s.Kd}} {
		const unset = -1
		if values := d.actuatorValues(groups, gain.key, unset); !slices.Contains(values, unset) {
			*gain.into = values
			d.from[gain.field] = env.key("actuators, " + gain.key)
		}
	}
	d.readArmature(env, groups)
}

// readArmature leaves a zero for a joint whose actuator states none.
func (d *draft) readArmature(env *document, groups []*yamlfile.Node) {
	stating := where(groups, func(group *yamlfile.Node) bool { return has(group, "armature") })
	if values := d.actuatorValues(stating, "armature", 0); !all(values, 0) {
		d.spec.Armature = values
		d.from["armature"] = env.key("actuators, armature")
	}
}

// actuatorValues gives each of spec.Joints the value that its group of actuators has under a key.
func (d *draft) actuatorValues(groups []*yamlfile.Node, key string, unset float32) []float32 {
	joints, set := d.spec.Joints, &jointSet{names: d.spec.Joints}
	values := slices.Repeat([]float32{unset}, len(joints))
	for _, group := range groups {
		given := spread(set, group.Get(key), joints, unset, float)
		patterns := slices.Concat(
			patternNodes(group.Get("joint_names_expr")),
			patternNodes(group.Get("target_names_expr")))
		for _, p := range patterns {
			for _, name := range set.match(p, p.Text()) {
				if i := slices.Index(joints, name); i >= 0 {
					values[i] = given[i]
				}
			}
		}
	}
	return values
}
