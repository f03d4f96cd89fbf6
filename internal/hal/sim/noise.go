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

// noise is Gaussian, and a multiple of those deviations.
type noise struct {
	random *rand.Rand
	scale  float64
}

func newNoise(seed uint64, scale float64) *noise {
	const stream = 0x6e6f697365 // "noise", which sets it apart from other uses of the seed
	return &noise{random: rand.New(rand.NewPCG(seed, stream)), scale: scale}
}

// AddNoise gives every later reading noise, unless it has some already. The same seed gives the same noise.
func (w *World) AddNoise(seed uint64) {
	if w.noise == nil {
		w.noise = newNoise(seed, 1)
	}
}

func (n *noise) addTo(out *hal.State, joints int, orientation geom.Quat) {
	add := func(values []float32, deviation float64) {
		for i := range values {
			values[i] += float32(n.random.NormFloat64() * deviation * n.scale)
		}
	}
	add(out.Position[:joints], angleNoise)
	add(out.Velocity[:joints], speedNoise)
	add(out.Torque[:joints], torqueNoise)
	add(out.Gyro[:], gyroNoise)
	add(out.Acceleration[:], accelerationNoise)
	turn := geom.Vec{X: n.random.NormFloat64(), Y: n.random.NormFloat64(), Z: n.random.NormFloat64()}
	out.Quaternion = orientation.Turned(turn.Scale(attitudeNoise * n.scale)).Narrow()
}
