package doctor

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

// User is a person beside the robot.
type User interface {
	Say(text string)
	// Declines reports, without waiting, that they want to skip what was asked.
	Declines() bool
}

const (
	// pressWait is time enough to walk round the robot.
	pressWait = 30 * time.Second
	// steadyTime tells a pin that is held at a level from one that floats, and dips with the noise about it.
	steadyTime = time.Second
)

func stopOpen(s *hal.State) bool { return s.Faults&hal.FaultEmergencyStop != 0 }

func (e *exam) stop(s *survey, device hal.Robot, o hardware.Options) {
	advice := e.robot.Hardware.Advice()
	switch {
	case e.failed("emergency_stop"):
	case s.share(stopOpen) > 0:
		e.fail("emergency_stop", advice.OpenStop, "the stop circuit is open")
	case advice.NoStop != "":
		e.warn("emergency_stop", advice.NoStop, "there is no stop circuit")
	case advice.DeafStop == "":
		e.ok("emergency_stop", "the stop circuit is closed; run this again with the button pressed, and it must fail")
	case e.user == nil:
		e.untriedStop("there is no terminal on which to ask for a press")
	default:
		e.tryStop(device, o)
	}
}

func (e *exam) untriedStop(why string) {
	e.warn("emergency_stop", "run `trot doctor` on a terminal, without --json, and press the button when it asks",
		"the stop circuit reads closed, as would a pin that floats, and it was not tried: %s", why)
}

// tryStop must see the pin go low and come back. Nothing else shows that something pulls it down.
func (e *exam) tryStop(device hal.Robot, o hardware.Options) {
	advice := e.robot.Hardware.Advice()
	e.user.Say("Press the emergency stop, and hold it. To skip this check, press Enter.")
	result := e.awaitStop(device, o, true)
	if result == steady {
		e.user.Say("The circuit is open. Now release the button.")
		result = e.awaitStop(device, o, false)
		if result == unseen || result == unsteady {
			e.fail("emergency_stop", advice.OpenStop,
				"the stop circuit opened, and did not close again in %v", pressWait)
			return
		}
	}
	switch result {
	case steady:
		e.ok("emergency_stop", "the stop circuit opened at a press, and closed again")
	case declined:
		e.untriedStop("the check was skipped")
	case unsteady:
		e.fail("emergency_stop", advice.DeafStop, "the stop circuit opened, but never for %v on end", steadyTime)
	case unseen:
		e.fail("emergency_stop", advice.DeafStop,
			"no press was seen in %v, so the button may not stop the robot", pressWait)
	}
}

// waitOutcome is how a wait for the circuit ended.
type waitOutcome int

const (
	unseen   waitOutcome = iota // it never had the level that was waited for
	unsteady                    // it had, but never for steadyTime
	steady
	declined // the user skipped the check
)

// awaitStop waits until the circuit has been open, or closed, for steadyTime.
func (e *exam) awaitStop(device hal.Robot, o hardware.Options, open bool) waitOutcome {
	result := unseen
	var held time.Duration
	var state hal.State
	for end := o.Clock.Now() + pressWait; o.Clock.Now() < end; {
		next := o.Clock.Now() + o.Period
		switch {
		case e.user.Declines():
			return declined
		case device.Read(&state) != nil: // it shows nothing either way
		case stopOpen(&state) == open:
			result = unsteady
			held += o.Period
		default:
			held = 0
		}
		if held >= steadyTime {
			return steady
		}
		o.Clock.SleepUntil(next)
	}
	return result
}
