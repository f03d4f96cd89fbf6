package doctor

import (
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

// links runs the back end's own checks of the way to the robot. It reports whether the ports can be opened.
func (e *exam) links(o hardware.Options) bool {
	e.robot.Hardware.Examine(&e.robot.Description, e.robot.Source, o, examiner{e})
	return !e.failed("port")
}

// network takes what a factory robot's driver has found while it listened.
func (e *exam) network(robot *factory.Robot) {
	for _, f := range robot.Examine() {
		switch {
		case f.Fails:
			e.fail(f.Check, f.Fix, "%s", f.Message)
		case f.Fix != "":
			e.warn(f.Check, f.Fix, "%s", f.Message)
		default:
			e.ok(f.Check, "%s", f.Message)
		}
	}
}

// examiner is an exam as a back end sees it.
type examiner struct{ exam *exam }

func (x examiner) OK(check, format string, args ...any) { x.exam.ok(check, format, args...) }

func (x examiner) Fail(check, fix, format string, args ...any) {
	x.exam.fail(check, fix, format, args...)
}

func (x examiner) FailWith(check, message string) {
	x.exam.addMessage(check, preflight.Failure, message)
}

func (x examiner) Setting(file string) string { return x.exam.field(file, "") }
