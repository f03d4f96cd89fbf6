package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/safetext"
)

// motors checks each motor, and reports whether all of them answer.
func (e *exam) motors(s *survey) (allAnswer bool) {
	for _, m := range e.robot.Hardware.Motors {
		e.motor(s, m)
	}
	return !slices.ContainsFunc(e.robot.Hardware.Motors, s.silent)
}

func (s *survey) silent(m backend.Motor) bool {
	return s.share(func(s *hal.State) bool { return bus.Unheard(s.Motor[m.Joint]) }) > mostStates
}

func (e *exam) motor(s *survey, m backend.Motor) {
	h, limits := &e.robot.Hardware, &e.robot.Limits
	j := &e.robot.Joints[m.Joint]
	name := safetext.Sprintf("%s (%s)", j.Name, h.Address(m))

	state := s.last()
	status, angle, temperature := state.Motor[m.Joint], state.Position[m.Joint], state.Temperature[m.Joint]
	hasTemperature := state.Has&hal.HasTemperature != 0
	busAnswers := slices.ContainsFunc(h.Motors, func(o backend.Motor) bool { return o.Bus == m.Bus && !s.silent(o) })
	// Where the readings wrap, the turn has been chosen before they reach the host.
	traits := h.Traits(m)
	showsTurn := traits.LosesTurns && !traits.Wraps

	switch {
	case bus.LineFixes[status] != "":
		e.fail("motor", bus.LineFixes[status], "%s is %v", name, status)
	case !busAnswers:
		fix := "check the motors' power, the bus's wiring, and its port and baud rate\n" + traits.IfSilent
		e.fail("motor", strings.TrimSpace(fix), "%s is silent, like all on its bus", name)
	case s.silent(m):
		e.fail("motor", motorFixes[hal.MotorSilent], "%s is silent", name)
	case status != hal.MotorOK && status != hal.MotorSilent:
		e.fail("motor", cmp.Or(motorFixes[status], motorFixes[hal.MotorOther]), "%s is %v", name, status)
	case !(angle >= j.Min-limits.ArmMargin && angle <= j.Max+limits.ArmMargin):
		e.fail("motor", "its zero or direction is wrong: run `trot calibrate`",
			"%s reads %.2f rad, outside its limits of %g to %g", name, angle, j.Min, j.Max)
	case showsTurn && max(angle-j.Rest, j.Rest-angle) > m.RestTolerance():
		e.fail("motor", "lay the robot in its rest pose; if it is in it, run `trot calibrate`",
			"%s is too far from its rest angle to tell which turn the motor is on", name)
	case hasTemperature && temperature >= limits.TemperatureWarn:
		e.fail("motor", motorFixes[hal.MotorTooHot],
			"%s is at %.0f °C, and the robot sits down at %g", name, temperature, limits.TemperatureWarn)
	case hasTemperature:
		e.ok("motor", "%s reads %.2f rad, %.0f °C", name, angle, temperature)
	default:
		e.ok("motor", "%s reads %.2f rad", name, angle)
	}
}

var motorFixes = map[hal.MotorStatus]string{
	hal.MotorSilent:      "check its cable, and that it has this id and the bus's baud rate",
	hal.MotorTooHot:      "let it cool",
	hal.MotorOvercurrent: "look for a jam or a short, then switch its power off and on",
	hal.MotorVoltage:     "check the supply against the motor's range",
	hal.MotorEncoder: "lay the robot in its rest pose, or run `trot calibrate`; " +
		"if that does not help, check the encoder",
	hal.MotorOverload: "look for a jam, then switch its power off and on",
	hal.MotorLostTurn: "check the motors' supply and cables",
	hal.MotorOther:    "check its operating mode with its maker's tool, then switch its power off and on",
}

func (e *exam) battery(s *hal.State) {
	low := e.robot.Limits.BatteryWarn
	switch {
	case s.Has&hal.HasVoltage == 0:
	case s.Voltage == 0 && e.failed("motor"): // it may be the motors that measure it
	case s.Voltage == 0:
		e.fail("battery", "check the wire on which the device measures its supply",
			"the supply reads 0 V, which cannot be true")
	case low == 0:
		e.warn("battery", "set battery_warn_v and battery_limit_v under `safety` in robot.yaml",
			"the supply is at %.1f V, and no level says when it is low", s.Voltage)
	case s.Voltage <= low:
		e.fail("battery", "charge it", "the supply is at %.1f V, and the robot sits down at %g", s.Voltage, low)
	default:
		e.ok("battery", "the supply is at %.1f V", s.Voltage)
	}
}
