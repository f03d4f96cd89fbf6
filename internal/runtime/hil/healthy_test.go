package hil

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/testenv"
)

var (
	healthySeeds = flag.Int("seeds", 1, "how many walks TestNoFalseStop gives each policy")
	healthyWalk  = flag.Duration("walk", 15*time.Second, "how long each of them lasts")
)

var policyNames = []string{config.Demo, "go1-playground", "go2-isaaclab", "go2-robotlab", "go2-himloco", "go2-moe-conv"}

// walker returns the lines of a scenario that choose a policy and its robot.
func walker(t *testing.T, name string) string {
	t.Helper()
	if name == config.Demo {
		return ""
	}
	robot := name[:3]
	o := importer.Options{
		Sources: []string{testenv.Shared(t, "policies", name)}, Dir: filepath.Join(t.TempDir(), name),
		Robot: must.Get(config.LoadRobot(robot)),
	}
	if robot == "go1" {
		o.Sources, o.Preset = []string{filepath.Join(o.Sources[0], "policy.onnx")}, "playground-go1"
	}
	must.Get(importer.Import(o))
	return fmt.Sprintf("robot: %s\npolicy: %q\n", robot, o.Dir)
}

// healthyScenario stands still, walks at up to 1 m/s, turns and is pushed, with noisy sensors and nothing wrong.
func healthyScenario(seed int, length time.Duration) string {
	a := &author{Rand: rand.New(rand.NewPCG(uint64(seed), 2))}
	for at := 0.0; at < length.Seconds()-0.1; at += a.between(2, 6) {
		speed := []float64{0, 0.1, 1, a.between(0, 1), a.between(-0.5, 1)}[a.IntN(5)]
		sideways, turn := a.between(-0.3, 0.3)*float64(a.IntN(2)), a.between(-1, 1)*float64(a.IntN(2))
		a.add(at, "command: [%.2f, %.2f, %.2f]", speed, sideways, turn)
	}
	for at := a.between(1, 4); at < length.Seconds()-0.1; at += a.between(2, 6) {
		a.add(at, "inject: push, velocity_m_s: [%.2f, %.2f, 0]", a.between(-0.5, 0.5), a.between(-0.5, 0.5))
	}
	return fmt.Sprintf("format: 1\nnoise: true\nduration_s: %g\ntimeline:\n%s"+
		"expect:\n  - {mode: policy, fell: false, count: {bad_state: 0}}\n",
		length.Seconds(), strings.Join(a.timeline, ""))
}

// A false stop drops a robot too. Not one state of a healthy walk may even be held.
func TestNoFalseStop(t *testing.T) {
	for _, name := range policyNames {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			who := walker(t, name)
			for seed := *firstSeed; seed < *firstSeed+*healthySeeds; seed++ {
				text := healthyScenario(seed, *healthyWalk) + who
				if r := (&Runner{Target: Sim}).Run(parse(t, text), seed); r.Status != Passed {
					t.Errorf("seed %d: %s", seed, strings.Join(r.Reasons, "\n"))
				}
			}
		})
	}
}
