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
func ModelName(number uint32) string {
	return map[uint32]string{
		1020: "XM430", xm430W210: "XM430", 1060: "XL430", 1120: "XM540",
		1190: "XL330", 1200: "XL330", 1220: "XC330", 1240: "XC330",
	}[number]
}
