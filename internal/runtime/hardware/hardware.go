// Package hardware opens the robot that a robot.yaml describes.
package hardware

import (
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/config"
)

// Options is what the robot's file leaves to the caller.
type Options struct {
	// Port takes the place of the file's port. For a robot with several lines it is a folder of links named by line.
	Port string
	// Baud, if not zero, takes the place of the bridge's rate.
	Baud int
	// Period is the time between ticks.
	Period time.Duration
	// Clock is clock.Real if nil.
	Clock clock.Clock
	// Dial, if not nil, gives each line by its name, in place of any real port.
	Dial func(name string) port.Dialer
	// Warn, if not nil, is called only during Open.
	Warn func(string)
}

// Open connects to the robot and waits for its first state. The robot starts disarmed.
func Open(robot *config.Robot, o Options) (hal.Robot, error) {
	if o.Clock == nil {
		o.Clock = clock.Real{}
	}
	if o.Baud == 0 {
		o.Baud = bridge.DefaultBaud
	}
	dial := port.Serial(o.Port, o.Baud, o.Warn)
	if o.Dial != nil {
		dial = o.Dial("bridge")
	} else if o.Port == "" {
		return nil, fmt.Errorf("robot %s names no port; give --port", robot.Source)
	}
	r, err := bridge.Open(dial, o.Clock, bridge.Config{Description: &robot.Description, Period: o.Period, Baud: o.Baud})
	if err != nil {
		return nil, err
	}
	return r, nil
}
