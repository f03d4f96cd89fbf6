package config

import (
	"github.com/trotrt/trot/internal/hal/imu/bno055"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/imu/icm42688"
	"github.com/trotrt/trot/internal/hal/imu/mpu6050"
)

// The lines on which a simulator stands in for an IMU chip and for the stop's pin. No bus can have such a name.
const (
	ChipFeedLine = "imu.sim"
	StopFeedLine = "stop.sim"
)

// Chip is the driver and the fake of an IMU on I2C or SPI. Both are nil for any other.
func (u *IMU) Chip() (*chip.Model, *chip.Silicon) {
	switch u.Type {
	case BNO055:
		return &bno055.Model, &bno055.Silicon
	case ICM42688:
		return &icm42688.Model, &icm42688.Silicon
	case MPU6050:
		return &mpu6050.Model, &mpu6050.Silicon
	}
	return nil, nil
}

// FeedLines lists those that a simulator of this hardware serves.
func (h *Hardware) FeedLines() (names []string) {
	if model, _ := h.IMU.Chip(); model != nil {
		names = append(names, ChipFeedLine)
	}
	if h.EmergencyStop != "" {
		names = append(names, StopFeedLine)
	}
	return names
}
