package importer

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

var rlSarTerms = map[string]policy.Term{
	"lin_vel":      {Kind: policy.LinearVelocity},
	"ang_vel":      {Kind: policy.AngularVelocity},
	"ang_vel_body": {Kind: policy.AngularVelocity},
	"gravity_vec":  {Kind: policy.Gravity},
	"commands":     {Kind: policy.CommandTerm},
	"dof_pos":      {Kind: policy.JointPosition},
	"dof_vel":      {Kind: policy.JointVelocity},
	"actions":      {Kind: policy.LastAction},
}

var rlSarScales = map[policy.Kind]string{
	policy.LinearVelocity:  "lin_vel_scale",
	policy.AngularVelocity: "ang_vel_scale",
	policy.CommandTerm:     "commands_scale",
	policy.JointPosition:   "dof_pos_scale",
	policy.JointVelocity:   "dof_vel_scale",
}

// overlay is rl_sar's config.yaml over its base.yaml, which may be nil. Each has one root key.
type overlay struct{ config, base *document }

func (o overlay) get(key string) (n *yamlfile.Node, from string) {
	doc := o.config
	if o.base != nil && !has(doc.Entries()[0], key) && has(o.base.Entries()[0], key) {
		doc = o.base
	}
	return doc.Entries()[0].Get(key), doc.key(key)
}

func (o overlay) node(key string) *yamlfile.Node {
	n, _ := o.get(key)
	return n
}

// rlSarRetired are the keys of rl_sar's earlier layouts. Those cannot be read: between two of them the
// order of observations_history was reversed, and no key says which one a file follows.
var rlSarRetired = []string{"command_mapping", "state_mapping", "hip_scale_reduction", "use_history"}

func (d *draft) readRLSar(config *document) error {
	for _, key := range rlSarRetired {
		if n := config.Entries()[0].Get(key); n.Present() {
			n.Fail("this key is from an earlier rl_sar, whose files can be misread; bring the file up to date\n" +
				"  joint_mapping, each policy joint's hardware index, replaces state_mapping and command_mapping\n" +
				"  action_scale has a number for each joint, which includes hip_scale_reduction\n" +
				"  observations_history lists the frames as the model takes them, and 0 is the newest")
			return n.Err()
		}
	}
	// rl_sar keeps base.yaml one folder up, with the robot.
	if d.companion(rlSarBase) == nil {
		base := anyCase(filepath.Join(filepath.Dir(config.path), ".."), "base.yaml")
		if err := d.loadConfig(base); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}

	s := &d.spec
	o := overlay{config, d.companion(rlSarBase)}
	if err := d.openModels(false, optionalText(o.node("model_name"))); err != nil {
		return err
	}
	if n := o.node("ang_vel_axis"); n.Present() && n.Text() != "body" {
		n.Fail("Trot's angular velocity is in the body frame")
	}
	if dt, from := o.get("dt"); dt.Present() {
		d.setPeriod(readSeconds(dt)*readDecimation(o.node("decimation")), from+" x decimation")
	}
	d.rlSarJoints(o)

	// Unlike in deploy.yaml, every list is in the policy's order.
	perJoint := func(field, key string) []float32 {
		n, from := o.get(key)
		d.from[field] = from
		return floats(n.Required(), len(s.Joints))
	}
	s.DefaultPose = perJoint("default_pose", "default_dof_pos")
	s.Action.Scale = perJoint("action.scale", "action_scale")
	s.Kp, s.Kd = perJoint("gains.kp", "rl_kp"), perJoint("gains.kd", "rl_kd")
	if n := o.node("clip_actions_upper"); n.Present() && (!n.IsList() || len(n.Items()) > 0) {
		lower := perJoint("action.clip", "clip_actions_lower")
		upper := perJoint("action.clip", "clip_actions_upper")
		s.Action.Clip = zipRanges(lower, upper)
		d.from["action.clip"] += " and _lower"
	}
	d.rlSarWheels(o)
	d.rlSarObservation(o)
	return nil
}

// rlSarWheels makes the wheels' actions speeds. Their indexes are in the policy's order.
func (d *draft) rlSarWheels(o overlay) {
	n, from := o.get("wheel_indices")
	if len(n.Items()) == 0 {
		return
	}
	s := &d.spec
	wheels := subset(n, s.Joints)
	for _, name := range s.Joints {
		control := policy.PositionControl
		if slices.Contains(wheels, name) {
			control = policy.SpeedControl
		}
		s.Action.Control = append(s.Action.Control, control)
	}
	d.from["action.control"] = from
}

func (d *draft) rlSarJoints(o overlay) {
	mapping := o.node("joint_mapping")
	motors := indexes(mapping)
	if mapping.Err() != nil {
		return
	}
	names, namesIn := o.get("joint_names")
	stated := at(names.Texts(), motors)
	if names.Present() && stated == nil {
		mapping.Fail("index %d is past the %d names of %s", slices.Max(motors), len(names.Items()), namesIn)
	}
	d.spec.Joints, d.from["joints"] = d.nameIndexes(mapping, motors, stated, namesIn+", by joint_mapping")
}

func (d *draft) rlSarObservation(o overlay) {
	obs := policy.Observation{Name: "obs"}
	names, from := o.get("observations")
	width := 0
	for _, n := range names.Items() {
		t, known := rlSarTerms[n.Text()]
		if !known {
			n.Fail("%s", unknownTerm(n.Text(), rlSarTerms))
		}
		termFrom := from + ": " + n.Text()
		if key, scaled := rlSarScales[t.Kind]; scaled {
			d.readScale(&t, o.node(key).Required())
			termFrom += ", " + key
		}
		if wheels := d.rollingJoints(); t.Kind == policy.JointPosition && wheels != nil {
			d.zeroSlots(&t, wheels)
			termFrom += ", and 0 at wheel_indices"
		}
		width += len(d.elements(&t))
		d.addTerm(&obs, t, termFrom)
	}
	if n := o.node("num_observations"); n.Present() && names.Err() == nil && n.Int(1, maxInputWidth) != width {
		n.Fail("found %s, but the terms in `observations` have %d values", n.Text(), width)
	}
	var clip, history *yamlfile.Node
	clip, d.from["clip"] = o.get("clip_obs")
	history, d.from["history"] = o.get("observations_history")
	obs.Clip = readLimit(clip)
	if len(history.Items()) > 0 {
		obs.History = stack(indexes(history))
		obs.History.ByTerm = o.node("observations_history_priority").Choice("time", "term") == 1
	}
	d.spec.Observations = []policy.Observation{obs}
}

// stack spells a list of ages as a count and an order, where it can.
func stack(ages []int) policy.History {
	oldestFirst := slices.IsSortedFunc(ages, func(a, b int) int { return b - a })
	if slices.Max(ages) == len(ages)-1 && (oldestFirst || slices.IsSorted(ages)) {
		return policy.History{Frames: len(ages), NewestFirst: !oldestFirst}
	}
	return policy.History{Ages: ages}
}
