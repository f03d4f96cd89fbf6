package icm42688

import (
	"encoding/binary"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
)

const (
	regDevice, regAcceleration, regGyro           = 0x11, 0x1F, 0x25
	regPower, regGyroConfig, regAccelerometerConf = 0x4E, 0x4F, 0x50
	regInterface                                  = 0x4D
)

// Silicon is for a chip.Fake, with a gyro bias of about 0.5 °/s and an accelerometer's of about 10 mg.
var Silicon = chip.Silicon{
	PowerOn: chip.Table{
		0x75: 0x47, regInterface: 0x91, regGyroConfig: 0x06, regAccelerometerConf: 0x06,
		0x1F: 0x80, 0x21: 0x80, 0x23: 0x80, 0x25: 0x80, 0x27: 0x80, 0x29: 0x80,
	},
	ResetRegister: regDevice, ResetBit: 0x01, BootTime: time.Millisecond, Measure: measure, SticksAt: sticksAt,
	GyroBias: geom.Vec{X: 0.009, Y: -0.007, Z: 0.008}, GyroNoise: 0.001,
	AccelerationBias: geom.Vec{X: -0.06, Y: 0.08, Z: 0.1}, AccelerationNoise: 0.015,
}

func sticksAt(t *chip.Table) float64 {
	if t[regInterface]>>6 == 1 {
		return 0
	}
	return 100 * chip.Degree
}

func measure(t *chip.Table, m chip.Motion) {
	a, g := m.Acceleration, m.Gyro
	// Each step of a range's field halves the range.
	if t[regPower]&0x03 == 0x03 {
		unit := 16 * chip.G / 32768 / float64(int(1)<<(t[regAccelerometerConf]>>5))
		t.Put(binary.BigEndian, regAcceleration, unit, a.X, a.Y, a.Z)
	}
	if t[regPower]&0x0C == 0x0C {
		unit := 2000 * chip.Degree / 32768 / float64(int(1)<<(t[regGyroConfig]>>5))
		t.Put(binary.BigEndian, regGyro, unit, g.X, g.Y, g.Z)
	}
}
