package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/testenv"
)

func demoPolicyFolder(t *testing.T) string {
	return filepath.Join(testenv.Root(t), "internal", "runtime", "config", "builtin", "policies", "demo")
}

// pathIn reads a log's terrain, and the base's farthest x and greatest height on it.
func pathIn(t *testing.T, file string) (ground *record.Terrain, farthest, highest float32) {
	t.Helper()
	data := must.Get(os.ReadFile(file))
	log := must.Get(record.Read(strings.NewReader(string(data)), int64(len(data))))
	must.Get(0, log.Each(func(tick *record.Tick) error {
		farthest, highest = max(farthest, tick.Place[0]), max(highest, tick.Place[2])
		return nil
	}))
	return log.Terrain, farthest, highest
}

func TestATerrainIsWalkedLoggedAndDrawn(t *testing.T) {
	dir := t.TempDir()
	log, page := filepath.Join(dir, "run.mcap"), filepath.Join(dir, "run.html")
	simulatedVelocity(t, demoPolicyFolder(t), "demo", "0.5,0,0", "--terrain", "slope:0.1", "--seed", "7", "--log", log)
	ground, farthest, highest := pathIn(t, log)
	if ground.String() != "slope:0.1" || ground.Seed != 7 || farthest < 4 || highest < 0.4 {
		t.Errorf("on %+v it got %g m far and %g m high", ground, farthest, highest)
	}
	trot("replay", log).expect(t, exitOK, "bit for bit")
	trot("report", log, "-o", page).expect(t, exitOK)
	text := string(must.Get(os.ReadFile(page)))
	if !strings.Contains(text, "on slope:0.1, seed 7") || !strings.Contains(text, `"terrain":{"x":[`) {
		t.Error("the page lacks the terrain")
	}
}

func TestTerrainMistakes(t *testing.T) {
	run := func(flags ...string) outcome {
		return trot(append([]string{"run", demoPolicyFolder(t), "--robot", "demo"}, flags...)...)
	}
	run("--sim", "--terrain", "stairs:10").expect(t, exitUsage, "--terrain", "in metres")
	run("--sim", "--terrain", "flat", "--scene", "a.xml").expect(t, exitUsage, "give only one")
	run("--port", "absent", "--terrain", "rough").expect(t, exitUsage, "need --sim")
	trot("sim", "--robot", "demo", "--link", "absent/link", "--seed=-1").expect(t, exitUsage, "--seed is -1")
	trot("hil", "absent.yaml", "--port", "absent", "--terrain", "rough").expect(t, exitUsage, "simulated robot")
}

func TestTheFlagTakesThePlaceOfAScenariosTerrain(t *testing.T) {
	scenario := filepath.Join(t.TempDir(), "wall.yaml")
	write := func(ground string) {
		must.Get(0, os.WriteFile(scenario, []byte("format: 1\nterrain: "+ground+`
duration_s: 5
timeline: [{at_s: 0, command: [0.5, 0, 0]}]
expect: [{from_s: 4, speed: {vx: [0.4, 0.6]}}]
`), 0o600))
	}
	write("stairs:0.3")
	trot("hil", scenario, "--logs", t.TempDir()).expect(t, exitFailed, "1 failed")
	trot("hil", scenario, "--terrain", "flat").expect(t, exitOK, "1 passed")
	write("stair")
	trot("hil", scenario).expect(t, exitUsage, "wall.yaml:2:", "expected flat, rough, slope or stairs")
}

func TestARoughTerrainPolicyCrossesStairs(t *testing.T) {
	p := must.Get(config.LoadPolicy(importFromIsaacLab(t, "go2-rough-isaaclab")))
	cross := func(t *testing.T, o sim.Options, trueVelocity bool) {
		s := must.Get(session.Open(session.Plan{
			Robot: must.Get(config.LoadRobot("go2")), Policies: []*policy.Policy{p}, Connect: session.Simulated(o),
			Auto: true, Command: [3]float32{0.5}, Duration: 20 * time.Second, TrueVelocity: trueVelocity,
		}))
		defer s.Close()
		// The last step is at 4.9 m, and the landing is 0.5 m high.
		const past, onTop = 5.5, 0.8
		world, highest := s.World.(*sim.World), float32(0)
		must.Get(0, s.RunUntil(func(*loop.Tick) bool {
			highest = max(highest, world.Place()[2])
			return world.Place()[0] > past || s.Over()
		}))
		if end := world.Truth(); end.Position[0] < past || highest < onTop || end.Fell || s.Summary().Fault != nil {
			t.Errorf("it got %g m high, and ended at %+v with %+v", highest, end, s.Summary().Fault)
		}
	}
	t.Run("built-in", func(t *testing.T) {
		cross(t, sim.Options{Terrain: must.Get(terrain.Parse("stairs:0.1")), Seed: 1}, false)
	})
	// The scene's feet slip, which misleads the estimator, and the policy then falls on some crossings.
	t.Run("mujoco", func(t *testing.T) {
		testenv.Tool(t, mujoco.Program)
		cross(t, sim.Options{Scene: testenv.Shared(t, "robots", "go2-stairs", "scene.xml")}, true)
	})
}
