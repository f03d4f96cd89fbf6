// Package hardware opens the robot that a robot.yaml describes.
package hardware

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
)

// Options is what the robot's file leaves to the caller.
type Options = backend.Options

// Open connects to the robot and waits for its first state. The robot starts disarmed.
func Open(robot *config.Robot, o Options) (hal.Robot, error) {
	o.MaxDelay = robot.Limits.MaxDelay
	o.RestDerived = robot.RestDerived()
	return robot.Hardware.Open(&robot.Description, robot.Source, o)
}

// Signals are what a robot from Open measures in fact. Every back end's driver has this method.
func Signals(device hal.Robot) hal.Signals {
	return device.(interface{ Signals() hal.Signals }).Signals()
}
