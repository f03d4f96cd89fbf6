package mpu6050

import (
	"encoding/binary"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
)

const (
	regGyroConfig, regAccelerometerConfig = 0x1B, 0x1C
	regAcceleration, regGyro, regPower    = 0x3B, 0x43, 0x6B
	regAccelerometerFilter, regIdentity   = 0x1D, 0x75
	asleep                                = 0x40
)

// Silicon is for a chip.Fake, with a gyro bias of 2 to 3 °/s and an accelerometer's of 8 to 30 mg.
var Silicon = chip.Silicon{
	PowerOn:       chip.Table{regIdentity: 0x68, regPower: asleep},
	ResetRegister: regPower, ResetBit: 0x80, BootTime: 50 * time.Millisecond, Measure: measure,
	GyroBias: geom.Vec{X: -0.05, Y: 0.035, Z: 0.04}, GyroNoise: 0.002,
	AccelerationBias: geom.Vec{X: 0.1, Y: -0.08, Z: -0.3}, AccelerationNoise: 0.05,
}

// Relative is a chip that gives another identity, and has a filter of its own for its accelerometer.
// Until that filter is set, it lets the frame's vibration through.
func Relative(identity byte) chip.Silicon {
	const vibration = 2 // m/s²
	s := Silicon
	s.PowerOn[regIdentity] = identity
	s.Measure = func(t *chip.Table, m chip.Motion) {
		if t[regAccelerometerFilter]&0x07 == 0 {
			m.Acceleration.Z += vibration
		}
		measure(t, m)
	}
	return s
}

func measure(t *chip.Table, m chip.Motion) {
	if t[regPower]&asleep != 0 {
		return
	}
	doubled := func(register int) float64 { return float64(int(1)<<(t[register]>>3&3)) / 32768 }
	a, g := m.Acceleration, m.Gyro
	t.Put(binary.BigEndian, regAcceleration, 2*chip.G*doubled(regAccelerometerConfig), a.X, a.Y, a.Z)
	t.Put(binary.BigEndian, regGyro, 250*chip.Degree*doubled(regGyroConfig), g.X, g.Y, g.Z)
}
