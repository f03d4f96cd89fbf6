package deploy

import (
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/session"
)

// RobotOptions say which robot to open, and where it is. All but Period mean what they do in [Options].
type RobotOptions struct {
	Robot string
	// Period is the time from one Read to the next, such as [policy.Policy.Period].
	Period time.Duration

	Port        string
	Baud        int
	Network     string
	Sim         bool
	IdealMotors bool

	Warn func(string)
}

// OpenRobot opens Trot's own driver of a robot, or its simulator, for a loop of your own or to wrap as
// [Options.Device]. It starts disarmed. No safety rule of package control stands between you and its motors.
//
// The simulator moves on by one period with each Read, so it runs as fast as it is read. It gives no height scans.
// A factory robot is taken over from its own controller before OpenRobot returns, which may lay it down.
func OpenRobot(o RobotOptions) (hal.Robot, error) {
	o.Warn = oneAtATime(o.Warn)
	switch {
	case o.Period <= 0 || o.Period >= hal.WatchdogTimeout:
		return nil, fmt.Errorf("the Period is %v; expected more than 0, and less than the watchdog's %v",
			o.Period, hal.WatchdogTimeout)
	case o.Port != "" && o.Network != "", o.Sim && (o.Port != "" || o.Network != ""):
		return nil, errors.New("set at most one of Port, Network and Sim")
	}
	robot, err := loadRobot(o.Robot, o.Network, o.Warn)
	if err != nil {
		return nil, err
	}
	if o.Sim {
		return simulate(robot, &o)
	}
	if err := session.CheckWired(robot); err != nil {
		return nil, err
	}
	if robot.Hardware.IsFactory() {
		warnOfOrdinarySender(o.Warn)
	}
	return openDrivers(robot, &o, hardware.Options{Clock: clock.Real{}, Port: o.Port, Baud: o.Baud, Network: o.Network})
}

// openDrivers reaches the robot as where says.
func openDrivers(robot *config.Robot, o *RobotOptions, where hardware.Options) (hal.Robot, error) {
	where.Period = o.Period
	where.Warn, where.Announce, where.Note = o.Warn, o.Warn, o.Warn
	link, err := session.OpenHardware(robot, where)
	if err != nil {
		return nil, err
	}
	if link.Factory != nil {
		// It takes seconds, and a hal.Robot is expected to arm within a few ticks.
		if err := link.Factory.TakeOver(func() bool { return false }); err != nil {
			return nil, errors.Join(err, link.Device.Close())
		}
	}
	return onlyRobot{link.Device}, nil
}

// onlyRobot hides a driver's other methods, which programs could otherwise come to rely on.
type onlyRobot struct{ hal.Robot }

func simulate(robot *config.Robot, o *RobotOptions) (hal.Robot, error) {
	world, err := sim.Options{Flaws: robot.Flaws}.Open(&robot.Description)
	if err != nil {
		return nil, err
	}
	s := &stepped{clock: new(clock.Virtual), period: o.Period}
	if o.IdealMotors || !robot.Hardware.Stated {
		s.clock.Every(o.Period, world.AdvanceTo)
		s.Robot = world.Robot()
		return s, nil
	}
	rig, err := emulate.New(robot, world)
	if err != nil {
		return nil, errors.Join(err, world.Close())
	}
	s.clock.Every(session.EmulatedStep, world.AdvanceTo)
	s.Robot, err = openDrivers(robot, o, hardware.Options{Clock: s.clock, Dial: rig.Connect(s.clock).Dial})
	if err != nil {
		return nil, errors.Join(err, world.Close())
	}
	s.world = world
	s.next = s.clock.Now()
	return s, nil
}

// stepped is a simulated robot whose time passes as it is read.
type stepped struct {
	hal.Robot
	world        *sim.World // nil if the Robot closes it
	clock        *clock.Virtual
	next, period time.Duration
}

func (s *stepped) Read(state *hal.State) error {
	s.clock.SleepUntil(s.next)
	s.next += s.period
	return s.Robot.Read(state)
}

func (s *stepped) Close() error {
	err := s.Robot.Close()
	if s.world != nil {
		err = errors.Join(err, s.world.Close())
	}
	return err
}
