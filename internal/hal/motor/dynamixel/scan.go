package dynamixel

import (
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/hal/port"
)

// Scan is servo.Scan for these servos.
func Scan(conn port.Conn, clk clock.Clock, baud int) (models map[int]uint32, _ error) {
	return servo.Scan(conn, clk, baud, family{}, regModel, MaxID)
}

// ModelName is the series that a model number stands for, or "".
func ModelName(number uint32) string { return knownModels[number] }
