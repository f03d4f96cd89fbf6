package sim

import (
	"cmp"
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
)

// imuReading is in the IMU's own axes.
type imuReading struct {
	orientation        geom.Quat
	gyro, acceleration geom.Vec
}

// flawedIMU is late, turned on its mount, or has a gyro of the wrong scale.
type flawedIMU struct {
	mounting  geom.Quat // from the IMU's axes to the body's
	gyroScale float64
	line      *delayLine[imuReading]
	late      imuReading // the last to come out of the line
}

// newFlawedIMU returns nil for a sound one.
func newFlawedIMU(f *flaw.Set, atRest imuReading) *flawedIMU {
	if f.IMUDelay == 0 && f.IMUMounting == [3]float64{} && f.GyroScale == 0 {
		return nil
	}
	half := geom.V(f.IMUMounting).Scale(math.Pi / 360)
	roll := geom.Quat{W: math.Cos(half.X), X: math.Sin(half.X)}
	pitch := geom.Quat{W: math.Cos(half.Y), Y: math.Sin(half.Y)}
	yaw := geom.Quat{W: math.Cos(half.Z), Z: math.Sin(half.Z)}
	return &flawedIMU{
		mounting: yaw.Mul(pitch).Mul(roll), gyroScale: cmp.Or(f.GyroScale, 1),
		line: newDelayLine[imuReading](f.IMUDelay), late: atRest,
	}
}

// follow takes the truth after a step. The delay is rounded to the nearest step.
func (m *flawedIMU) follow(now, step time.Duration, truth imuReading) {
	if m.line != nil {
		m.line.put(now, &truth)
		m.line.take(now+step/2, &m.late)
	}
}

func (m *flawedIMU) read(r imuReading) imuReading {
	if m.line != nil {
		r = m.late
	}
	toBody := m.mounting.Mat()
	return imuReading{
		orientation:  r.orientation.Mul(m.mounting),
		gyro:         toBody.Undo(r.gyro).Scale(m.gyroScale),
		acceleration: toBody.Undo(r.acceleration),
	}
}
