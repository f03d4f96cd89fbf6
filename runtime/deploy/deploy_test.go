package deploy_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/runtime/deploy"
)

// suppliedGravity is the demo policy with its gravity term made external.
func suppliedGravity(t *testing.T) *policy.Policy {
	t.Helper()
	demo, err := deploy.LoadPolicy("demo")
	if err != nil {
		t.Fatal(err)
	}
	spec := demo.Spec()
	terms := slices.Clone(spec.Observations[0].Terms)
	terms[slices.IndexFunc(terms, func(t policy.Term) bool { return t.Kind == policy.Gravity })] =
		policy.Term{
			Kind:     policy.ExternalTerm,
			External: policy.External{Name: "down", Size: 3, MaxAge: 100 * time.Millisecond},
		}
	spec.Observations = []policy.Observation{{Name: spec.Observations[0].Name, Terms: terms}}
	files, _ := demo.Files()
	p, err := policy.New(spec, files)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAnExternalTermThatStops(t *testing.T) {
	var run *deploy.Runtime
	var walked int
	run, err := deploy.Open(deploy.Options{
		Policies: []*policy.Policy{suppliedGravity(t)}, Robot: "demo", Sim: true, Auto: true,
		OnTick: func(_ *control.Input, out *control.Output) {
			if out.Mode == control.ModePolicy {
				walked++
			}
			if walked < 50 {
				_ = run.SetExternal("down", []float32{0, 0, -1})
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if run.SetExternal("down", []float32{1}) == nil || run.SetExternal("up", nil) == nil ||
		run.SetCommand("vx", 1) == nil || run.SelectPolicy(1) == nil {
		t.Error("a wrong size, name or index was accepted")
	}
	result, err := run.Run(t.Context())
	if err != nil || result.Fault.Code != control.FaultExternalStale || result.PolicyTicks != 54 {
		t.Errorf("got %+v, %v", result, err)
	}
	if _, err := run.Run(t.Context()); err == nil {
		t.Error("ran twice")
	}
}

func TestAnEndedContextSitsTheRobotDown(t *testing.T) {
	demo, err := deploy.LoadPolicy("demo")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var modes []control.Mode
	run, err := deploy.Open(deploy.Options{
		Policies: []*policy.Policy{demo}, Robot: "demo", Sim: true, Auto: true,
		OnTick: func(_ *control.Input, out *control.Output) {
			modes = slices.Compact(append(modes, out.Mode))
			if out.Mode == control.ModePolicy {
				cancel()
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	result, err := run.Run(ctx)
	want := []control.Mode{
		control.ModeStandingUp, control.ModeStand, control.ModePolicy, control.ModeSittingDown, control.ModePassive,
	}
	if err != nil || result.Fault.Code != control.FaultNone || !slices.Equal(modes, want) {
		t.Errorf("went through %v to %+v, %v", modes, result, err)
	}
}

// limpRobot is a driver of the program's own, for a robot that lies still.
type limpRobot struct {
	joints []hal.Joint
	last   hal.Command
	closed int
}

func (r *limpRobot) Read(s *hal.State) error {
	*s = hal.State{Quaternion: [4]float32{1}, Armed: r.last.Drive == hal.Active}
	for i, j := range r.joints {
		s.Position[i] = j.Rest
	}
	return nil
}
func (r *limpRobot) Write(c *hal.Command) error { r.last = *c; return nil }
func (r *limpRobot) Close() error               { r.closed++; return nil }

func TestADriverOfYourOwn(t *testing.T) {
	demo, err := deploy.LoadPolicy("demo")
	description, _, robotErr := deploy.LoadRobot("demo")
	if err != nil || robotErr != nil {
		t.Fatal(err, robotErr)
	}
	device := &limpRobot{joints: description.Joints}
	run, err := deploy.Open(deploy.Options{
		Policies: []*policy.Policy{demo}, Robot: "demo", Device: device,
		NoRealtime: true, Auto: true, Duration: time.Second,
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := run.Request(control.RequestStop); err != nil {
		t.Fatal(err)
	}
	_, err = run.Run(t.Context())
	mode, fault := run.Mode()
	stopped := mode == control.ModeDamping && fault.Code == control.FaultStopped && device.last.Drive == hal.Damp
	if err != nil || run.Close() != nil || !stopped || device.closed != 1 {
		t.Errorf("%v: in %v with %v, drive %d, closed %d times",
			err, mode, fault.Code, device.last.Drive, device.closed)
	}
}

func TestAPolicyThatDidNotLoadIsRefused(t *testing.T) {
	device := &limpRobot{}
	_, err := deploy.Open(deploy.Options{Policies: []*policy.Policy{nil}, Robot: "demo", Device: device})
	if err == nil || err.Error() != "policy 0 is nil" || device.closed != 1 {
		t.Errorf("got %v, and the device was closed %d times", err, device.closed)
	}
}

func TestSimHasTheRobotsOwnMotors(t *testing.T) {
	weak := configtest.Example(t, "dynamixel", "{p: 800}", "{p: 60}").Source
	for _, ideal := range []bool{false, true} {
		run := must.Get(deploy.Open(deploy.Options{
			Policies: []*policy.Policy{must.Get(deploy.LoadPolicy("demo"))}, Robot: weak,
			Sim: true, IdealMotors: ideal, Auto: true, Duration: 3 * time.Second,
		}))
		result := must.Get(run.Run(t.Context()))
		if walked := result.Fault.Code == control.FaultNone; walked != ideal {
			t.Errorf("with ideal motors %t: %+v", ideal, result)
		}
	}
}

// deafRobot takes no command after the first that drives it, though it goes on saying that it is armed.
type deafRobot struct{ limpRobot }

func (r *deafRobot) Read(s *hal.State) error {
	err := r.limpRobot.Read(s)
	s.Armed = true
	return err
}

func (r *deafRobot) Write(c *hal.Command) error {
	if r.last.Drive == hal.Active {
		return errors.New("CAN adapter: bus-off")
	}
	return r.limpRobot.Write(c)
}

func TestFailedWritesEndARunInTheDriversWords(t *testing.T) {
	demo, err := deploy.LoadPolicy("demo")
	description, _, robotErr := deploy.LoadRobot("demo")
	if err != nil || robotErr != nil {
		t.Fatal(err, robotErr)
	}
	// This runs in real time, and lateness is not what it is about.
	robot := filepath.Join(t.TempDir(), "robot.yaml")
	if err := os.WriteFile(robot, []byte("{format: 1, base: demo, safety: {late_window_s: 10}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	device := &deafRobot{limpRobot{joints: description.Joints}}
	run, err := deploy.Open(deploy.Options{
		Policies: []*policy.Policy{demo}, Robot: robot, Device: device, NoRealtime: true, Auto: true,
		Duration: time.Second,
	})
	if err != nil {
		t.Fatal(err)
	}
	result, _ := run.Run(t.Context())
	got := result.Fault
	if got.Code != control.FaultCommandFailed || !strings.Contains(got.Message(), "CAN adapter: bus-off") {
		t.Errorf("ended with %v: %s", got.Code, got.Message())
	}
}
