package calibrate

import "github.com/trotrt/trot/internal/safetext"

// MeasureJoint finds the zero and the direction of one joint, as after a repair. All else stays as it is in the file.
func (g *Guide) MeasureJoint(pose Pose, joint int) (*Findings, error) {
	f, err := g.begin(pose)
	if err != nil {
		return nil, err
	}
	f.only = joint
	d := &g.robot.Description
	how := "with its legs folded"
	if pose == Stand {
		how = "with its legs as when standing"
	}
	err = g.try(func() (err error) {
		f.posed, err = g.askThenRead(heldStill, "\nStep 1 of 2: the zero. It will be as exact as the pose of %s, "+
			"and no other joint counts.\nHold the body level, %s:\n%s\nPress Enter.",
			safetext.Line(d.Joints[joint].Name), how, describePose(d, f.angles))
		return err
	})
	if err != nil {
		return f, err
	}
	return f, g.findMotors(f, []movement{movementOf(d, joint)}, "Step 2 of 2: the direction.")
}
