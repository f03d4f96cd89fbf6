package bno055

import (
	"encoding/binary"
	"time"

	"github.com/trotrt/trot/internal/hal/imu/chip"
)

const (
	regAcceleration, regGyro, regQuaternion = 0x08, 0x14, 0x20
	regUnits, regMode, regTrigger           = 0x3B, 0x3D, 0x3F
	firstFusionMode                         = 0x08
)

// Silicon is for a chip.Fake. Its fusion is perfect, and has taken the biases off.
var Silicon = chip.Silicon{
	PowerOn:       chip.Table{0x00: 0xA0, regUnits: 0x80},
	ResetRegister: regTrigger, ResetBit: 0x20, BootTime: 650 * time.Millisecond,
	Locked:    func(t *chip.Table, register byte) bool { return t[regMode] != 0 && register != regMode },
	Measure:   measure,
	GyroNoise: 0.002, AccelerationNoise: 0.015,
}

func measure(t *chip.Table, m chip.Motion) {
	if t[regMode] < firstFusionMode {
		return
	}
	gyroUnit := chip.Degree / 16
	if t[regUnits]&0x02 != 0 {
		gyroUnit = 1.0 / 900
	}
	a, g, q := m.Acceleration, m.Gyro, m.Orientation
	t.Put(binary.LittleEndian, regAcceleration, 0.01, a.X, a.Y, a.Z)
	t.Put(binary.LittleEndian, regGyro, gyroUnit, g.X, g.Y, g.Z)
	t.Put(binary.LittleEndian, regQuaternion, 1.0/(1<<14), q.W, q.X, q.Y, q.Z)
}
