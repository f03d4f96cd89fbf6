package importer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

const rosParameters = "ros__parameters"

func isROSParameters(root *yamlfile.Node, _ string) bool {
	isNode := func(n *yamlfile.Node) bool { return has(n, rosParameters) }
	return root.IsMap() && slices.ContainsFunc(root.Entries(), isNode)
}

// controller is one node's parameters in a ROS 2 file.
type controller struct {
	*yamlfile.Node
	doc *document
}

// controllers lists the nodes whose parameters fit, in the files beside a config and one folder up.
// Those of robot_control.yaml come first, since a gazebo.yaml beside it repeats them for a simulator.
func (d *draft) controllers(config *document, fits func(name string, parameters *yamlfile.Node) bool) []controller {
	d.loadParameters(config)
	var onRobot, others []controller
	for _, doc := range where(d.documents, func(doc *document) bool { return doc.format == rosParameterFile }) {
		for _, node := range doc.Entries() {
			if !has(node, rosParameters) || !fits(node.Key(), node.Get(rosParameters)) {
				continue
			}
			d.used = append(d.used, doc.path)
			c := controller{node.Get(rosParameters), doc}
			if strings.EqualFold(stem(doc.path), "robot_control") {
				onRobot = append(onRobot, c)
			} else {
				others = append(others, c)
			}
		}
	}
	return append(onRobot, others...)
}

// loadParameters adds the ROS 2 parameter files beside a config and one folder up, unless there is one already.
func (d *draft) loadParameters(config *document) {
	if slices.ContainsFunc(d.documents, func(doc *document) bool { return doc.format == rosParameterFile }) {
		return
	}
	near := new(found)
	near.addFolder(filepath.Dir(config.path))
	near.addFolder(filepath.Join(filepath.Dir(config.path), ".."))
	for _, file := range near.configs {
		if doc, err := parseDocument(file); err == nil && doc.format == rosParameterFile {
			d.documents = append(d.documents, doc)
		}
	}
}

// setRate divides the controller's rate, which is its manager's unless it has its own, by the whole number at n.
func (d *draft) setRate(c controller, n *yamlfile.Node) {
	rate := c.Get("update_rate")
	if !rate.Present() {
		rate = c.doc.Get("controller_manager", rosParameters, "update_rate")
	}
	if rate.Present() {
		d.setPeriod(readDecimation(n)/rate.FloatIn(1, 1e6, 1), c.doc.key("update_rate over "+n.Key()))
	}
}

func isROS2Control(root *yamlfile.Node, _ string) bool {
	return has(root, "rl_kp") && has(root, "observations")
}

// readROS2Control reads a policy's config.yaml in quadruped_ros2_control, which has the keys of an early rl_sar.
func (d *draft) readROS2Control(doc *document) error {
	if err := d.openModels(false, optionalText(doc.Get("model_name"))); err != nil {
		return err
	}
	if err := d.ros2ControlRobot(doc); err != nil {
		return err
	}
	s := &d.spec
	s.Kp = d.perJoint("gains.kp", doc, doc.Get("rl_kp"))
	s.Kd = d.perJoint("gains.kd", doc, doc.Get("rl_kd"))
	s.Action.Scale = d.perJoint("action.scale", doc, doc.Get("action_scale"))
	if n := doc.Get("clip_actions_upper"); n.Present() && (!n.IsList() || len(n.Items()) > 0) {
		lower := d.perJoint("action.clip", doc, doc.Get("clip_actions_lower"))
		upper := d.perJoint("action.clip", doc, n)
		s.Action.Clip = zipRanges(lower, upper)
		d.from["action.clip"] += " and _lower"
	}
	d.ros2ControlObservation(doc)
	if doc.Err() == nil {
		d.reduceHips(doc)
	}
	return nil
}

func zipRanges(lower, upper []float32) (ranges []policy.Range) {
	for i := range min(len(lower), len(upper)) {
		ranges = append(ranges, policy.Range{lower[i], upper[i]})
	}
	return ranges
}

// ros2ControlRobot takes the joints, the pose and the rate from robot_control.yaml, as the controller does.
func (d *draft) ros2ControlRobot(doc *document) error {
	s, pose := &d.spec, doc.Get("default_dof_pos")
	all := d.controllers(doc, func(name string, parameters *yamlfile.Node) bool {
		learned := strings.HasPrefix(name, "rl_") || strings.Contains(name, "legged_gym")
		return (learned || has(parameters, "model_folder")) && has(parameters, "joints")
	})
	if all == nil {
		if !pose.Present() {
			pose.Fail("the pose, the joints and the rate are in the robot's robot_control.yaml\n" +
				"  put that beside this file or one folder up, or add it as a source")
		}
		s.Joints, d.from["joints"] = d.unnamedJoints(pose, legOrder, robotOrder, physxOrder)
		s.DefaultPose = d.perJoint("default_pose", doc, pose)
		return doc.Err()
	}
	c := all[0]
	s.Joints = c.Get("joints").Texts()
	d.from["joints"] = c.doc.key("joints")
	d.setRate(c, doc.Get("decimation"))
	if stand := c.Get("stand_pos"); stand.Present() || !pose.Present() {
		s.DefaultPose = d.perJoint("default_pose", c.doc, stand)
	} else { // as in the controller's early versions
		s.DefaultPose = d.perJoint("default_pose", doc, pose)
	}
	if pose.Present() && !slices.EqualFunc(floats(pose, len(s.Joints)), s.DefaultPose, rounded) {
		d.doubtf("taking the pose from stand_pos in %s, as the controller does; default_dof_pos in %s differs, "+
			"and may be training's", c.doc.name(), doc.name())
	}
	return cmp.Or(c.Err(), doc.Err(), d.rename())
}

func (d *draft) ros2ControlObservation(doc *document) {
	o := policy.Observation{Name: "obs", Clip: readLimit(doc.Get("clip_obs"))}
	for _, n := range doc.Get("observations").Items() {
		t, known := rlSarTerms[n.Text()]
		if !known {
			n.Fail("%s", unknownTerm(n.Text(), rlSarTerms))
		}
		from := doc.key("observations: " + n.Text())
		if key, scaled := rlSarScales[t.Kind]; scaled {
			d.readScale(&t, doc.Get(key).Required())
			from += ", " + key
		}
		d.addTerm(&o, t, from)
	}
	if n := doc.Get("observations_history"); len(n.Items()) > 0 {
		ages := indexes(n)
		slices.Reverse(ages) // the controller reads the list from its end
		o.History = stack(ages)
	}
	d.from["clip"] = doc.key("clip_obs")
	d.from["history"] = doc.key("observations_history")
	d.spec.Observations = []policy.Observation{o}
}

// reduceHips scales some joints' actions. The controller does so before it feeds them back.
func (d *draft) reduceHips(doc *document) {
	s := &d.spec
	n := doc.Get("hip_scale_reduction_indices")
	if !has(doc.Node, "hip_scale_reduction") || len(n.Items()) == 0 || len(s.Joints) == 0 {
		return
	}
	factors := slices.Repeat([]float32{1}, len(s.Joints))
	for _, item := range n.Items() {
		factors[item.Int(0, len(factors)-1)] = float(doc.Get("hip_scale_reduction"))
	}
	for i, factor := range factors {
		s.Action.Scale[i] *= factor
	}
	d.from["action.scale"] += " x hip_scale_reduction"
	for i := range s.Observations[0].Terms {
		if t := &s.Observations[0].Terms[i]; t.Kind == policy.LastAction {
			t.Scale = factors
		}
	}
}
