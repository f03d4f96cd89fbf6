package calibrate_test

import (
	"math"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/bringup/calibrate"
	"github.com/trotrt/trot/internal/runtime/bringup/calibrate/handtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
)

const thigh = 1 // the front right one

func redoThigh(g *calibrate.Guide) (*calibrate.Findings, error) {
	return g.MeasureJoint(calibrate.Rest, thigh)
}

func TestOneJointIsRedoneAndTheRestLeftAlone(t *testing.T) {
	file := configtest.Example(t, "mit-can")
	truth := configtest.Example(t, "mit-can", "direction: -1, zero_rad: 0.47", "direction: 1, zero_rad: 1.3",
		"zero_rad: 0.9}", "zero_rad: 0.2}", "[0, 0, 180]", "[0, 0, 90]")
	f, heard, err := follow(t, redoThigh, file, truth)
	if err != nil {
		t.Fatal(err, "\n", heard)
	}
	draft := must.Get(f.Draft())
	must.Get(draft.Save())
	m := must.Get(config.LoadRobot(file.Source)).Hardware.Motors[thigh]
	if len(draft.Changes) != 2 || m.Reversed || math.Abs(float64(m.Zero)-1.3) > handtest.Slop+0.005 {
		t.Errorf("the motor is %+v, after the changes %v", m, draft.Changes)
	}
}

func TestRedoingOneJointCannotMendASwap(t *testing.T) {
	truth := configtest.Example(t, "mit-can", "front, id: 2,", "front, id: x,", "front, id: 5,", "front, id: 2,",
		"id: x,", "id: 5,")
	_, _, err := follow(t, redoThigh, configtest.Example(t, "mit-can"), truth)
	if err == nil || !strings.Contains(err.Error(), "gives to FL_thigh_joint") {
		t.Errorf("the error is %v", err)
	}
}

func TestEffects(t *testing.T) {
	robot := must.Get(config.LoadRobot(config.Demo))
	for joint, want := range []string{
		"moves the front right foot inward", "moves the front right knee backward", "straightens the front right knee",
		"moves the front left foot outward",
	} {
		if got := calibrate.Effect(&robot.Description, joint); got != want {
			t.Errorf("%s %s, want: %s", robot.Joints[joint].Name, got, want)
		}
	}
}
