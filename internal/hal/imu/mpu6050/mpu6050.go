// Package mpu6050 is InvenSense's MPU-6050 on I2C, and the relatives that boards of that name may hold.
package mpu6050

import (
	"encoding/binary"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
)

// Model runs the chip at 1 kHz behind its 98 Hz filter, with ranges of 2000 °/s and 16 g.
var Model = chip.Model{
	Name: "MPU-6050", IDRegister: 0x75, ID: 0x68,
	Relatives: []chip.Relative{
		{Name: "MPU-6500", ID: 0x70, Setup: accelerometerFilter},
		{Name: "MPU-9250", ID: 0x71, Setup: accelerometerFilter},
		{Name: "ICM-20689", ID: 0x98, Setup: accelerometerFilter},
	},
	Reset: []chip.Write{{Register: 0x6B, Value: 0x80, Wait: 100 * time.Millisecond}},
	Setup: []chip.Write{
		{Register: 0x6B, Value: 0x01}, // awake, on the gyro's clock
		{Register: 0x1A, Value: 0x02}, // the filter
		{Register: 0x19},              // the full rate
		// The ranges of the gyro and of the accelerometer.
		{Register: 0x1B, Value: 0x18, Scale: 0x18},
		{Register: 0x1C, Value: 0x18, Scale: 0x18, Wait: 50 * time.Millisecond},
	},
	// A sample takes 1.6 ms on a bus at 100 kHz.
	Data: 0x3B, Size: 14, Period: 4 * time.Millisecond, Decode: decode,
}

// accelerometerFilter matches the gyro's. On the MPU-6050 itself, one register sets both.
var accelerometerFilter = []chip.Write{{Register: 0x1D, Value: 0x02}}

// decode refuses the zeros of a chip that sleeps.
func decode(raw []byte) (chip.Motion, bool) {
	m := chip.Motion{
		Acceleration: chip.Vector(binary.BigEndian, raw, chip.G/2048),
		Gyro:         chip.Vector(binary.BigEndian, raw[8:], chip.Degree/16.4),
	}
	return m, m.Acceleration != geom.Vec{}
}
