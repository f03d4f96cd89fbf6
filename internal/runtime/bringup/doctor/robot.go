package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/safetext"
)

// listenTime is how long the robot is read for.
const listenTime = time.Second

// survey is what the robot said.
type survey struct {
	states []hal.State
	reads  []time.Duration // sorted
	polls  int
	links  []port.Health // nil if the robot keeps no such account
}

func (s *survey) last() *hal.State { return &s.states[len(s.states)-1] }

// share is that of the states for which something holds.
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

func (e *exam) open(o hardware.Options) hal.Robot {
	o.Inspect = true
	o.Warn = func(w string) { e.pass("setup", preflight.Warning, w) }
	o.Object = func(problem error) {
		if !errors.Is(problem, bus.ErrAbsent) { // each motor and the IMU has a check of its own
			e.pass("setup", preflight.Failure, problem.Error())
		}
	}
	for {
		device, err := hardware.Open(e.robot, o)
		switch {
		case err == nil:
			return device
		case errors.Is(err, backend.ErrStop) && o.Stop == nil:
			e.pass("emergency_stop", preflight.Failure, err.Error())
			o.Stop = absent{}
		case errors.Is(err, backend.ErrIMU) && o.IMU == nil:
			e.pass("imu", preflight.Failure, err.Error())
			o.IMU = absent{}
		default:
			e.pass("link", preflight.Failure, err.Error())
			return nil
		}
	}
}

func (e *exam) examineRobot(o hardware.Options) {
	device := e.open(o)
	if device == nil {
		return
	}
	defer device.Close()
	e.arming.Signals = hardware.Signals(device)
	var s survey
	for ; s.polls < int(listenTime/o.Period); s.polls++ {
		var state hal.State
		start := o.Clock.Now()
		if device.Read(&state) == nil {
			s.states, s.reads = append(s.states, state), append(s.reads, o.Clock.Now()-start)
		}
		o.Clock.SleepUntil(start + o.Period)
	}
	if s.states == nil {
		e.fail("link", "check the power and the cables", "the robot answered at first, and then none of %d polls", s.polls)
		return
	}
	slices.Sort(s.reads)
	if monitored, ok := device.(port.Monitored); ok {
		s.links = monitored.Links()
	}
	// A silent motor is waited for, which says nothing about the bus.
	answering := e.motors(&s)
	if shipped, ok := device.(*factory.Robot); ok {
		e.network(shipped)
	} else if answering {
		e.cycle(&s, o.Period)
		e.path(&s)
		e.arming.Reading = s.reads[len(s.reads)/2]
		e.replies(&s)
	}
	e.battery(s.last())
	e.imu(&s)
	e.stop(&s, device, o)
}

// motors reports whether all of them answer.
func (e *exam) motors(s *survey) (all bool) {
	h, limits, state := &e.robot.Hardware, &e.robot.Limits, s.last()
	silent := func(m backend.Motor) bool {
		return s.share(func(s *hal.State) bool { return bus.Unheard(s.Motor[m.Joint]) }) > 0.5
	}
	for i, j := range e.robot.Joints {
		m, angle := h.Motors[i], state.Position[i]
		name, heat := safetext.Sprintf("%s (%s)", j.Name, h.Address(m)), ""
		if state.Has&hal.HasTemperature != 0 {
			heat = fmt.Sprintf(", %.0f °C", state.Temperature[i])
		}
		// Where the readings wrap, the turn has been chosen before they reach the host.
		traits := h.Traits(m)
		showsTurn := traits.LosesTurns && !traits.Wraps
		switch status := state.Motor[i]; {
		case bus.LineFixes[status] != "":
			e.fail("motor", bus.LineFixes[status], "%s is %v", name, status)
		case !slices.ContainsFunc(h.Motors, func(o backend.Motor) bool { return o.Bus == m.Bus && !silent(o) }):
			fix := "check the motors' power, the bus's wiring, and its port and baud rate\n" + traits.IfSilent
			e.fail("motor", strings.TrimSpace(fix), "%s is silent, like all on its bus", name)
		case silent(m):
			e.fail("motor", motorFixes[hal.MotorSilent], "%s is silent", name)
		case status != hal.MotorOK && status != hal.MotorSilent:
			e.fail("motor", cmp.Or(motorFixes[status], motorFixes[hal.MotorOther]), "%s is %v", name, status)
		case !(angle >= j.Min-limits.ArmMargin && angle <= j.Max+limits.ArmMargin):
			e.fail("motor", "its zero or direction is wrong: run `trot calibrate`", "%s reads %.2f rad, outside its limits of %g to %g", name, angle, j.Min, j.Max)
		case showsTurn && max(angle-j.Rest, j.Rest-angle) > m.RestTolerance():
			e.fail("motor", "lay the robot in its rest pose; if it is in it, run `trot calibrate`",
				"%s is too far from its rest angle to tell which turn the motor is on", name)
		case heat != "" && state.Temperature[i] >= limits.TemperatureWarn:
			e.fail("motor", motorFixes[hal.MotorTooHot], "%s is at %.0f °C, and the robot sits down at %g", name, state.Temperature[i], limits.TemperatureWarn)
		default:
			e.ok("motor", "%s reads %.2f rad%s", name, angle, heat)
		}
	}
	return !slices.ContainsFunc(h.Motors, silent)
}

var motorFixes = map[hal.MotorStatus]string{
	hal.MotorSilent:      "check its cable, and that it has this id and the bus's baud rate",
	hal.MotorTooHot:      "let it cool",
	hal.MotorOvercurrent: "look for a jam or a short, then switch its power off and on",
	hal.MotorVoltage:     "check the supply against the motor's range",
	hal.MotorEncoder:     "lay the robot in its rest pose, or run `trot calibrate`; if that does not help, check the encoder",
	hal.MotorOverload:    "look for a jam, then switch its power off and on",
	hal.MotorLostTurn:    "check the motors' supply and cables",
	hal.MotorOther:       "check its operating mode with its maker's tool, then switch its power off and on",
}

func (e *exam) battery(s *hal.State) {
	switch low := e.robot.Limits.BatteryWarn; {
	case s.Has&hal.HasVoltage == 0:
	case s.Voltage == 0 && e.failed("motor"): // it may be the motors that measure it
	case s.Voltage == 0:
		e.fail("battery", "check the wire on which the device measures its supply",
			"the supply reads 0 V, which cannot be true")
	case low == 0:
		e.warn("battery", "set battery_warn_v and battery_limit_v under `safety` in robot.yaml", "the supply is at %.1f V, and no level says when it is low", s.Voltage)
	case s.Voltage <= low:
		e.fail("battery", "charge it", "the supply is at %.1f V, and the robot sits down at %g", s.Voltage, low)
	default:
		e.ok("battery", "the supply is at %.1f V", s.Voltage)
	}
}
