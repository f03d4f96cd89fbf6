package session_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/unitreedds"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/session"
)

// go2 is a bench with a Go2 as it is shipped, which stands under its own controller.
type go2 struct {
	bench
	emulator *unitreedds.Emulator
	// alter changes what the sensors say, and motors is what the motors were last told.
	alter  func(*hal.State)
	motors hal.Command
}

type go2Plant struct {
	*sim.World
	robot *go2
}

func (p go2Plant) Read(s *hal.State) error {
	err := p.World.Read(s)
	s.Temperature[11] = 78 // as on a healthy robot
	p.robot.alter(s)
	return err
}

func (p go2Plant) Write(c *hal.Command) error {
	p.robot.motors = *c
	return p.World.Write(c)
}

func newGo2(t *testing.T, plan session.Plan) *go2 {
	g := &go2{bench: bench{clock: new(clock.Virtual)}, alter: func(*hal.State) {}}
	plan.Robot = must.Get(config.LoadFactoryRobot("go2"))
	plan.Policies = []*policy.Policy{must.Get(config.LoadPolicy(configtest.HoldingPolicy(t, plan.Robot)))}
	plan.Connect = func(plan *session.Plan) (session.Link, error) {
		g.world = must.Get(sim.New(&plan.Robot.Description))
		rig := must.Get(emulate.New(plan.Robot, go2Plant{g.world, g}))
		g.emulator = rig.Station.(*unitreedds.Emulator)
		g.clock.Every(session.EmulatedStep, g.world.AdvanceTo)
		options := hardware.Options{Period: plan.Period(), Clock: g.clock, Dial: rig.Connect(g.clock).Dial}
		g.clock.SleepUntil(1500 * time.Millisecond)
		return session.OpenHardware(plan.Robot, options)
	}
	g.Session = must.Get(session.Open(plan))
	g.Loop.Start(g.Robot.Joints)
	t.Cleanup(func() { g.Close() })
	return g
}

func (g *go2) press(button factory.Button) {
	for _, held := range []factory.Button{factory.NoButton, button, factory.NoButton} {
		g.emulator.Remote = factory.Remote{Present: true, Held: held}
		g.run(40 * time.Millisecond)
	}
}

// reach allows for a whole takeover.
func (g *go2) reach(t *testing.T, mode control.Mode) {
	t.Helper()
	for end := g.clock.Now() + 10*time.Second; g.Status().Mode != mode; g.Loop.Tick() {
		if g.clock.Now() > end {
			s := g.Status()
			t.Fatalf("waiting for %v, in %v with %v and %v", mode, s.Mode, s.Fault, s.Warning)
		}
	}
}

func (g *go2) standsByItself() bool {
	ours, _ := g.Factory.Claimed()
	return !ours && g.motors.Drive == hal.Active && g.motors.Position[2] > -2
}

func TestAGo2IsDrivenWithItsRemote(t *testing.T) {
	g := newGo2(t, session.Plan{})
	g.press(factory.OtherButtons)
	g.run(2 * time.Second)
	if !g.standsByItself() {
		t.Fatal("the robot was touched before it was asked to stand")
	}
	g.press(factory.Stand)
	g.reach(t, control.ModeStand)
	g.press(factory.Walk)
	g.emulator.Remote.Sticks = [3]float32{1, 0, -1}
	ranges := g.VelocityRange()
	if got := g.run(2 * time.Second).In.Velocity; got != [3]float32{ranges[0][1], 0, ranges[2][0]} || got[0] <= 0 {
		t.Errorf("full sticks ask for %v, of %v", got, ranges)
	}
	g.emulator.Remote = factory.Remote{}
	if got := g.run(40 * time.Millisecond).In.Velocity; got != [3]float32{} {
		t.Errorf("a remote that is off asks for %v", got)
	}
	g.expect(t, control.ModePolicy, control.FaultNone)
	s := g.Status().State
	if weight := s.FootForce[0] + s.FootForce[1] + s.FootForce[2] + s.FootForce[3]; weight < 120 || weight > 180 {
		t.Errorf("the feet bear %v", s.FootForce)
	}
	if sum := g.Summary(); sum.Failed() || sum.LinkErrors > 0 || g.Status().Warning.Code != control.FaultNone {
		t.Errorf("a healthy robot gives %+v", sum)
	}

	g.press(factory.Stop)
	g.expect(t, control.ModeDamping, control.FaultEmergencyStop)
	g.run(2 * time.Second)
	g.press(factory.Clear)
	g.press(factory.Stand)
	g.reach(t, control.ModeStand)
	g.press(factory.Sit)
	g.reach(t, control.ModePassive)
}

func TestAGo2sHealthReachesTheRules(t *testing.T) {
	g := newGo2(t, session.Plan{})
	for _, c := range []struct {
		alter func(*hal.State)
		want  control.FaultCode
	}{
		{func(s *hal.State) { s.Voltage = 23.9 }, control.FaultLowBattery},
		{func(s *hal.State) { s.Temperature[7] = 86 }, control.FaultHotMotor},
		{func(s *hal.State) { s.Motor[4] = hal.MotorEncoder }, control.FaultMotor},
	} {
		g.press(factory.Stand)
		g.reach(t, control.ModeStandingUp)
		g.alter = c.alter
		g.run(500 * time.Millisecond)
		g.expect(t, control.ModeDamping, c.want)
		if g.motors.Drive != hal.Damp {
			t.Errorf("after %v the motors follow %+v", c.want, g.motors)
		}
		g.alter = func(*hal.State) {}
		g.run(time.Second)
		g.press(factory.Clear)
	}
}

func TestCancellingATakeoverLeavesTheControllerRunning(t *testing.T) {
	for _, request := range []control.Request{control.RequestSit, control.RequestStop} {
		for _, auto := range []bool{false, true} {
			g := newGo2(t, session.Plan{Auto: auto})
			if !auto {
				_ = g.Desk.Request(control.RequestStand)
			}
			g.run(time.Second)
			_ = g.Desk.Request(request)
			g.run(4 * time.Second)
			if ours, _ := g.Factory.Claimed(); ours || g.motors.Drive != hal.Active {
				t.Errorf("after %v, with auto %t: ours %t, drive %d", request, auto, ours, g.motors.Drive)
			}
		}
	}
}

func TestAnAutomaticRunThatIsRefusedSaysWhy(t *testing.T) {
	g := newGo2(t, session.Plan{Auto: true})
	g.emulator.Remote = factory.Remote{Present: true, Held: factory.Stop}
	if _, err := g.Run(); err == nil || !strings.Contains(err.Error(), "remote's stop") || !g.standsByItself() {
		t.Errorf("got %v", err)
	}
}

func TestAPanicLeavesAGo2Damping(t *testing.T) {
	g := newGo2(t, session.Plan{Auto: true})
	g.reach(t, control.ModeStandingUp)
	err := g.RunUntil(func(*loop.Tick) bool { panic("a bug") })
	if err := errors.Join(err, g.Close()); !errors.Is(err, session.ErrPanic) || g.motors.Drive != hal.Damp {
		t.Errorf("after %v the motors follow %+v", err, g.motors)
	}
}
