package sim_test

import (
	"math"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
)

func readings(seed uint64, n int) (clean hal.State, noisy []hal.State) {
	world := must.Get(sim.New(&must.Get(config.LoadRobot(config.Demo)).Description))
	must.Get(0, world.Read(&clean))
	world.AddNoise(seed)
	noisy = make([]hal.State, n)
	for i := range noisy {
		must.Get(0, world.Read(&noisy[i]))
	}
	return clean, noisy
}

func TestNoiseHasItsStatedSize(t *testing.T) {
	clean, noisy := readings(1, 4000)
	for name, c := range map[string]struct {
		deviation float64
		read      func(*hal.State) float32
	}{
		"angle":        {0.0005, func(s *hal.State) float32 { return s.Position[11] }},
		"speed":        {0.05, func(s *hal.State) float32 { return s.Velocity[0] }},
		"torque":       {0.1, func(s *hal.State) float32 { return s.Torque[5] }},
		"gyro":         {0.01, func(s *hal.State) float32 { return s.Gyro[2] }},
		"acceleration": {0.08, func(s *hal.State) float32 { return s.Acceleration[1] }},
		"roll":         {0.004, func(s *hal.State) float32 { return 2 * s.Quaternion[1] }},
	} {
		var squares float64
		for i := range noisy {
			squares += math.Pow(float64(c.read(&noisy[i])-c.read(&clean)), 2)
		}
		if got := math.Sqrt(squares / float64(len(noisy))); math.Abs(got/c.deviation-1) > 0.05 {
			t.Errorf("the %s has a deviation of %g, want %g", name, got, c.deviation)
		}
	}
}

func TestNoiseFollowsItsSeed(t *testing.T) {
	_, first := readings(1, 1)
	_, again := readings(1, 1)
	_, other := readings(2, 1)
	if first[0] != again[0] || first[0] == other[0] {
		t.Error("the seed does not decide the noise")
	}
}
