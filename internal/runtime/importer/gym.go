package importer

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// gymClip is legged_gym's, on the observation and on the action. The deploy configs leave it out.
const gymClip = 100

func isGymDeploy(root *yamlfile.Node, _ string) bool {
	return has(root, "kps") && has(root, "default_angles")
}

// readGym reads a config of unitree_rl_gym's deploy_mujoco or deploy_real. It has every number, and no term.
func (d *draft) readGym(doc *document) error {
	if err := d.openModels(false, optionalText(doc.Get("policy_path"))); err != nil {
		return err
	}
	if n := doc.Get("control_dt"); n.Present() {
		d.setPeriod(readSeconds(n), doc.key("control_dt"))
	} else if n := doc.Get("simulation_dt"); n.Present() {
		d.setPeriod(readSeconds(n)*readDecimation(doc.Get("control_decimation")),
			doc.key("simulation_dt x control_decimation"))
	}
	s := &d.spec
	s.Joints, d.from["joints"] = d.gymJoints(doc)
	if err := doc.Err(); err != nil {
		return err
	}
	s.DefaultPose = d.perJoint("default_pose", doc, doc.Get("default_angles"))
	s.Kp = d.perJoint("gains.kp", doc, doc.Get("kps"))
	s.Kd = d.perJoint("gains.kd", doc, doc.Get("kds"))
	s.Action.Scale = d.perJoint("action.scale", doc, doc.Get("action_scale"))
	s.Action.Clip = repeat(*limit(gymClip), len(s.Joints))
	d.from["action.clip"] = "legged_gym's"
	if n := doc.Get("max_cmd"); n.Present() {
		most := floats(n, 3)
		s.Commands = velocity(*limit(most[0]), *limit(most[1]), *limit(most[2]))
		d.from["commands"] = doc.key("max_cmd")
	}
	return d.gymObservation(doc)
}

// fileName is the file's name in a path from someone else's machine, which may run Windows.
func fileName(file string) string { return path.Base(strings.ReplaceAll(file, `\`, "/")) }

// perJoint reads one number, or one for each of the policy's joints, for a field of policy.yaml.
func (d *draft) perJoint(field string, doc *document, n *yamlfile.Node) []float32 {
	d.from[field] = doc.key(n.Key())
	return floats(n.Required(), len(d.spec.Joints))
}

func (d *draft) gymJoints(doc *document) (joints []string, from string) {
	for _, key := range []string{"leg_joint2motor_idx", "joint2motor_idx"} {
		if n := doc.Get(key); n.Present() {
			motors := indexes(n)
			if n.Err() == nil {
				return d.nameIndexes(n, motors, nil, "")
			}
		}
	}
	return d.unnamedJoints(doc.Get("default_angles"), legOrder, robotOrder, physxOrder)
}

// unnamedJoints names the joints of a config that has only a list of numbers for them.
func (d *draft) unnamedJoints(list *yamlfile.Node, orders ...jointOrder) (joints []string, from string) {
	count := len(list.Items())
	switch {
	case d.Joints != nil:
		return d.Joints, "--joints"
	case !d.canDeriveOrder():
		list.Fail("these joints have no names\n" +
			"  give --robot, with a URDF to derive their order from, or --joints with the names in the policy's order")
	case count != len(d.Robot.Joints):
		list.Fail("there are %d joints here, and robot %s has %d; give the policy's, in its order, with --joints",
			count, d.Robot.Name, len(d.Robot.Joints))
	default:
		return d.deriveOrder(orders...)
	}
	return nil, ""
}

// gymLayout is an observation that unitree_rl_gym or its forks are known to use.
type gymLayout struct {
	name        string
	terms       []policy.Kind
	newestFirst bool
}

var gymLayouts = func() []gymLayout {
	const v, w, g, cmd = policy.LinearVelocity, policy.AngularVelocity, policy.Gravity, policy.CommandTerm
	const q, dq, a = policy.JointPosition, policy.JointVelocity, policy.LastAction
	return []gymLayout{
		{"legged_gym's terms", []policy.Kind{v, w, g, cmd, q, dq, a}, false},
		{"legged_gym's terms without the linear velocity", []policy.Kind{w, g, cmd, q, dq, a}, false},
		{"HIMLoco's terms", []policy.Kind{cmd, w, g, q, dq, a}, true},
		{"the terms of unitree_rl_gym's humanoids", []policy.Kind{w, g, cmd, q, dq, a, policy.Phase}, false},
	}
}()

// gymObservation assumes a layout, of those whose frames fill the model's input.
func (d *draft) gymObservation(doc *document) error {
	if stated := doc.Get("num_obs").IntOr(1, maxInputWidth, 1); d.networks[0].width()%stated != 0 {
		d.fitScripts(stated)
	}
	width := d.networks[0].width()
	var names []string
	var fitting []policy.Observation
	for _, layout := range gymLayouts {
		o := policy.Observation{Name: "obs", Clip: limit(gymClip)}
		frame := 0
		for _, kind := range layout.terms {
			t := d.gymTerm(doc, kind)
			o.Terms = append(o.Terms, t)
			frame = frame + len(d.elements(&t))
		}
		// num_obs is of one frame in some forks, and of all in others.
		stated := doc.Get("num_obs").IntOr(1, maxInputWidth, width)
		if width%frame != 0 || stated != frame && stated != width {
			continue
		}
		if width > frame {
			o.History = policy.History{Frames: width / frame, NewestFirst: layout.newestFirst}
		}
		names = append(names, layout.name)
		fitting = append(fitting, o)
	}
	if fitting == nil {
		return cmp.Or(doc.Err(), fmt.Errorf("%s does not record the observation's terms, "+
			"and no usual set of them fits its num_obs and the %d inputs of %s\n"+
			"  write policy.yaml from the deploy script (docs/policies.md); "+
			"for legged_gym's height scan, use --preset legged-gym\n  or else %s",
			doc.path, width, d.networks[0].path, tryGuess))
	}
	d.spec.Observations = []policy.Observation{fitting[d.assume("observations.obs", names...)]}
	d.from["clip"] = "legged_gym's"
	return nil
}

var gymScales = map[policy.Kind]string{
	policy.AngularVelocity: "ang_vel_scale", policy.CommandTerm: "cmd_scale",
	policy.JointPosition: "dof_pos_scale", policy.JointVelocity: "dof_vel_scale",
}

func (d *draft) gymTerm(doc *document, kind policy.Kind) policy.Term {
	t := policy.Term{Kind: kind}
	key, scaled := gymScales[kind]
	switch {
	case scaled:
		d.readScale(&t, doc.Get(key).Required())
	case kind == policy.LinearVelocity && has(doc.Node, "lin_vel_scale"):
		d.readScale(&t, doc.Get("lin_vel_scale"))
	case kind == policy.LinearVelocity && has(doc.Node, "cmd_scale"):
		t.Scale = floats(doc.Get("cmd_scale"), 3)[:1] // legged_gym scales a speed as it does the command for it
	case kind == policy.Phase:
		// Both deploy scripts have this period, and count a tick before they first observe.
		t.Period = cmp.Or(d.flagPeriod(), 800*time.Millisecond)
		t.StartTick = 1
	}
	return t
}
