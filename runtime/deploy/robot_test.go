package deploy_test

import (
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/runtime/deploy"
)

func TestALoopOfYourOwnWalks(t *testing.T) {
	for name, source := range map[string]string{
		"ideal motors": "demo",
		"direct buses": configtest.Example(t, "m8010").Source,
		"factory":      configtest.Example(t, "unitree-dds", "base: go2", "base: demo").Source,
	} {
		t.Run(name, func(t *testing.T) {
			description, limits, err := deploy.LoadRobot(source)
			if err != nil {
				t.Fatal(err)
			}
			c := must.Get(control.New(control.Config{Robot: description, Limits: limits, Policies: demoPolicy()}))
			robot := must.Get(deploy.OpenRobot(deploy.RobotOptions{Robot: source, Period: c.Period(), Sim: true}))
			in, out := c.NewInput(), new(control.Output)
			in.Velocity[0] = 0.5
			for ; in.Time < 5*time.Second; in.Time += c.Period() {
				if err := robot.Read(&in.State); err != nil {
					t.Fatal(err)
				}
				in.Request = map[control.Mode]control.Request{
					control.ModePassive: control.RequestStand, control.ModeStand: control.RequestWalk,
				}[out.Mode]
				c.Step(in, out)
				if err := robot.Write(&out.Command); err != nil {
					t.Fatal(err)
				}
			}
			if out.Mode != control.ModePolicy || out.Estimate[0] < 0.3 {
				t.Errorf("in %v at %v m/s: %s", out.Mode, out.Estimate, out.Fault.Message())
			}
			if err := robot.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestOpenRobotNamesWhatIsWrong(t *testing.T) {
	const period = 20 * time.Millisecond
	for want, o := range map[string]deploy.RobotOptions{
		"the Period is 0s": {Robot: "demo", Sim: true},
		"the Period is 1s": {Robot: "demo", Sim: true, Period: time.Second},
		"at most one":      {Robot: "demo", Sim: true, Period: period, Port: "x"},
		"names no port":    {Robot: "demo", Period: period},
	} {
		if robot, err := deploy.OpenRobot(o); robot != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
