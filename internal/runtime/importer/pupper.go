package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

func isRTNeural(root *yamlfile.Node, _ string) bool {
	return has(root, "in_shape") && has(root, "layers")
}

// pupperSettings are the JSON's, over those of the controller in config.yaml, whose Node may be nil.
type pupperSettings struct {
	doc  *document
	node controller
}

// get finds a setting under its name in the JSON, or under its name in config.yaml.
func (p pupperSettings) get(key, parameter string) (*document, *yamlfile.Node) {
	if !has(p.doc.Node, key) && p.node.Node != nil && has(p.node.Node, parameter) {
		return p.node.doc, p.node.Get(parameter)
	}
	return p.doc, p.doc.Get(key)
}

// readPupper reads the RTNeural JSON of Pupper's neural_controller, which holds the weights and most of the config.
func (d *draft) readPupper(doc *document) error {
	if err := d.openRTNeural(doc); err != nil {
		return err
	}
	s := &d.spec
	settings := pupperSettings{doc, d.pupperController(doc)}
	if c := settings.node; c.Node != nil {
		s.Joints = c.Get("joint_names").Texts()
		d.from["joints"] = c.doc.key("joint_names")
		d.setRate(c, c.Get("repeat_action"))
		for _, kind := range c.Get("action_types").Items() {
			kind.Choice("position")
		}
	} else {
		s.Joints, d.from["joints"] = d.unnamedJoints(doc.Get("default_joint_pos").Required(), robotOrder, legOrder)
		s.RateHz = 50
		d.from["rate_hz"] = "Pupper's usual rate"
		if d.RateHz == 0 {
			d.guessf("rate_hz", "it is in the controller's config.yaml, which is not here; "+
				"Pupper's usual rate is 50 Hz")
		}
	}
	perJoint := func(field, key, parameter string) []float32 {
		in, n := settings.get(key, parameter)
		return d.perJoint(field, in, n)
	}
	s.DefaultPose = perJoint("default_pose", "default_joint_pos", "default_joint_pos")
	s.Kp = perJoint("gains.kp", "kp", "kps")
	s.Kd = perJoint("gains.kd", "kd", "kds")
	s.Action.Scale = perJoint("action.scale", "action_scale", "action_scales")
	if _, n := settings.get("joint_upper_limits", "joint_upper_limits"); n.Present() {
		lower := perJoint("action.target_clip", "joint_lower_limits", "joint_lower_limits")
		upper := perJoint("action.target_clip", "joint_upper_limits", "joint_upper_limits")
		s.Action.TargetClip = zipRanges(lower, upper)
		d.from["action.target_clip"] += " and joint_lower_limits"
	}
	d.pupperObservation(settings)
	if settings.node.Node == nil {
		return nil
	}
	return cmp.Or(settings.node.Err(), doc.Err(), d.rename())
}

func (d *draft) openRTNeural(doc *document) error {
	shape := doc.Get("in_shape")
	if len(shape.Items()) == 0 {
		shape.Fail("expected [null, INPUTS]")
		return doc.Err()
	}
	width := shape.Items()[len(shape.Items())-1].Int(1, maxInputWidth)
	if err := doc.Err(); err != nil {
		return err
	}
	file, err := convertRTNeural(doc.layers, width)
	if err != nil {
		return fmt.Errorf("%s: %w", doc.path, err)
	}
	return d.openConverted(doc.path, file)
}

// pupperController is the node that runs this file, or else the first that runs any.
func (d *draft) pupperController(doc *document) controller {
	all := d.controllers(doc, func(_ string, parameters *yamlfile.Node) bool {
		return has(parameters, "repeat_action") && has(parameters, "joint_names")
	})
	if all == nil {
		return controller{}
	}
	runsFile := func(c controller) bool {
		return has(c.Node, "model_path") && strings.EqualFold(fileName(c.Get("model_path").Text()), doc.name())
	}
	return all[max(0, slices.IndexFunc(all, runsFile))]
}

// pupperObservation is the one that the controller's code fixes.
func (d *draft) pupperObservation(settings pupperSettings) {
	const program = "what neural_controller does"
	in, frames := settings.get("observation_history", "observation_history")
	o := policy.Observation{Name: "obs"}
	o.History = policy.History{Frames: frames.IntOr(1, maxFrames, 1), NewestFirst: true}
	level := gravity
	if o.History.Frames > 1 {
		level.Fill = []float32{0, 0, -1}
	}
	o.Terms = []policy.Term{term(policy.AngularVelocity), level, command, position, lastAction}
	// Before the controller could be told to lean, its frame was three values shorter.
	if short := 3*3 + 2*len(d.spec.Joints); d.networks[0].width() != short*o.History.Frames {
		d.from[termKey(o.Name, 3)] = "the wanted direction of up, in the body's frame: level"
		o.Terms = slices.Insert(o.Terms, 3, policy.Term{Kind: policy.Constant, Values: []float32{0, 0, 1}})
	}
	if in, n := settings.get("observation_limit", "observation_limit"); n.Present() {
		o.Clip = readLimit(n)
		d.from["clip"] = in.key(n.Key())
	}
	if _, n := settings.get("use_imu", "use_imu"); n.Present() && !n.Bool() {
		n.Fail("a policy that was trained without its IMU cannot be imported; write policy.yaml with `constant` terms")
	}
	d.from["observations.obs"] = program
	d.from["history"] = in.key("observation_history")
	d.spec.Observations = []policy.Observation{o}
}
