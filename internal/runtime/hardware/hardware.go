// Package hardware opens the robot that a robot.yaml describes.
package hardware

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/motor/bus"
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

	// The rest is for a robot whose buses the host drives.

	// IMU and Stop, if not nil, take the place of the file's. Open closes them if it fails, and the robot otherwise.
	IMU  bus.IMU
	Stop bus.Stop
	// Inspect opens the robot to check or calibrate it: see bus.Config. The IMU is then only listened to.
	Inspect bool
	// SetUpIMU lets an inspection set a serial IMU up, as a run does.
	SetUpIMU bool
	// Object is as in bus.Config.
	Object func(error)
}

// Open connects to the robot and waits for its first state. The robot starts disarmed.
// It has a method Signals() hal.Signals, for what it measures in fact.
func Open(robot *config.Robot, o Options) (hal.Robot, error) {
	if o.Clock == nil {
		o.Clock = clock.Real{}
	}
	if robot.Hardware.Bridge == nil {
		return openBuses(robot, o)
	}
	h := &robot.Hardware
	c := bridge.Config{
		Description: &robot.Description, Period: o.Period, Baud: cmp.Or(o.Baud, h.Bridge.Baud),
		Mounting: h.IMU.Mounting, MaxKp: h.Bridge.MaxKp, MaxKd: h.Bridge.MaxKd,
	}
	for _, m := range h.Motors {
		c.Motors = append(c.Motors, bridge.Motor{Bus: m.Bus, ID: m.ID, Reversed: m.Reversed, Gear: m.Gear, Zero: m.Zero})
	}
	r, err := bridge.Open(o.dialer(robot, config.BridgeLine, c.Baud), o.Clock, c)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Line is one of a robot's serial lines.
type Line struct {
	Name string
	// Path is empty if neither the file nor the caller gives one.
	Path string
}

// Lines lists the ports that Open uses, given Options.Port.
func Lines(robot *config.Robot, override string) (lines []Line) {
	h := &robot.Hardware
	if h.Bridge != nil {
		lines = append(lines, Line{config.BridgeLine, h.Bridge.Port})
	}
	for _, b := range h.Buses {
		lines = append(lines, Line{b.Name, b.Port})
	}
	if h.IMU.Type == config.WitMotion {
		lines = append(lines, Line{config.IMULine, h.IMU.Port})
	}
	lines = append(lines, servedFeeds(h, override)...)
	for i := range lines {
		if len(lines) == 1 {
			lines[i].Path = cmp.Or(override, lines[i].Path)
		} else if override != "" {
			lines[i].Path = filepath.Join(override, lines[i].Name)
		}
	}
	return lines
}

func (o *Options) dialer(robot *config.Robot, name string, baud int) port.Dialer {
	if o.Dial != nil {
		return o.Dial(name)
	}
	lines := Lines(robot, o.Port)
	err := fmt.Errorf("robot %s names no port for its line %q; give --port, or `port` under `hardware` in its robot.yaml", robot.Source, name)
	for _, l := range lines {
		if l.Name != name || l.Path == "" {
			continue
		}
		if info, statErr := os.Stat(o.Port); len(lines) == 1 || statErr != nil || info.IsDir() {
			return port.Serial(l.Path, baud, o.Warn)
		}
		err = fmt.Errorf("robot %s has %d lines, and --port %s is only one; leave --port out to use the file's ports, or give a folder of links named by line",
			robot.Source, len(lines), o.Port)
	}
	return func() (port.Conn, error) { return nil, err }
}
