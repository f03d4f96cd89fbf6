package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

func TestTyposInAURDFAreDoubted(t *testing.T) {
	const rearRightThigh = `(?s)(<link name="RR_thigh">.*?)`
	for _, c := range []struct{ pattern, with, want string }{
		{rearRightThigh + `1.152`, `${1}11.52`, `"RL_thigh" weighs 1.152 kg, and its mirror image "RR_thigh" 11.52 kg`},
		{rearRightThigh + `1.152`, `${1}0.1152`, `"RR_thigh" 0.1152 kg`},
		{rearRightThigh + `ixx="5.84e-3" iyy="5.8e-3"`, `${1}ixx="5.84e-2" iyy="5.8e-2"`, `"RR_thigh" to 0.1174`},
		{`iyy="0.0982"`, `iyy="0.982"`, `dog.urdf:4: link "base" has an inertia that no body has: iyy is 0.982`},
	} {
		doubts := must.Get(redrawn(t, "go2", c.pattern, c.with, "")).Doubts
		if len(doubts) != 1 || !strings.Contains(doubts[0], c.want) {
			t.Errorf("got %q, want %q", doubts, c.want)
		}
	}
}

func TestSoundBodiesAreNotDoubted(t *testing.T) {
	check := func(t *testing.T, robots []string) {
		for _, name := range robots {
			if doubts := mustRobot(t, name).Doubts; doubts != nil {
				t.Errorf("%s: %q", name, doubts)
			}
		}
	}
	check(t, RobotPresets())
	t.Run("published", func(t *testing.T) {
		check(t, must.Get(filepath.Glob(filepath.Join(testenv.Shared(t, "robots"), "*", "*.urdf"))))
	})
}
