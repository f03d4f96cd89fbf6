// Package bno055 is Bosch's BNO055 on I2C, which finds its own attitude.
package bno055

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
)

// Model runs the chip without its magnetometer, which the motors upset.
var Model = chip.Model{
	Name: "BNO055", IDRegister: 0x00, ID: 0xA0, Fuses: true,
	Reset: []chip.Write{
		{Register: 0x3D, Wait: 20 * time.Millisecond},               // the mode for settings
		{Register: 0x3F, Value: 0x20, Wait: 700 * time.Millisecond}, // reset
	},
	Setup: []chip.Write{
		{Register: 0x3E}, {Register: 0x07}, // normal power, first page
		{Register: 0x3B, Value: 0x02, Scale: 0x03}, // rad/s and m/s²
		{Register: 0x3F}, // the internal oscillator
		{Register: 0x3D, Value: 0x08, Wait: 20 * time.Millisecond}, // fusion of the gyro and the accelerometer
	},
	// The chip has a new sample every 10 ms. Asking twice as often halves the wait for it.
	Data: 0x08, Size: 32, Period: 5 * time.Millisecond, Decode: decode,
}

// decode goes by the quaternion's length: that is zero until fusion runs, and off when the bus drops a bit.
func decode(raw []byte) (chip.Motion, bool) {
	order := binary.LittleEndian
	w := float64(int16(order.Uint16(raw[24:]))) / 16384
	v := chip.Vector(order, raw[26:], 1.0/16384)
	m := chip.Motion{
		Acceleration: chip.Vector(order, raw, 1.0/100),
		Gyro:         chip.Vector(order, raw[12:], 1.0/900),
		Orientation:  geom.Quat{W: w, X: v.X, Y: v.Y, Z: v.Z},
	}
	return m, math.Abs(math.Hypot(w, v.Norm())-1) < 0.01
}
