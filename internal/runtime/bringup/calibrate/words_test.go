package calibrate

import (
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/config"
)

// The same legs with every axis the other way get the same words, and the other signs.
func TestWordsFollowTheGeometry(t *testing.T) {
	for _, name := range config.RobotPresets() {
		robot, err := config.LoadRobot(name)
		if err != nil {
			t.Fatal(err)
		}
		d := &robot.Description
		before, pose := movements(d), describePose(d, poseAngles(d, Rest))
		want := []movement{
			{2, 1, "Hold the front right thigh still, and straighten the knee"},
			{1, -1, "Swing the front right thigh so that the knee moves forward"},
			{0, -1, "Swing the whole front right leg so that the foot moves outward"},
		}
		const wantPose = "every leg: the thigh (hip to knee) points backward, 21° below level"
		if name == config.Demo && (!slices.Equal(before[:3], want) || !strings.Contains(pose, wantPose)) {
			t.Errorf("%v\n%s", before, pose)
		}
		for i := range d.Joints {
			b := &d.Bodies[i+1]
			j := &d.Joints[b.Joint]
			if j.Unbounded { // a wheel is always turned toward a rising angle
				continue
			}
			j.Min, j.Max, j.Rest, j.Stand, b.Axis = -j.Max, -j.Min, -j.Rest, -j.Stand, geom.V(b.Axis).Scale(-1).Array()
		}
		for i, m := range before {
			if !d.Joints[m.joint].Unbounded {
				before[i].sign = -m.sign
			}
		}
		if after := movements(d); !slices.Equal(after, before) || describePose(d, poseAngles(d, Rest)) != pose {
			t.Errorf("%s: %v, want %v", name, after, before)
		}

		d.Feet = nil
		seen := "anticlockwise, as seen from behind"
		if d.Bodies[1].Axis[0] > 0 {
			seen = "anticlockwise, as seen from the front"
		}
		if m := movements(d); len(m) != len(d.Joints) || !strings.Contains(m[0].words, seen) {
			t.Error(m)
		}
		d.Bodies = nil
		pose = describePose(d, poseAngles(d, Stand))
		if m := movements(d); len(m) != len(d.Joints) || !strings.Contains(pose, d.Joints[2].Name+" at ") {
			t.Error(m)
		}
	}
}
