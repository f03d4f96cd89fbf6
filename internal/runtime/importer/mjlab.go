package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// mjlabAction is the one action term that mjlab's exporter accepts.
const mjlabAction = "joint_pos"

// mjlabFunctions are the functions behind the terms of mjlab's and unitree_rl_mjlab's stock tasks.
var mjlabFunctions = func() map[string]policy.Term {
	terms := maps.Clone(isaacTerms)
	terms["phase"] = terms["gait_phase"]
	terms["projected_gravity_from_sensor"] = terms["projected_gravity"]
	return terms
}()

// readMjlabEnv reads mjlab's env.yaml, for the joints that the metadata has put in order. It has what the
// metadata omits or gets wrong: the function behind each label, scales, histories, clips, gains and the rate.
func (d *draft) readMjlabEnv(env *document, labels []string) {
	set := &jointSet{names: d.spec.Joints, ordered: true, from: d.from["joints"], passive: d.passive}
	if has(env.Node, "sim", "mujoco", "timestep") {
		step := readSeconds(env.Get("sim", "mujoco", "timestep"))
		d.setPeriod(step*readDecimation(env.Get("decimation")), env.key("sim.mujoco.timestep x decimation"))
	}
	d.mjlabActions(env, set)

	group := actorGroup(env)
	if keys := each(termsOf(group), (*yamlfile.Node).Key); !slices.Equal(keys, labels) {
		group.Fail("the terms here are %s, but the model's are %s; is the file from another run?",
			list(keys), list(labels))
	}
	d.envGroup(env, set, group, "obs")

	unwrap := func(n *yamlfile.Node) *yamlfile.Node {
		if has(n, "base_cfg") { // a delayed actuator wraps another
			return n.Get("base_cfg")
		}
		return n
	}
	actuators := env.Get("scene", "entities", "robot", "articulation", "actuators")
	d.readActuators(env, each(actuators.Items(), unwrap))
}

// actorGroup is the observation group that the policy takes, under either of its usual names.
func actorGroup(env *document) *yamlfile.Node {
	if group := env.Get("observations", "actor"); group.Present() {
		return group
	}
	return env.Get("observations", "policy").Required()
}

func (d *draft) mjlabActions(env *document, set *jointSet) {
	terms := env.Get("actions").Required()
	for _, n := range presentEntries(terms) {
		if n.Key() != mjlabAction {
			d.skipped = append(d.skipped, n.Key())
			continue
		}
		var listed []string
		for _, p := range patternNodes(n.Get("actuator_names").Required()) {
			listed = append(listed, set.match(p, p.Text())...)
		}
		joints := where(set.names, func(name string) bool { return slices.Contains(listed, name) })
		if flag := n.Get("preserve_order"); flag.Bool() && !slices.Equal(listed, joints) {
			flag.Fail("some versions of mjlab ignore this, so the action's order is unknown\n"+
				"  if your version's is %s, set this to false; else write policy.yaml (docs/policies.md)", list(joints))
		}
		offset := pick(d.spec.DefaultPose, set.names, joints)
		if !usesDefaultOffset(n) {
			offset = spread(set, n.Get("offset"), joints, 0, float)
		}
		d.envAction(set, n, joints, offset)
	}
	d.endActions(env, terms)
}

// restPhase deals with a phase that training may have zeroed while the robot was told to stand. No config says so:
// unitree_rl_mjlab does it in code, and unitree_rl_lab, whose deploy.yaml looks the same, does not.
func (d *draft) restPhase(t *policy.Term, possible bool) {
	switch {
	case !possible:
	case slices.Contains(d.metadata().list("observation_names"), "phase") || d.companion(mjlabEnv) != nil:
		t.ZeroBelow = 0.1
		d.warnf("taking the phase as zero while the command is under 0.1, as unitree_rl_mjlab has it; " +
			"if training's kept running, remove `zero_below`")
	default:
		d.doubtf("the phase keeps running at any command; if training zeroed it for standing, " +
			"as unitree_rl_mjlab does, add `zero_below: 0.1` to the term")
	}
}

// mjlabFunction names a term's function, which Python dumps as a tag.
// A MuJoCo sensor says what it measures by its name alone.
func mjlabFunction(term *yamlfile.Node) string {
	function := lastName(term.Get("func").Required().Tag())
	if function != "builtin_sensor" {
		return function
	}
	sensor := term.Get("params", "sensor_name").Text()
	for _, name := range []string{sensor, term.Key()} {
		for _, velocity := range []string{"lin_vel", "ang_vel"} {
			if strings.HasSuffix(name, velocity) {
				return "base_" + velocity
			}
		}
	}
	return function + " " + sensor
}
