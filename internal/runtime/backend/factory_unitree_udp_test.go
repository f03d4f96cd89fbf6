package backend_test

import (
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/unitreeudp"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/session"
)

func (w *wire) expectOnlyDamping() {
	w.t.Helper()
	for _, d := range w.sent {
		var c unitreeudp.Command
		if !unitreeudp.Go1.ParseCommand(d.bytes, &c, false) {
			w.t.Fatalf("%x is no command", d.bytes)
		}
		for _, m := range c {
			if m.Kp != 0 || m.Torque != 0 || m.Velocity != 0 || m.Kd <= 0 {
				w.t.Fatalf("a motor was told %+v at %v", m, d.at)
			}
		}
	}
}

func TestAGo1IsOnlyDampedUntilItIsClaimed(t *testing.T) {
	w := newWire(t, udpRobot(t, "go1"))
	if s, err := w.drive(w.open(), hal.Active, time.Second); err != nil || s.Armed {
		t.Errorf("armed is %t: %v", s.Armed, err)
	}
	w.expectOnlyDamping()
}

func TestAStandingGo1IsAskedOnceAndLeftAlone(t *testing.T) {
	w := newWire(t, udpRobot(t, "go1"))
	w.stand()
	_, err := hardware.Open(w.robot, w.options)
	expectWords(t, err, "something else drives it", "low-level mode")
	w.expectOnlyDamping()
	if len(w.sent) != 1 {
		t.Errorf("%d commands were sent", len(w.sent))
	}
}

func TestAGo1ThatHangsLimpIsNotTakenToStand(t *testing.T) {
	w := newWire(t, udpRobot(t, "go1"))
	w.stand()
	clear(w.state.Torque[:])
	w.arm()
}

func TestAnAnswerInAnotherLayoutIsNamed(t *testing.T) {
	for _, c := range []struct {
		answer []byte
		says   string
	}{
		{unitreeudp.Go1Old.AppendState(nil, &unitreeudp.State{}), "`layout: go1_old`"},
		{unitreeudp.A1.AppendState(nil, &unitreeudp.State{}), "`layout: a1`"},
		{make([]byte, 1087), "1087 bytes"},
	} {
		w := newWire(t, udpRobot(t, "go1"))
		w.hear = func([]byte) []byte { return c.answer }
		_, err := hardware.Open(w.robot, w.options)
		expectWords(t, err, c.says)
	}
}

func TestAGo1sLostAnswersAreCounted(t *testing.T) {
	w := newWire(t, udpRobot(t, "go1"))
	r, answers := w.arm(), 0
	w.hear = func(p []byte) []byte {
		answers++
		if answers <= 500 && answers%10 == 0 {
			return nil
		}
		return p
	}
	if s, err := w.drive(r, hal.Active, 1400*time.Millisecond); err != nil || s.LinkErrors != 50 || !s.Armed {
		t.Errorf("%d link errors, want 50; armed is %t: %v", s.LinkErrors, s.Armed, err)
	}
}

func TestAnOverheatedGo1MotorDampsAll(t *testing.T) {
	w := newWire(t, udpRobot(t, "go1"))
	r := w.arm()
	w.state.Motor[7] = hal.MotorTooHot
	if s, _ := w.drive(r, hal.Active, tickPeriod); s.Motor[7] != hal.MotorTooHot || s.Faults != hal.FaultMotor {
		t.Errorf("the motors are %v, with faults %v", s.Motor, s.Faults)
	}
	w.expectMotors(hal.Damp)
}

func TestAGo1IsDrivenByItsRemote(t *testing.T) {
	robot := configtest.Robot(t, "format: 1\nbase: demo\nhardware: {unitree_udp: {layout: go1}}\n")
	world := must.Get(sim.New(&robot.Description))
	defer world.Close()
	var clk clock.Virtual
	rig := must.Get(emulate.New(robot, world))
	clk.Every(session.EmulatedStep, func(now time.Duration) { world.AdvanceTo(now) })
	run := must.Get(session.Open(session.Plan{
		Robot: robot, Policies: []*policy.Policy{must.Get(config.LoadPolicy(config.Demo))},
		Connect: func(p *session.Plan) (session.Link, error) {
			o := hardware.Options{Period: p.Period(), Clock: &clk, Dial: rig.Connect(&clk).Dial}
			return session.OpenHardware(robot, o)
		},
	}))
	defer run.Close()

	steps := []struct {
		remote factory.Remote
		span   time.Duration
		want   control.Mode
	}{
		{factory.Remote{}, 100 * time.Millisecond, control.ModePassive},
		{factory.Remote{Held: factory.Stand}, 4 * time.Second, control.ModeStand},
		{factory.Remote{}, 100 * time.Millisecond, control.ModeStand},
		{factory.Remote{Held: factory.Walk}, 100 * time.Millisecond, control.ModePolicy},
		{factory.Remote{Sticks: [3]float32{0.6, 0, 0}}, 2 * time.Second, control.ModePolicy},
		{factory.Remote{Held: factory.Sit}, 100 * time.Millisecond, control.ModeSittingDown},
		{factory.Remote{Held: factory.Stop}, 40 * time.Millisecond, control.ModeDamping},
	}
	remote, since := &rig.Station.(*unitreeudp.Emulator).Remote, clk.Now()
	err := run.RunUntil(func(tick *loop.Tick) bool {
		*remote = steps[0].remote
		remote.Present = true
		if clk.Now()-since < steps[0].span {
			return false
		}
		if tick.Out.Mode != steps[0].want {
			t.Errorf("after %+v the mode is %v, want %v", steps[0].remote, tick.Out.Mode, steps[0].want)
		}
		steps, since = steps[1:], clk.Now()
		return len(steps) == 0
	})
	if x := world.Truth().Position[0]; err != nil || len(steps) > 0 || x < 0.5 || !rig.Safe() {
		t.Errorf("it went %.2f m forward, with %d steps left, and safe is %t: %v", x, len(steps), rig.Safe(), err)
	}
}
