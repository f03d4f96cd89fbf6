// Package icm42688 is TDK's ICM-42688-P on SPI.
package icm42688

import (
	"encoding/binary"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
)

// Model runs the chip at 1 kHz, with ranges of 2000 °/s and 16 g.
var Model = chip.Model{
	Name: "ICM-42688-P", SPI: true, IDRegister: 0x75, ID: 0x47,
	Reset: []chip.Write{{Register: 0x11, Value: 0x01, Wait: 2 * time.Millisecond}},
	Setup: []chip.Write{
		{Register: 0x4F, Value: 0x06, Scale: 0xE0}, // the gyro's range and rate
		{Register: 0x50, Value: 0x06, Scale: 0xE0}, // the accelerometer's
		// These bits are not in the data sheet. Without them the gyro sticks for 1 to 2 ms as it passes 100 °/s.
		{Register: 0x4D, Value: 0x40, Keep: 0x3F},
		{Register: 0x4E, Value: 0x0F, Wait: 60 * time.Millisecond}, // both sensors on
	},
	Data: 0x1F, Size: 12, Period: 2 * time.Millisecond, Decode: decode,
}

// invalid is what a sensor that is off reads.
const invalid = 0x8000

func decode(raw []byte) (chip.Motion, bool) {
	for i := 0; i < len(raw); i += 2 {
		if binary.BigEndian.Uint16(raw[i:]) == invalid {
			return chip.Motion{}, false
		}
	}
	m := chip.Motion{
		Acceleration: chip.Vector(binary.BigEndian, raw, chip.G/2048),
		Gyro:         chip.Vector(binary.BigEndian, raw[6:], chip.Degree/16.4),
	}
	// With no chip on it, the data line reads all zeros or all ones.
	counts := chip.Vector(binary.BigEndian, raw, 1)
	return m, counts != geom.Vec{} && counts != geom.Vec{X: -1, Y: -1, Z: -1}
}
