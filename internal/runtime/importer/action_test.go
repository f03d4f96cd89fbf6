package importer

import (
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/config"
)

type controls = []policy.Control

const (
	byAngle, byStep   = policy.PositionControl, policy.RelativeControl
	bySpeed, byTorque = policy.SpeedControl, policy.TorqueControl
)

func TestRLSarsWheels(t *testing.T) {
	// The policy's order is r_hip, l_hip, r_knee, l_knee.
	s := rlSarRun(t, "  clip_obs", "  wheel_indices: [1, 3]\n  dof_pos_scale: 2\n  clip_obs", "dof_vel\"", "dof_pos\"",
		"[10, 11, 12, 13]", "[10, 0, 12, 0]").must(t, Options{}).Policy.Spec()
	same(t, "control", s.Action.Control, controls{byAngle, bySpeed, byAngle, bySpeed})
	same(t, "the scale of q", s.Observations[0].Terms[1].Scale, f32{2, 0, 2, 0})
	same(t, "offset", s.Action.Offset, nil)

	r := rlSarRun(t, "  clip_obs", "  wheel_indices: [3]\n  clip_obs").must(t, Options{})
	r.warned(t, "l_knee has kp 13", "gets kp 0")
	same(t, "kp", r.Policy.Spec().Kp, f32{10, 11, 12, 0})
}

// withKnees gives the knees of the sample env.yaml an action term of their own.
func withKnees(t *testing.T, term string, edits ...string) files {
	return envRun(t, append([]string{
		"    - .*\n", "    - .*_hip\n", "      .*_knee: !!python/tuple [-2.0, 0.0]\n", "",
		"\ncommands:",
		"\n  knees: {joint_names: [.*_knee], class_type: 'isaaclab.envs.mdp.actions:" + term + "}\ncommands:",
	}, edits...)...)
}

func TestIsaacLabsKindsOfAction(t *testing.T) {
	for _, c := range []struct {
		term       string
		control    policy.Control
		offset, kp f32
	}{
		{"JointVelocityAction', scale: 5, offset: 1", bySpeed, f32{0.1, 0, 2, 2}, f32{25, 25, 0, 0}},
		{"JointVelocityAction', scale: 5, offset: 1, use_default_offset: false",
			bySpeed, f32{0.1, 0, 1, 1}, f32{25, 25, 0, 0}},
		{"JointEffortAction', scale: 5, offset: 0", byTorque, nil, f32{25, 25, 0, 0}},
		{"RelativeJointPositionAction', scale: 5, offset: 1", byStep, nil, f32{25, 25, 40, 41}},
		{"RelativeJointPositionAction', scale: 5, offset: 1, use_zero_offset: false",
			byStep, f32{0.1, 0, 1, 1}, f32{25, 25, 40, 41}},
	} {
		s := withKnees(t, c.term, ".*: 0.0", ".*: 2.0").must(t, Options{Joints: simulatorOrder}).Policy.Spec()
		same(t, c.term+": control", s.Action.Control, controls{byAngle, byAngle, c.control, c.control})
		same(t, c.term+": scale", s.Action.Scale, f32{0.125, 0.125, 5, 5})
		same(t, c.term+": offset", s.Action.Offset, c.offset)
		same(t, c.term+": kp", s.Kp, c.kp)
	}
}

func TestWheelsKeepTheirSlotsInTheAngles(t *testing.T) {
	edits := []string{
		"joint_pos_rel\n      params:",
		"joint_pos_rel_without_wheel\n      params:\n        wheel_asset_cfg: {joint_names: .*_knee}",
		"l_.*: 40", "l_.*: 0", "r_.*: 41", "r_.*: 0",
	}
	// The term reads r_hip, r_knee, l_hip, l_knee, and the simulator has the knees last.
	r := withKnees(t, "JointVelocityAction'", edits...).must(t, Options{Joints: simulatorOrder})
	same(t, "scale", r.Policy.Spec().Observations[0].Terms[2].Scale, f32{1, 0, 1, 0})
	r.warned(t, "zeroes others")

	r = withKnees(t, "JointVelocityAction'", append(edits, "[r_.*, l_.*]", "[.*_hip, r_knee, l_knee]")...).
		must(t, Options{Joints: simulatorOrder})
	same(t, "scale", r.Policy.Spec().Observations[0].Terms[2].Scale, f32{1, 1, 0, 0})
	for _, warning := range r.Warnings {
		same(t, "a warning", warning[:min(len(warning), 6)] == "taking", false)
	}
}

func TestAnActionScaledToTheLimits(t *testing.T) {
	robot := func() *config.Robot {
		r := robotOf(simulatorOrder...)
		for i := range r.Joints {
			r.Joints[i].Min, r.Joints[i].Max = -3, float32(i-2)
		}
		return r
	}
	run := withKnees(t, "JointPositionToLimitsAction', scale: 0.5, clip: {r_knee: [-0.5, 7]}",
		"    actuators:", "    soft_joint_pos_limit_factor: 0.5\n    actuators:")
	p := run.must(t, Options{Joints: simulatorOrder, Robot: robot()}).Policy
	for action, want := range map[float32]f32{0: {-1.5, -1}, 1: {-1.125, -0.5}, 9: {-0.75, 0}, -9: {-2.25, -1.5}} {
		pipe := p.NewPipeline()
		copy(pipe.Action(), f32{0, 0, action, action})
		pipe.Commit(1)
		same(t, "targets", pipe.Targets(), append(f32{0.1, 0}, want...))
	}

	_, err := run.try(t, Options{Joints: simulatorOrder})
	refused(t, err, "--robot")
	wheeled := robot()
	wheeled.Joints[3] = hal.Joint{Name: "r_knee", Unbounded: true}
	_, err = run.try(t, Options{Joints: simulatorOrder, Robot: wheeled})
	refused(t, err, "no joint of that name with limits")

	plain := withKnees(t, "JointPositionToLimitsAction', rescale_to_limits: false").
		must(t, Options{Joints: simulatorOrder})
	same(t, "with no rescaling", plain.Policy.Spec().Action.Offset, f32{0.1, 0, 0, 0})
}

func TestKindsOfActionInExportedFiles(t *testing.T) {
	s := descriptorsRun(t, positionAction, "JointEffortAction").must(t, Options{}).Policy.Spec()
	same(t, "descriptors", s.Action.Control[0], byTorque)
	s = deployRun(t, positionAction, "JointVelocityAction").must(t, Options{Robot: biped}).Policy.Spec()
	same(t, "deploy.yaml", s.Action.Control[0], bySpeed)
}
