package guess_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/runtime/importer/guess"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/testenv"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// guessAlone imports a model from a folder that holds nothing else.
func guessAlone(b *testing.B, name string, model []byte, robot *config.Robot) (r *importer.Result, err error) {
	source := filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(source, model, 0o600); err != nil {
		b.Fatal(err)
	}
	before := cpuTime()
	for b.Loop() {
		o := importer.Options{Sources: []string{source}, Dir: b.TempDir(), Robot: robot, Guess: true}
		r, err = importer.Import(o)
	}
	b.ReportMetric((cpuTime()-before).Seconds()/float64(b.N), "cpu-s/op")
	return r, err
}

// speed is that of a run of 10 s at 0.5 m/s.
func speed(b *testing.B, robot *config.Robot, p *policy.Policy) float64 {
	s := must.Get(session.Open(session.Plan{
		Robot: robot, Policies: []*policy.Policy{p}, Connect: session.AsDescribed(sim.Options{}),
		Auto: true, Duration: 10 * time.Second, Command: [3]float32{0.5, 0, 0},
	}))
	run := must.Get(s.Run())
	if run.Failed() {
		b.Fatalf("the run failed: %+v", run)
	}
	return run.Sim.MeanVelocity[0]
}

func BenchmarkGuess(b *testing.B) {
	for _, c := range []struct{ folder, name, model, robot string }{
		{"policies", "go2-isaaclab", "policy.onnx", "go2"},
		{"policies", "go2-robotlab", "policy.onnx", "go2"},
		{"policies", "go2-himloco", "policy.onnx", "go2"},
		{"published", "go2-ros2control", "policy.pt", "go2"},
		{"published", "go2w-robotlab", "policy.pt", "go2w"},
	} {
		b.Run(c.name, func(b *testing.B) {
			folder, robot := testenv.Shared(b, c.folder, c.name), must.Get(config.LoadRobot(c.robot))
			withConfig := importer.Options{Sources: []string{folder}, Dir: b.TempDir(), Robot: robot}
			want := must.Get(importer.Import(withConfig))
			got, err := guessAlone(b, c.model, must.Get(os.ReadFile(filepath.Join(folder, c.model))), robot)
			if err != nil {
				b.Fatal(err)
			}
			if !slices.Equal(got.Layout, want.Layout) {
				b.Errorf("layout %v, want %v", got.Layout, want.Layout)
			}
			if got, want := got.Policy.Spec().Joints, want.Policy.Spec().Joints; !slices.Equal(got, want) {
				b.Errorf("joints %v, want %v", got, want)
			}
			guessed, reference := speed(b, robot, got.Policy), speed(b, robot, want.Policy)
			if math.Abs(guessed-0.5) > math.Abs(reference-0.5)+0.1 {
				b.Errorf("it makes %.2f of 0.5 m/s, and %.2f with its config", guessed, reference)
			}
			b.ReportMetric(float64(got.Guess.Walks), "walks")
			b.ReportMetric(guessed, "m/s")
			b.ReportMetric(reference, "config-m/s")
		})
	}
	b.Run("untrained", func(b *testing.B) {
		model := onnxtest.Dense(45, 512, 256, 128, 12).Bytes()
		r, err := guessAlone(b, "policy.onnx", model, must.Get(config.LoadRobot("go2")))
		if !errors.Is(err, guess.ErrNothingWalks) {
			b.Errorf("found %+v, with the error %v", r, err)
		}
	})
}
