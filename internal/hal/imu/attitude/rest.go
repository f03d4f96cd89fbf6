package attitude

import (
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	window = 0.25 // s
	// A still sensor scatters less than this: several times an MPU-6050's noise.
	gyroScatter, accelerationScatter = 0.015, 0.25
	// maxCreep is how far the mean acceleration may move between windows, in m/s²: 0.2° of tilt.
	maxCreep = 0.035
	// maxBias is beyond the 20 °/s on each axis that an MPU-6050 may have.
	maxBias = 0.65
)

// rest notices that the sensor lies still.
type rest struct {
	gyros, accelerations moments
	elapsed              float64
	// The means of the last whole window, and how many in a row were still.
	gyro, acceleration geom.Vec
	windows            int
}

// add reports true at the end of each window of rest.
func (r *rest) add(gyro, acceleration geom.Vec, dt float64) bool {
	r.gyros.add(gyro)
	r.accelerations.add(acceleration)
	r.elapsed += dt
	if r.elapsed < window {
		return false
	}
	g, gScatter := r.gyros.result()
	a, aScatter := r.accelerations.result()
	still := gScatter < gyroScatter && aScatter < accelerationScatter && g.Norm() < maxBias && a.Sub(r.acceleration).Norm() < maxCreep
	windows := 0
	if still {
		windows = min(r.windows, math.MaxInt16) + 1
	}
	*r = rest{gyro: g, acceleration: a, windows: windows}
	return still
}

type moments struct {
	sum        geom.Vec
	squares, n float64
}

func (m *moments) add(v geom.Vec) { m.sum, m.squares, m.n = m.sum.Add(v), m.squares+v.Dot(v), m.n+1 }

func (m *moments) result() (mean geom.Vec, scatter float64) {
	mean = m.sum.Scale(1 / m.n)
	return mean, math.Sqrt(max(0, m.squares/m.n-mean.Dot(mean)))
}
