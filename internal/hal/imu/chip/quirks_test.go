package chip_test

import (
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/imu/icm42688"
	"github.com/trotrt/trot/internal/hal/imu/mpu6050"
)

func TestTheICM42688sGyroDoesNotStick(t *testing.T) {
	b := newBench(t, &icm42688.Model, icm42688.Silicon)
	// Another program has left it measuring, in the right ranges.
	b.Table[0x4E] = 0x0F
	b.Locked = func(table *chip.Table, register byte) bool {
		if register == 0x4D && table[0x4E] != 0 {
			t.Error("register 0x4D was written while the sensors were on")
		}
		return false
	}
	u := b.start(false)
	if b.Table[0x4D] != 0x51 {
		t.Errorf("register 0x4D went from 0x91 to %#x; its low six bits must stay", b.Table[0x4D])
	}
	for _, degrees := range []float64{90, 110, 90, -110, 0} {
		b.motion.Gyro.Y = degrees * chip.Degree
		near(t, []float32{b.after(b.model.Period, u).Gyro[1]}, []float32{float32(b.motion.Gyro.Y)}, 0.01)
	}
}

func TestTheMPU6050sRelativesAreDriven(t *testing.T) {
	for _, identity := range []byte{0x70, 0x71, 0x98} {
		b := newBench(t, &mpu6050.Model, mpu6050.Relative(identity))
		s := b.after(time.Second, b.start(false))
		near(t, s.Acceleration[:], []float32{0, 3.82, 9.04}, 0.5)
	}

	b := newBench(t, &mpu6050.Model, mpu6050.Silicon)
	b.start(false)
	if b.Table[0x1D] != 0 {
		t.Error("an MPU-6050 was given a setting that only its relatives have")
	}

	b = newBench(t, &mpu6050.Model, mpu6050.Relative(0x12))
	if _, err := b.open(&b.clock, false); err == nil || !strings.Contains(err.Error(), "0x98 (ICM-20689)") {
		t.Errorf("the refusal of another chip does not list those that would do: %v", err)
	}
}
