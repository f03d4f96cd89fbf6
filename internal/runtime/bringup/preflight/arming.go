package preflight

import (
	"fmt"
	"strings"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/config"
)

// Arming is a run that is about to begin. `check`, `doctor` and every run judge it with the same Check;
// they differ only in how much they know of the devices.
type Arming struct {
	// Robot is nil if none was named. Only the policies' pace is judged then.
	Robot    *config.Robot
	Policies []*policy.Policy
	// Wired says that the robot's `hardware` drives it, be that real or emulated.
	// Ideal motors and a program's own driver have none of its ceilings.
	Wired bool
	// Signals are what the robot measures.
	Signals hal.Signals
	// Reading is how long one reading of the robot takes, or zero if that is not known.
	Reading time.Duration
	// Clock times the policies. It is nil for a run in virtual time, where they take none.
	Clock clock.Clock
	// Strict fails a limit that robot.yaml states and that cannot act. Otherwise that is a warning.
	Strict bool
}

// FromFiles is a run in real time, as far as the files tell. The robot may be nil.
func FromFiles(robot *config.Robot, policies ...*policy.Policy) Arming {
	a := Arming{Robot: robot, Policies: policies, Clock: clock.Real{}}
	if robot == nil {
		return a
	}
	a.Wired = robot.OrderKnown || robot.Hardware.Stated
	a.Signals = robot.Signals
	if a.Wired {
		a.Signals &^= robot.Hardware.Abilities(&robot.Description).Lacks
	}
	return a
}

// Check judges how the policies, the limits and the devices go together.
// A finding that is not OK has what to do on its second line.
func (a *Arming) Check() (f Findings) {
	limits := control.DefaultLimits()
	if a.Robot != nil {
		limits = a.Robot.Limits
		f.rules(a)
		f.body(a.Robot)
	}
	if a.Wired {
		f.motors(a.Robot, a.Policies)
	}
	if a.Clock != nil {
		for _, p := range a.Policies {
			f.pace(p, a.Clock, a.Reading, limits.MaxDelay)
			f.doubts(p)
		}
	}
	return f
}

// Enforce passes each warning on, and returns the failures as an ErrUnsafe.
func (f Findings) Enforce(warn func(string)) error {
	var failures []string
	for _, one := range f {
		switch one.Level {
		case Warning:
			warn(one.Message)
		case Failure:
			failures = append(failures, one.Message)
		}
	}
	if failures == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrUnsafe, strings.Join(failures, "\n"))
}
