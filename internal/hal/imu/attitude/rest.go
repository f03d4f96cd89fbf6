package attitude

import (
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// window, in seconds, is long enough to average the noise, and short enough not to hold up a start.
	window = 0.25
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

	meanGyro, gyroSpread := r.gyros.result()
	meanAcceleration, accelerationSpread := r.accelerations.result()
	quiet := gyroSpread < gyroScatter && accelerationSpread < accelerationScatter
	steady := meanGyro.Norm() < maxBias && meanAcceleration.Sub(r.acceleration).Norm() < maxCreep
	still := quiet && steady
	windows := 0
	if still {
		windows = min(r.windows, math.MaxInt16) + 1
	}
	*r = rest{gyro: meanGyro, acceleration: meanAcceleration, windows: windows}
	return still
}

// moments sums up vectors, for their mean and their standard deviation.
type moments struct {
	sum        geom.Vec
	squares, n float64
}

func (m *moments) add(v geom.Vec) {
	m.sum = m.sum.Add(v)
	m.squares += v.Dot(v)
	m.n++
}

func (m *moments) result() (mean geom.Vec, scatter float64) {
	mean = m.sum.Scale(1 / m.n)
	return mean, math.Sqrt(max(0, m.squares/m.n-mean.Dot(mean)))
}
