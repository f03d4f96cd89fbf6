package jog

import (
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

const thigh = 1 // the front right one

// bench is the demo robot on a box.
type bench struct {
	*session.Session
	*Operator
	notes string
}

// miswired changes what the robot is told.
type miswired struct {
	hal.Robot
	change func(*hal.Command)
}

func (m miswired) Write(c *hal.Command) error {
	changed := *c
	if c.Drive == hal.Active {
		m.change(&changed)
	}
	return m.Robot.Write(&changed)
}

func newBench(t *testing.T, change func(*hal.Command)) *bench {
	robot := must.Get(config.LoadRobot(config.Demo))
	b := &bench{Session: must.Get(session.Open(must.Get(Plan(robot, OnBox(sim.Options{})))))}
	t.Cleanup(func() { b.Close() })
	if change != nil {
		b.Loop.Robot = miswired{b.Device, change}
	}
	b.Operator = Attach(b.Session, func(note string) { b.notes += note + "\n" })
	return b
}

// play runs for a time, and calls each after every tick.
func (b *bench) play(t *testing.T, span time.Duration, each func(elapsed time.Duration)) {
	start := b.Clock.Now()
	err := b.RunUntil(func(*loop.Tick) bool {
		each(b.Clock.Now() - start)
		return b.Clock.Now()-start >= span
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestATourMovesEveryJointStandsAndReplays(t *testing.T) {
	b := newBench(t, nil)
	path := filepath.Join(t.TempDir(), "jog.mcap")
	must.Get(b.Record(record.Options{Path: path}))
	tour := b.Tour(true)
	summary := must.Get(b.Run())
	if summary.Failed() || tour.Err() != nil || !tour.Stood || len(tour.Moves) != 12 || summary.PolicyTicks != 0 {
		t.Fatalf("%+v\n%+v", summary, tour)
	}
	for _, m := range tour.Moves {
		if math.Abs(math.Abs(float64(m.Asked))-0.15) > 0.001 || math.Abs(float64(m.Moved-m.Asked)) > 0.05 {
			t.Errorf("%+v", m)
		}
	}
	log := must.Get(record.Open(path))
	defer log.Close()
	if r := must.Get(replay.Run(log, replay.Options{})); !r.Match || !r.Exact || r.Ticks != summary.Ticks {
		t.Errorf("%+v", r)
	}
}

func TestALogInWhichNothingWasDrivenIsNoMatch(t *testing.T) {
	b := newBench(t, nil)
	path := filepath.Join(t.TempDir(), "jog.mcap")
	must.Get(b.Record(record.Options{Path: path}))
	b.End()
	must.Get(b.Run())
	log := must.Get(record.Open(path))
	defer log.Close()
	if r := must.Get(replay.Run(log, replay.Options{})); r.Match {
		t.Errorf("%+v", r)
	}
}

func TestMiswiringStopsATour(t *testing.T) {
	var first *hal.Command
	for want, change := range map[string]func(*hal.Command){
		"wrong_way": func(c *hal.Command) { c.Position[thigh] = 2*first.Position[thigh] - c.Position[thigh] },
		"wrong_joint": func(c *hal.Command) {
			c.Position[thigh+3] += c.Position[thigh] - first.Position[thigh]
			c.Position[thigh] = first.Position[thigh]
		},
	} {
		first = nil
		b := newBench(t, func(c *hal.Command) {
			if first == nil {
				first = new(*c)
			}
			change(c)
		})
		tour := b.Tour(true)
		summary := must.Get(b.Run())
		if f := summary.Fault; f == nil || f.Code != want || len(tour.Moves) != thigh || tour.Stood {
			t.Errorf("want %s: the fault is %+v, after %+v", want, f, tour.Moves)
		}
	}
}

func TestATourThatCannotArmSaysWhy(t *testing.T) {
	robot := configtest.Robot(t, "format: 1\nbase: demo\nsafety: {temperature_warn_c: 20}\n")
	s := must.Get(session.Open(must.Get(Plan(robot, OnBox(sim.Options{})))))
	tour := Attach(s, nil).Tour(true)
	must.Get(s.Run())
	if err := tour.Err(); err == nil || !strings.Contains(err.Error(), "°C") {
		t.Errorf("the error is %v", err)
	}
}

func TestAKeyMovesTheJointOnlyWhileItIsHeld(t *testing.T) {
	b := newBench(t, nil)
	keys := &keyboard.Keys{
		Now: b.Clock.Now, Note: b.note, Request: func(r control.Request) { _ = b.Desk.Request(r) },
	}
	b.Keys(keys)
	var before hal.Command
	b.play(t, 4*time.Second, func(elapsed time.Duration) {
		switch ms := elapsed.Milliseconds(); {
		case ms == 100:
			keys.Press('w')
			keys.Press('a')
			keys.Press('d')
			keys.Press('d')
		case ms == 1000:
			keys.Press('2')
		case ms == 1500:
			before = b.Status().Command
		case ms >= 2000 && ms <= 3000 && ms%40 == 0:
			keys.Press('s')
		}
	})
	after := b.Status().Command
	moved := after.Position[thigh] - before.Position[thigh]
	after.Position[thigh] = before.Position[thigh]
	if math.Abs(float64(moved)+0.3*1.14) > 0.01 || after.Position != before.Position {
		t.Errorf("the thigh's target moved by %g, and the rest from %v to %v", moved, before.Position, after.Position)
	}
	for _, want := range []string{"only in a jog", "RL_calf_joint", "moves the front right knee backward"} {
		if !strings.Contains(b.notes, want) {
			t.Errorf("%q is not in:\n%s", want, b.notes)
		}
	}
}

func TestAGamepadJogs(t *testing.T) {
	b := newBench(t, nil)
	pad := b.Operator.Gamepad()
	var before float32
	b.play(t, 3*time.Second, func(elapsed time.Duration) {
		switch elapsed.Milliseconds() {
		case 500:
			pad.Act(gamepad.NextPolicy)
			pad.Act(gamepad.Walk)
		case 1000:
			before = b.Status().Command.Position[thigh]
			pad.Sticks([3]float32{-0.5, 1, 1})
		case 2000:
			pad.Lost()
		}
	})
	if moved := b.Status().Command.Position[thigh] - before; math.Abs(float64(moved)+0.15) > 0.01 {
		t.Errorf("the target moved by %g", moved)
	}
}

func TestTryStanding(t *testing.T) {
	for settings, want := range map[string]preflight.Level{
		"":                        preflight.OK,
		"limits: {torque: 0.3}\n": preflight.Warning,
		"stand_gains: {kp: 1}\n":  preflight.Warning,
	} {
		if got := TryStanding(configtest.Robot(t, "format: 1\nbase: demo\n"+settings)); got.Level != want {
			t.Errorf("with %q: %+v", settings, got)
		}
	}
}
