package importer

import (
	"fmt"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// unknownTerms names the term that stands in for an observation which exists only in code.
const unknownTerms = "unknown_terms"

func isDirectEnv(root *yamlfile.Node, _ string) bool {
	described := has(root, "observation_space") || has(root, "robot") || has(root, "robot_cfg")
	return has(root, "sim") && described && !has(root, "observations")
}

// readDirect reads the env.yaml of Isaac Lab's direct workflow, which states all but the observation's terms.
func (d *draft) readDirect(env *document) error {
	robot := env.Get("robot")
	if !robot.Present() {
		robot = env.Get("robot_cfg")
	}
	if !has(robot, "init_state", "joint_pos") {
		return fmt.Errorf("%s is from Isaac Lab's direct workflow, and describes no robot\n"+
			"  write policy.yaml from the task's Python code (docs/policies.md)\n  or else %s", env.path, tryGuess)
	}
	if err := d.openModels(false, ""); err != nil {
		return err
	}
	s, set := &d.spec, &jointSet{names: d.Joints, ordered: true, from: "--joints"}
	switch {
	case d.Joints != nil:
	case d.canDeriveOrder():
		set.names, set.from = d.deriveOrder(physxOrder, legOrder)
	default:
		return fmt.Errorf("%s does not state the order of the joints\n  %s", env.path, askJoints)
	}
	s.Joints = set.names
	d.from["joints"] = set.from
	d.readIsaacPeriod(env)
	s.DefaultPose = spread(set, robot.Get("init_state", "joint_pos"), s.Joints, 0, float)
	d.from["default_pose"] = env.key("init_state.joint_pos")
	d.readActuators(env, presentEntries(robot.Get("actuators")))
	d.directAction(env, set)
	d.directObservation(env)
	return nil
}

func (d *draft) directAction(env *document, set *jointSet) {
	a := &d.spec.Action
	scale := env.Get("action_scale").Required()
	if scale.IsMap() {
		a.Scale = spread(set, scale, set.names, 1, float)
		d.from["action.scale"] = env.key(scale.Key())
	} else {
		a.Scale = d.perJoint("action.scale", env, scale)
	}
	d.readAgent()
	for _, key := range []string{"clip_actions", "desired_clip_actions", "action_clip"} {
		if r := readLimit(env.Get(key)); r != nil && (a.Clip == nil || r[1] < a.Clip[0][1]) {
			a.Clip = repeat(*r, len(set.names))
			d.from["action.clip"] = env.key(key)
		}
	}
}

// directObservation assumes the stock task's terms where they fit. Otherwise it leaves the terms to the user,
// with one in their place that nothing supplies, so that the policy cannot be run by mistake.
func (d *draft) directObservation(env *document) {
	o := policy.Observation{Name: "obs", Terms: stockIsaacTerms()}
	width := d.networks[0].width()
	// The stock terms are four vectors of three, and three values for each joint.
	if width == 4*3+3*len(d.spec.Joints) {
		d.assume("observations.obs", "the terms of Isaac Lab's stock direct task")
		d.spec.Observations = []policy.Observation{o}
		return
	}
	o.Terms = nil
	d.addTerm(&o, policy.Term{
		Kind: policy.ExternalTerm, External: policy.External{Name: unknownTerms, Size: width, MaxAge: externalAge},
	}, "replace this with the task's terms")
	d.spec.Observations = []policy.Observation{o}
	shape := fmt.Sprint(width, " values")
	if frames := env.Get("history_length").IntOr(0, maxFrames, 0); frames > 1 && width%frames == 0 {
		shape = fmt.Sprint(frames, " frames of ", width/frames, " values")
	}
	d.doubtf("this policy cannot run yet: "+
		"in Isaac Lab's direct workflow the observation, here %s, exists only in code; "+
		"replace the term %s with those of the task's _get_observations, "+
		"and compare `action` with its _pre_physics_step; or else %s",
		shape, unknownTerms, tryGuess)
}
