package bus

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

func matrix(q [4]float32) geom.Mat {
	return geom.Q(q).Mat()
}

func apart(a, b geom.Mat) float64 {
	return a.X.Sub(b.X).Norm() + a.Y.Sub(b.Y).Norm() + a.Z.Sub(b.Z).Norm()
}

func TestRotationsAgreeWithMatrices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	angles := func() (a [3]float32) {
		for i := range a {
			// Right angles are how IMUs get mounted, and where Euler angles break down.
			a[i] = []float32{random.Float32()*6 - 3, float32(random.IntN(4)-1) * math.Pi / 2}[random.IntN(2)]
		}
		return a
	}
	for range 2000 {
		a, mounting := angles(), Mounting(Quaternion(angles()))
		body := Sample{Quaternion: Quaternion(a), Gyro: angles()}
		sensor := mounting.ToSensor(body)
		b, m, s := geom.RollPitchYaw(geom.Widen(a)), matrix(mounting), matrix(Quaternion(Angles(sensor.Quaternion)))
		gyroError := s.Apply(geom.Widen(sensor.Gyro)).Sub(b.Apply(geom.Widen(body.Gyro))).Norm()
		undone := matrix(mounting.ToBody(sensor).Quaternion)
		if apart(s, b.Mul(&m)) > 1e-5 || gyroError > 1e-5 || apart(undone, b) > 1e-5 {
			t.Fatalf("at %v, mounted %v, the sensor reads %+v", a, mounting, sensor)
		}
	}
}
