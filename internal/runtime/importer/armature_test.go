package importer

import "testing"

func TestArmatureGoesWithThePolicy(t *testing.T) {
	spec := func(run files) []float32 { return run.must(t, Options{Joints: simulatorOrder}).Policy.Spec().Armature }
	stated := func(armature string) []string {
		return []string{"stiffness: 25.0", "stiffness: 25.0\n        armature: " + armature}
	}
	// Only the hips' actuators state one.
	same(t, "env.yaml", spec(envRun(t, stated("0.02")...)), f32{0.02, 0.02, 0, 0})
	same(t, "null", spec(envRun(t, stated("null")...)), f32(nil))
	same(t, "zero", spec(envRun(t, stated("0.0")...)), f32(nil))

	const kp = "    default_joint_stiffness:"
	described := descriptorsRun(t, kp, "    default_joint_armature: [0.1, 0.2, 0.3, 0.4]\n"+kp)
	same(t, "descriptors", described.must(t, Options{}).Policy.Spec().Armature, f32{0.1, 0.2, 0.3, 0.4})
}
