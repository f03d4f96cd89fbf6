package sim_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/runtime/config"
)

const tick = 20 * time.Millisecond

// rig moves a world as the controller would.
type rig struct {
	*sim.World
	desc  *hal.Description
	now   time.Duration
	cmd   hal.Command
	state hal.State
}

func load(t testing.TB, robot string) *config.Robot {
	t.Helper()
	r, err := config.LoadRobot(robot)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func start(t testing.TB, r *config.Robot, scene string) *rig {
	t.Helper()
	w, err := sim.Options{Scene: scene}.Open(&r.Description)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	g := &rig{World: w, desc: &r.Description}
	g.wait(0)
	return g
}

func (g *rig) wait(d time.Duration) {
	g.now += d
	err := g.Write(&g.cmd)
	g.AdvanceTo(g.now)
	if err := errors.Join(err, g.Read(&g.state)); err != nil {
		panic(err)
	}
}

func (g *rig) ramp(over time.Duration, to func(*hal.Joint) float32) {
	from := g.state.Position
	g.cmd.Drive = hal.Active
	for at := tick; at <= over; at += tick {
		for i := range g.desc.Joints {
			j := &g.desc.Joints[i]
			g.cmd.Position[i] = from[i] + (to(j)-from[i])*float32(at)/float32(over)
			g.cmd.Kp[i], g.cmd.Kd[i] = j.StandKp, j.StandKd
		}
		g.wait(tick)
	}
}

func (g *rig) standUp() *rig {
	g.ramp(time.Second, func(j *hal.Joint) float32 { return j.Rest })
	g.ramp(2*time.Second, func(j *hal.Joint) float32 { return j.Stand })
	g.wait(time.Second)
	return g
}

func near[T float32 | float64](got, want, within T) bool {
	return got >= want-within && got <= want+within
}

func TestStartsLyingStill(t *testing.T) {
	for _, name := range config.RobotPresets() {
		g := start(t, load(t, name), "")
		before, s := g.Truth(), g.state
		highest := 0.12
		// Their folded legs, or their wheels, keep their bellies off the floor.
		highest = max(highest, map[string]float64{"b2": 0.15, "go2w": 0.2, "b2w": 0.25}[name])
		g.wait(time.Second)
		after := g.Truth()
		if before.Position[2] > highest || !near(after.Position[2], before.Position[2], 0.001) || after.Fell {
			t.Errorf("%s went from %+v to %+v", name, before, after)
		}
		hasAll := s.Has.String() == (^hal.Signals(0)).String()
		if s.Armed || !hasAll || !near(s.Acceleration[2], 9.81, 0.05) || s.Voltage == 0 || s.Temperature[11] == 0 {
			t.Errorf("%s reads %+v", name, s)
		}
	}
}

func TestDrives(t *testing.T) {
	height := map[hal.Drive]float64{}
	for _, drive := range []hal.Drive{hal.Limp, hal.Damp, hal.Active} {
		g := start(t, load(t, "go2"), "").standUp()
		g.cmd.Drive = drive
		g.wait(200 * time.Millisecond)
		height[drive] = g.Truth().Position[2]
		torque, speed := g.state.Torque[2], g.state.Velocity[2]
		wrongTorque := drive == hal.Limp && torque != 0 || drive == hal.Damp && !near(torque, -3*speed, 0.1)
		if g.state.Armed != (drive == hal.Active) || wrongTorque {
			t.Errorf("drive %d: armed %v, %g N·m at %g rad/s", drive, g.state.Armed, torque, speed)
		}
	}
	if !(height[hal.Limp] < height[hal.Damp]-0.03 && height[hal.Damp] < height[hal.Active]-0.02) {
		t.Errorf("heights by drive: %v", height)
	}
}

func TestRefusesNonFiniteCommands(t *testing.T) {
	g := start(t, load(t, "go2"), "").standUp()
	bad := g.cmd
	bad.Position[11] = float32(math.NaN())
	if err := g.Write(&bad); !errors.Is(err, hal.ErrNotFinite) {
		t.Fatal(err)
	}
	g.AdvanceTo(g.now + time.Second)
	if !(g.Truth().Position[2] > 0.28) {
		t.Errorf("the last good command was not held: %+v", g.Truth())
	}
}

func TestDeterministicAtAnyInterval(t *testing.T) {
	shove := func(interval time.Duration) sim.Truth {
		g := start(t, load(t, "go2"), "").standUp()
		g.Push([3]float64{0.3, 0.4, 0})
		for end := g.now + 210*time.Millisecond; g.now < end; {
			g.wait(interval)
		}
		g.AdvanceTo(0)
		return g.Truth()
	}
	want := shove(2 * time.Millisecond)
	if got := shove(30 * time.Millisecond); got != want {
		t.Errorf("the same steps gave %v and %v", got, want)
	}
	for _, interval := range []time.Duration{100 * time.Microsecond, 7 * time.Millisecond} {
		if got := shove(interval); !near(got.Position[1], want.Position[1], 0.002) {
			t.Errorf("every %v: %v, want %v", interval, got.Position, want.Position)
		}
	}
}

// A real-time caller's intervals are ragged, and a short step's impulses must not be taken for a long one's.
func TestRaggedIntervals(t *testing.T) {
	even, ragged := start(t, load(t, "go2"), "").standUp(), start(t, load(t, "go2"), "").standUp()
	rng := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		for at := ragged.now; at < ragged.now+tick; {
			ragged.AdvanceTo(at)
			at += []time.Duration{2, 30, 100, 2000, 2000}[rng.IntN(5)] * time.Microsecond
		}
		even.trot()
		ragged.now += tick
		ragged.AdvanceTo(ragged.now)
		ragged.cmd = even.cmd
		ragged.wait(0)
	}
	got, want := ragged.Truth().Position, even.Truth().Position
	if !near(got[0], want[0], 0.02) || !near(got[2], want[2], 0.002) {
		t.Errorf("ended at %v, want %v", got, want)
	}
	g := start(t, load(t, "go2"), "")
	g.Push([3]float64{0, 0, -1})
	g.wait(2 * time.Microsecond)
	g.wait(tick)
	if !near(g.Truth().LinearVelocity[2], 0, 0.2) {
		t.Errorf("after an impact within a short step it moves at %v", g.Truth().LinearVelocity)
	}
}

func TestFell(t *testing.T) {
	g := start(t, load(t, "go2"), "").standUp()
	g.Measure(true)
	g.wait(time.Second)
	if g.Truth().Fell {
		t.Error("standing counts as a fall")
	}
	g.cmd.Drive = hal.Limp
	g.wait(time.Second)
	if !g.Summary().Fell {
		t.Error("collapsing during a walk is no fall")
	}

	g = start(t, load(t, "go2"), "").standUp()
	g.Push([3]float64{0, 3, 0})
	g.wait(time.Second)
	if !g.Truth().Fell || g.Truth().Tilt < 1 {
		t.Errorf("a hard push left %+v", g.Truth())
	}
}

// glider is an engine that keeps any velocity.
type glider struct {
	state physics.State
	err   error
}

func (e *glider) Step(*hal.Command, float64) error      { return e.err }
func (e *glider) State() *physics.State                 { return &e.state }
func (e *glider) Heights([][2]float64, []float64) error { return nil }
func (e *glider) Close() error                          { return nil }

func TestSummaryAndFrames(t *testing.T) {
	e := &glider{}
	e.state.Orientation.Z = 1 // facing −x
	w, err := sim.NewWorld(&load(t, "go2").Description, e)
	if err != nil {
		t.Fatal(err)
	}
	w.Measure(true)
	w.Push([3]float64{3, 0, 0})
	w.AdvanceTo(2 * time.Second)
	if text, _ := json.Marshal(w.Summary()); string(text) != `{"fell":false}` || e.state.Linear.X != -3 {
		t.Errorf("during the run-up: %s at %v", text, e.state.Linear)
	}
	e.state.Linear.X, e.state.Linear.Y, e.state.Angular.Z = -0.5, 0.25, 1
	w.AdvanceTo(3 * time.Second)
	w.Measure(false)
	w.Push([3]float64{9, 0, 0})
	w.AdvanceTo(4 * time.Second)
	w.Measure(true) // a second walk has its own run-up
	w.AdvanceTo(6 * time.Second)
	if v := w.Summary().MeanVelocity; !near(v[0], 0.5, 1e-9) || !near(v[1], -0.25, 1e-9) || !near(v[2], 1, 1e-9) {
		t.Errorf("mean velocity %v", *v)
	}

	e.err = errors.New("the engine broke")
	w.AdvanceTo(7 * time.Second)
	if err := w.Read(&hal.State{}); !errors.Is(err, e.err) {
		t.Errorf("Read after a failed step: %v", err)
	}
}

func TestAccelerometerIntegratesToVelocity(t *testing.T) {
	g := start(t, load(t, "go2"), "").standUp()
	g.Push([3]float64{0, 0, 1})
	var gained float64
	for range 25 {
		g.wait(2 * time.Millisecond)
		gained += (float64(g.state.Acceleration[2]) - physics.Gravity) * 0.002
	}
	if want := g.Truth().LinearVelocity[2]; !near(gained, want, 0.15) {
		t.Errorf("it felt %g m/s of %g", gained, want)
	}
}

func TestNeedsBodies(t *testing.T) {
	r := load(t, "go2")
	r.Bodies, r.Feet = nil, nil
	if _, err := sim.New(&r.Description); err == nil || !strings.Contains(err.Error(), "`urdf`") {
		t.Error(err)
	}
}

// trot steps on the spot, to keep contacts coming and going.
func (g *rig) trot() {
	for i, j := range g.desc.Joints {
		lift := float32(max(0, math.Sin(g.now.Seconds()*16+math.Pi*float64((i/3+i/6)%2))))
		g.cmd.Position[i] = j.Stand + 0.6*lift*(j.Rest-j.Stand)
	}
	g.wait(tick)
}

func TestTickDoesNotAllocate(t *testing.T) {
	g := start(t, load(t, "go2"), "").standUp()
	if n := testing.AllocsPerRun(50, g.trot); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func BenchmarkTick(b *testing.B) {
	for _, doing := range []string{"lying", "trotting"} {
		b.Run(doing, func(b *testing.B) {
			g := start(b, load(b, "go2"), "")
			step := func() { g.wait(tick) }
			if doing == "trotting" {
				step = g.standUp().trot
			}
			for b.Loop() {
				step()
			}
			b.ReportMetric(tick.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}
