package emulate

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/imu/witmotion"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/dynamixel"
	"github.com/trotrt/trot/internal/hal/motor/feetech"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/hal/motor/mitcan"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/config"
)

func newBuses(d *hal.Description, h config.Hardware, plant hal.Robot) *Rig {
	bench := bus.NewBench(plant, d)
	rig := &Rig{motors: bench}
	for i, b := range h.Buses {
		rig.Lines = append(rig.Lines, Line{b.Name, b.Baud, emulator(b, bench.Shafts(h.MotorsOn(i)))})
	}
	if h.IMU.Type == config.WitMotion {
		rig.Lines = append(rig.Lines, Line{config.IMULine, h.IMU.Baud, witmotion.NewEmulator(bench, h.IMU.Mounting)})
	}
	for _, name := range h.FeedLines() {
		rig.Lines = append(rig.Lines, Line{name, chip.FeedBaud, &chip.Feeder{Bench: bench, Mounting: h.IMU.Mounting}})
	}
	return rig
}

func emulator(b config.Bus, shafts []*bus.Shaft) port.Device {
	switch b.Type {
	case config.Dynamixel:
		return dynamixel.NewEmulator(shafts)
	case config.Feetech:
		return feetech.NewEmulator(shafts)
	case config.MITCAN:
		return mitcan.NewEmulator(shafts, b.CAN)
	}
	return m8010.NewEmulator(shafts)
}
