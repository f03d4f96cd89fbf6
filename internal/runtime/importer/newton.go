package importer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

func isNewton(root *yamlfile.Node, _ string) bool { return has(root, "mjw_joint_names") }

// stockIsaacTerms are those of Isaac Lab's velocity task on flat ground.
func stockIsaacTerms() []policy.Term {
	return []policy.Term{
		term(policy.LinearVelocity), term(policy.AngularVelocity), gravity, command,
		position, term(policy.JointVelocity), lastAction,
	}
}

// readNewton reads the YAML of a sample policy of Newton. The program that runs them fixes the terms and the rate.
func (d *draft) readNewton(doc *document) error {
	if err := d.openModels(false, d.newtonModel()); err != nil {
		return err
	}
	s := &d.spec
	names := doc.Get("mjw_joint_names").Texts()
	order := doc.Get(d.newtonOrder(doc)).Required()
	s.Joints = order.Texts()
	d.from["joints"] = doc.key(order.Key())
	if !slices.Equal(s.Joints, names) && !reordered(s.Joints, names) {
		order.Fail("these are not the joints of mjw_joint_names")
	}
	if err := doc.Err(); err != nil {
		return err
	}
	// The numbers follow mjw_joint_names, whichever list the model follows.
	perJoint := func(field, key string) []float32 {
		return pick(d.perJoint(field, doc, doc.Get(key)), names, s.Joints)
	}
	s.DefaultPose = perJoint("default_pose", "mjw_joint_pos")
	s.Action.Scale = perJoint("action.scale", "action_scale")
	s.Kp = perJoint("gains.kp", "mjw_joint_stiffness")
	s.Kd = perJoint("gains.kd", "mjw_joint_damping")
	if has(doc.Node, "mjw_joint_armature") {
		s.Armature = perJoint("armature", "mjw_joint_armature")
	}
	const program = "what Newton's example program does"
	s.RateHz = 50
	d.from["rate_hz"] = program
	s.Observations = []policy.Observation{{Name: "obs", Terms: stockIsaacTerms()}}
	d.from["observations.obs"] = program
	return cmp.Or(doc.Err(), d.rename())
}

// newtonModel is the model to take from a folder that has one for each physics engine, as the example program does.
func (d *draft) newtonModel() string {
	for _, engine := range []string{"mjw", "physx"} {
		for _, file := range slices.Concat(d.models, d.checkpoints) {
			if namedFor(file, engine) {
				return filepath.Base(file)
			}
		}
	}
	return ""
}

func namedFor(file, engine string) bool { return strings.Contains(strings.ToLower(stem(file)), engine) }

// newtonOrder is the key of the names that the model follows. Its file's name says which engine trained it.
func (d *draft) newtonOrder(doc *document) string {
	const mjw, physx = "mjw_joint_names", "physx_joint_names"
	file := d.networks[0].path
	switch {
	case namedFor(file, "physx"):
		return physx
	case namedFor(file, "mjw") || !has(doc.Node, physx):
		return mjw
	}
	return []string{mjw, physx}[d.assume("joints", doc.key(mjw), doc.key(physx))]
}
