package trial_test

import (
	"flag"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/bringup/trial"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/testenv"
)

var everyExchange = flag.Bool("every-exchange", false, "exchange every two terms, and not only the first two")

var references = []struct{ name, robot, preset string }{
	{"go1-playground", "go1", "playground-go1"},
	{"go2-isaaclab", "go2", ""},
	{"go2-robotlab", "go2", ""},
	{"go2-himloco", "go2", ""},
	{"go2-moe-conv", "go2", ""},
}

// mistakes are a policy with its legs' sides exchanged, with half its action scale, and with two terms exchanged.
func mistakes(p *policy.Policy) map[string]*policy.Policy {
	files, _ := p.Files()
	all := map[string]*policy.Policy{}
	add := func(name string, change func(s *policy.Spec)) {
		s := p.Spec()
		s.Joints, s.Action.Scale = slices.Clone(s.Joints), slices.Clone(s.Action.Scale)
		s.Observations = slices.Clone(s.Observations)
		s.Observations[0].Terms = slices.Clone(s.Observations[0].Terms)
		change(&s)
		all[name] = must.Get(policy.New(s, files))
	}
	add("sides", func(s *policy.Spec) {
		for i, name := range s.Joints {
			s.Joints[i] = strings.NewReplacer("L_", "R_", "R_", "L_").Replace(name)
		}
	})
	add("half the scale", func(s *policy.Spec) {
		for i := range s.Action.Scale {
			s.Action.Scale[i] /= 2
		}
	})
	terms := p.Spec().Observations[0].Terms
	for i, a := range terms {
		for j, b := range terms[:i] {
			if !*everyExchange && i != 1 {
				continue
			}
			add(string(a.Kind+" and "+b.Kind), func(s *policy.Spec) {
				s.Observations[0].Terms[i], s.Observations[0].Terms[j] = b, a
			})
		}
	}
	return all
}

// followsInARun judges by a run of 10 s, as a user would.
func followsInARun(robot *config.Robot, p *policy.Policy) bool {
	s := must.Get(session.Open(session.Plan{
		Robot: robot, Policies: []*policy.Policy{p}, Connect: session.AsDescribed(sim.Options{}),
		Auto: true, Duration: 10 * time.Second, Command: [3]float32{0.5, 0, 0},
	}))
	run := must.Get(s.Run())
	return !run.Failed() && math.Abs(run.Sim.MeanVelocity[0]-0.5) <= 0.15
}

func TestMistakesInReferencePolicies(t *testing.T) {
	for _, c := range references {
		robot := must.Get(config.LoadRobot(c.robot))
		p := must.Get(importer.Import(importer.Options{
			Sources: []string{testenv.Shared(t, "policies", c.name)}, Dir: filepath.Join(t.TempDir(), "policy"),
			Preset: c.preset, Robot: robot,
		})).Policy
		if result := trial.Walk(robot, p); !result.OK {
			t.Errorf("%s as it is: %s", c.name, result.Message)
		}
		for name, wrong := range mistakes(p) {
			t.Run(c.name+"/"+name, func(t *testing.T) {
				result := trial.Walk(robot, wrong)
				t.Log(result.Message)
				if result.OK && !followsInARun(robot, wrong) {
					t.Errorf("no warning: %s", result.Message)
				}
			})
		}
	}
}
