//go:build linux

package firmware

import (
	"bytes"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/witness"
)

var (
	walkPolicy = flag.String("policy", config.Demo, "the policy that walks: demo, or a folder's absolute path")
	walkRobot  = flag.String("robot", config.Demo, "the robot that it walks")
	walkTime   = flag.Duration("walk", 4*time.Second, "for how long, over 2s")
)

// prepare makes a world with the policy's robot in it, and the plan of a walk at 0.5 m/s.
func prepare() (*sim.World, session.Plan, bridge.Config) {
	robot, p := must.Get(config.LoadRobot(*walkRobot)), must.Get(config.LoadPolicy(*walkPolicy))
	plan := session.Plan{
		Robot: robot, Policies: []*policy.Policy{p}, Auto: true, Duration: *walkTime, Command: [3]float32{0.5},
	}
	link := bridge.Config{Description: &robot.Description, Period: p.Period()}
	return must.Get(sim.New(&robot.Description)), plan, link
}

func wantWalk(t *testing.T, s sim.Summary) {
	t.Helper()
	if s.Fell || s.MeanVelocity == nil || math.Abs(s.MeanVelocity[0]-0.5) > 0.12 {
		t.Fatalf("fell: %v, at %v", s.Fell, s.MeanVelocity)
	}
	t.Logf("walked at %.3f m/s", s.MeanVelocity[0])
}

func walkInVirtualTime(t *testing.T, dir string) {
	world, plan, link := prepare()
	clk := new(clock.Virtual)
	clk.Every(time.Millisecond, world.AdvanceTo)
	cable := port.NewCable(clk, powerUp(t, dir, attach(world, link)), bridge.DefaultBaud)
	device := must.Get(bridge.Open(cable.Dial, clk, link))
	plan.Connect = session.Given(session.Link{Device: device, Clock: clk, World: world})
	summary := must.Get(must.Get(session.Open(plan)).Run())
	if summary.Failed() || summary.LinkErrors != 0 {
		t.Fatalf("fault %+v, %d link errors", summary.Fault, summary.LinkErrors)
	}
	wantWalk(t, world.Summary())
}

// TestWalkAndKill has `trot run`, the Linux port and the physics in three processes, in real time.
func TestWalkAndKill(t *testing.T) {
	if !witness.Supervised(t) { // a stall that the compilers cause excuses nothing
		bin := filepath.Join(build(t, "host", "gcc"), "build")
		run(t, testenv.Root(t), testenv.Tool(t, "go"), "build", "-buildvcs=false", "-o", bin, "./cmd/trot")
		t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	}
	if witness.Supervise(t) {
		return
	}

	world, _, link := prepare()
	p := attach(world, link)
	var now, walkingSince, killedAt, dampedAt time.Duration
	start := clock.Real{}.Now()
	fw, mu := startHostPort(t, p, func(at time.Duration) {
		now = at
		world.AdvanceTo(now - start)
		if v := world.Truth().LinearVelocity; walkingSince == 0 && v[0] > 0.35 {
			walkingSince = now
			world.Measure(true)
		}
		if killedAt != 0 && dampedAt == 0 && p.Safe() {
			dampedAt = now
		}
	})
	locked := func(f func() bool) func() bool {
		return func() bool {
			mu.Lock()
			defer mu.Unlock()
			return f()
		}
	}

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "trot", "run", *walkPolicy, "--robot", *walkRobot, "--port", fw.Port,
		"--auto", "--command", "0.5,0,0", "--priority", "0", "--json")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{}, 1)
	go func() { _ = cmd.Wait(); ended <- struct{}{} }()
	until(t, "the walk", locked(func() bool {
		return len(ended) > 0 || walkingSince != 0 && now-walkingSince > *walkTime
	}))
	if len(ended) > 0 {
		<-ended
		t.Fatalf("the runtime ended:\n%s%s", &stdout, &stderr)
	}

	var walk sim.Summary
	if locked(func() bool {
		world.Measure(false)
		walk, killedAt = world.Summary(), now
		return p.Safe()
	})() {
		t.Error("the motors damped before the kill")
	}
	_ = cmd.Process.Kill()
	<-ended
	until(t, "every motor to damp", locked(func() bool { return dampedAt != 0 }))
	wantWalk(t, walk)
	t.Logf("every motor damped %v after the kill", (dampedAt - killedAt).Round(time.Millisecond))
}
