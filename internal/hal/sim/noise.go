package sim

import (
	"math/rand/v2"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// One standard deviation of each sensor's noise, as on a small factory quadruped.
const (
	angleNoise        = 0.0005 // rad
	speedNoise        = 0.05   // rad/s
	torqueNoise       = 0.1    // N·m
	gyroNoise         = 0.01   // rad/s
	accelerationNoise = 0.08   // m/s²
	attitudeNoise     = 0.004  // rad
)

// AddNoise gives every later reading Gaussian noise. The same seed gives the same noise.
func (w *World) AddNoise(seed uint64) { w.noise = rand.New(rand.NewPCG(seed, 0x6e6f697365)) }

func (w *World) blur(out *hal.State) {
	add := func(values []float32, deviation float64) {
		for i := range values {
			values[i] += float32(w.noise.NormFloat64() * deviation)
		}
	}
	add(out.Position[:w.joints], angleNoise)
	add(out.Velocity[:w.joints], speedNoise)
	add(out.Torque[:w.joints], torqueNoise)
	add(out.Gyro[:], gyroNoise)
	add(out.Acceleration[:], accelerationNoise)
	turn := geom.Vec{X: w.noise.NormFloat64(), Y: w.noise.NormFloat64(), Z: w.noise.NormFloat64()}
	out.Quaternion = w.state.Orientation.Turned(turn.Scale(attitudeNoise)).Narrow()
}
