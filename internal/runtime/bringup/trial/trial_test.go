package trial

import (
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
)

func TestWalk(t *testing.T) {
	demo := func(more string) *config.Robot { return configtest.Robot(t, "format: 1\nbase: demo\n"+more) }
	for name, c := range map[string]struct {
		robot *config.Robot
		ok    bool
		want  []string
	}{
		"as trained": {demo(""), true,
			[]string{"made 0.4", "of 0.5 m/s forward", "of 0.5 rad/s turning", "told to stand"}},
		"a slow one": {demo("safety: {max_speed_m_s: 0.2}"), true, []string{"of 0.2 m/s forward"}},
		"short knees": {
			demo(`limits: {position: {"F?_calf_joint": [-2.85, -1.59]}}`), false,
			[]string{"range_clamp acted", "FR_calf_joint", "FL_calf_joint", "action.beyond_range: torque"},
		},
		"weak motors": {
			demo("limits: {torque: 2.5}"), false, []string{"torque_clamp acted", "calf_joint", "limits.torque"},
		},
		"soft servos": {configtest.Example(t, "dynamixel", "{p: 800}", "{p: 60}"), false, []string{"torque_limit"}},
		"bad wiring": {
			configtest.Example(t, "dynamixel", "zero_rad: 0}", "zero_rad: 3}"), false,
			[]string{"could not", "reaches only"},
		},
	} {
		got := Walk(c.robot, must.Get(config.DemoPolicy()))
		for _, part := range c.want {
			if got.OK != c.ok || !strings.Contains(got.Message, part) {
				t.Errorf("%s: want %q in %+v", name, part, got)
			}
		}
	}
}

func TestAPolicyThatIgnoresItsCommand(t *testing.T) {
	demo := must.Get(config.DemoPolicy())
	spec := demo.Spec()
	spec.Action.Scale = make([]float32, len(spec.Joints))
	for i := range spec.Action.Scale {
		spec.Action.Scale[i] = 1e-3
	}
	files, _ := demo.Files()
	got := Walk(must.Get(config.LoadRobot("demo")), must.Get(policy.New(spec, files)))
	if got.OK || !strings.Contains(got.Message, "did not follow") {
		t.Errorf("got %+v", got)
	}
}

func TestNoWalkWithoutABody(t *testing.T) {
	robot := must.Get(config.LoadRobot("demo"))
	robot.Bodies, robot.Feet = nil, nil
	if got := Walk(robot, must.Get(config.DemoPolicy())); got != nil {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkWalk(b *testing.B) {
	robot, p := must.Get(config.LoadRobot("demo")), must.Get(config.DemoPolicy())
	for b.Loop() {
		Walk(robot, p)
	}
}
