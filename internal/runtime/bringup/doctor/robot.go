package doctor

import (
	"errors"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

const (
	// listenTime is how long the robot is read for: some fifty states, and no wait that a user minds.
	listenTime = time.Second
	// A fault in over this share of the states is the device's. In fewer, it is put down to the link.
	mostStates = 0.5
)

// survey is what the robot said.
type survey struct {
	states []hal.State
	reads  []time.Duration // sorted
	polls  int
	links  []port.Health // nil if the robot keeps no such account
}

func (s *survey) last() *hal.State { return &s.states[len(s.states)-1] }

func (s *survey) medianRead() time.Duration { return s.reads[len(s.reads)/2] }

// share is the fraction of the states for which something holds.
func (s *survey) share(holds func(*hal.State) bool) (share float64) {
	for i := range s.states {
		if holds(&s.states[i]) {
			share++
		}
	}
	return share / float64(len(s.states))
}

// absent stands in for an IMU or a stop that cannot be opened, so that the motors are checked all the same.
type absent struct{}

func (absent) Latest(*bus.Sample) error { return hal.ErrTimeout }
func (absent) Pressed() bool            { return false }
func (absent) Close() error             { return nil }

// open gives nil if the robot cannot be opened, not even without its IMU and its stop.
func (e *exam) open(o hardware.Options) hal.Robot {
	o.Inspect = true
	o.Warn = func(w string) { e.addMessage("setup", preflight.Warning, w) }
	o.Object = func(problem error) {
		if !errors.Is(problem, bus.ErrAbsent) { // each motor and the IMU has a check of its own
			e.addMessage("setup", preflight.Failure, problem.Error())
		}
	}
	for {
		device, err := hardware.Open(e.robot, o)
		switch {
		case err == nil:
			return device
		case errors.Is(err, backend.ErrStop) && o.Stop == nil:
			e.addMessage("emergency_stop", preflight.Failure, err.Error())
			o.Stop = absent{}
		case errors.Is(err, backend.ErrIMU) && o.IMU == nil:
			e.addMessage("imu", preflight.Failure, err.Error())
			o.IMU = absent{}
		default:
			e.addMessage("link", preflight.Failure, err.Error())
			return nil
		}
	}
}

func takeSurvey(device hal.Robot, o hardware.Options) *survey {
	s := &survey{polls: int(listenTime / o.Period)}
	for range s.polls {
		var state hal.State
		start := o.Clock.Now()
		if device.Read(&state) == nil {
			s.states = append(s.states, state)
			s.reads = append(s.reads, o.Clock.Now()-start)
		}
		o.Clock.SleepUntil(start + o.Period)
	}
	slices.Sort(s.reads)
	if monitored, ok := device.(port.Monitored); ok {
		s.links = monitored.Links()
	}
	return s
}

func (e *exam) examineRobot(o hardware.Options) {
	device := e.open(o)
	if device == nil {
		return
	}
	defer device.Close()
	e.arming.Signals = hardware.Signals(device)
	s := takeSurvey(device, o)
	if s.states == nil {
		e.fail("link", "check the power and the cables",
			"the robot answered at first, and then none of %d polls", s.polls)
		return
	}

	// A silent motor is waited for, which says nothing about the bus.
	answering := e.motors(s)
	if shipped, ok := device.(*factory.Robot); ok {
		e.network(shipped)
	} else if answering {
		e.cycle(s, o.Period)
		e.path(s)
		e.arming.Reading = s.medianRead()
		e.replies(s)
	}
	e.battery(s.last())
	e.imu(s)
	e.stop(s, device, o)
}
