package importer

import (
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// This file has what Isaac Lab's env.yaml, its IO descriptors and Unitree's deploy.yaml share.

// isaacTerms are known by the name of their function.
var isaacTerms = map[string]policy.Term{
	"base_lin_vel":       {Kind: policy.LinearVelocity},
	"base_ang_vel":       {Kind: policy.AngularVelocity},
	"projected_gravity":  {Kind: policy.Gravity},
	"generated_commands": {Kind: policy.CommandTerm},
	"joint_pos":          {Kind: policy.JointPosition, Absolute: true},
	"joint_pos_rel":      {Kind: policy.JointPosition},
	withoutWheel:         {Kind: policy.JointPosition},
	"joint_vel":          {Kind: policy.JointVelocity},
	"joint_vel_rel":      {Kind: policy.JointVelocity},
	"last_action":        {Kind: policy.LastAction},
	"gait_phase":         {Kind: policy.Phase},
	"height_scan":        unknownScan(0),

	"imu_ang_vel":           {Kind: policy.AngularVelocity},
	"imu_projected_gravity": {Kind: policy.Gravity},
	"base_rpy":              {Kind: policy.EulerAngles}, // legged-loco's
}

const (
	positionAction = "JointPositionAction"
	notFlat        = "a history that is not flattened cannot be imported; " +
		"write policy.yaml with `layout: by_frame` (docs/policies.md)"
)

// isaacHistory is how Isaac Lab and mjlab stack frames.
var isaacHistory = policy.History{ByTerm: true, FillFirst: true}

// lastName is what follows the module in "module:name" or "module.name".
func lastName(path string) string { return path[strings.LastIndexAny(path, ":.")+1:] }

func readsJoints(t *policy.Term) bool {
	return t.Kind == policy.JointPosition || t.Kind == policy.JointVelocity
}

// shape reads the keys that every term has, which stand under n.
func (d *draft) shape(t *policy.Term, n *yamlfile.Node) {
	t.Clip, t.ClipFirst = readPair(n.Get("clip")), true
	t.Frames = n.Get("history_length").IntOr(0, maxFrames, 0)
	d.readScale(t, n.Get("scale"))
}

// checkFlat refuses a history that keeps its time axis, which goes into the network frame by frame.
func checkFlat(t *policy.Term, flatten *yamlfile.Node) {
	if t.Frames > 1 && flatten.Present() && !flatten.Bool() {
		flatten.Fail(notFlat)
	}
}

func checkModifiers(n *yamlfile.Node) {
	if n.Present() && (!n.IsList() || len(n.Items()) > 0) {
		n.Fail("modifiers run Python code on the term, and cannot be imported")
	}
}

// addAction appends one term to the action, as a joint position term.
func (d *draft) addAction(name string, joints []string, scale, offset []float32, clip []policy.Range) {
	a := &d.spec.Action
	a.Joints = append(a.Joints, joints...)
	a.Scale = append(a.Scale, scale...)
	a.Offset = append(a.Offset, offset...)
	a.TargetClip = append(a.TargetClip, clip...)
	a.Control = append(a.Control, repeat(policy.PositionControl, len(joints))...)
	a.ToLimits = append(a.ToLimits, repeat(noLimit, len(joints))...)
	d.actions[name] = joints
}

// endActions follows the last addAction; n holds the terms.
func (d *draft) endActions(doc *document, n *yamlfile.Node) {
	a := &d.spec.Action
	if len(a.Joints) == 0 {
		n.Fail("no action here can be imported; found: %s\n  write policy.yaml with its `action` (docs/policies.md)",
			list(d.skipped))
	}
	a.TargetClip = clipped(a.TargetClip)
	d.from["action.joints"] = doc.key("actions")
	d.from["action.scale"] = doc.key("actions, scale")
	d.from["action.offset"] = doc.key("actions, offset")
	d.from["action.target_clip"] = doc.key("actions, clip")
	d.from["history"] = doc.key("history_length")
	d.readAgent()
}

// readAgent takes the clip that rsl_rl's wrapper puts on the action, which no other file records.
func (d *draft) readAgent() {
	agent := d.companion(agentConfig)
	if agent == nil {
		return
	}
	if r := readLimit(agent.Get("clip_actions")); r != nil {
		d.spec.Action.Clip = repeat(*r, len(d.spec.ActionJoints()))
		d.from["action.clip"] = agent.key("clip_actions")
	}
}

// policyGroups names the observation groups that the actor takes, end to end.
func (d *draft) policyGroups() []string {
	if agent := d.companion(agentConfig); agent != nil {
		for _, role := range []string{"actor", "student", "policy"} {
			if has(agent.Node, "obs_groups", role) {
				return agent.Get("obs_groups", role).Texts()
			}
		}
	}
	return []string{"policy"}
}

// groupName is an observation's name in policy.yaml.
func groupName(group string, groups int) string {
	if groups == 1 {
		return "obs"
	}
	return strings.NewReplacer(".", "_", "[", "_").Replace(group)
}

// readRanges takes the ranges of the velocity command that a term names; name may be absent where there is one command.
func (d *draft) readRanges(doc *document, name *yamlfile.Node) {
	commands := doc.Get("commands")
	present := presentEntries(commands)
	if name.Present() {
		present = where(present, func(n *yamlfile.Node) bool { return n.Key() == name.Text() })
	}
	if len(present) != 1 {
		return
	}
	ranges := present[0].Get("limit_ranges")
	if !ranges.Present() {
		ranges = present[0].Get("ranges")
	}
	from := doc.key("commands." + present[0].Key() + "." + ranges.Key())
	if !has(ranges, "lin_vel_x") {
		present[0].Fail("this is not a velocity command, which is the only kind that can be imported; " +
			"write policy.yaml with extra `commands` (docs/policies.md)")
		return
	}
	if earlier := d.from["commands"]; earlier != "" && earlier != from {
		present[0].Fail("the policy observes two commands, and only one can be imported")
	}
	axis := func(key string) policy.Range { return openPair(ranges.Get(key).Required()) }
	d.spec.Commands = velocity(axis("lin_vel_x"), axis("lin_vel_y"), axis("ang_vel_z"))
	d.from["commands"] = from
}

// borrowGains takes env.yaml's gains in place of the zeros that exporters write for an explicit actuator model.
// It takes the armature in any case.
func (d *draft) borrowGains() {
	usable := d.usableGains()
	if !usable {
		d.spec.Kp, d.spec.Kd = nil, nil
	}
	env := d.companion(isaacEnv)
	switch {
	case env == nil || !has(env.Node, "scene", "robot", "actuators"):
	case usable:
		d.readArmature(env, isaacActuators(env))
	default:
		d.readActuators(env, isaacActuators(env))
	}
}
