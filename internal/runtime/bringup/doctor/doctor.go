package doctor

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/safetext"
)

// Check is one finding. Any that is not OK has a Fix.
type Check struct {
	preflight.Finding
	Fix string `json:"fix,omitempty"`
}

// exam collects the checks of one examination.
type exam struct {
	root   fs.FS
	robot  *config.Robot
	user   User // or nil
	checks []Check
	// arming gains what the devices tell.
	arming preflight.Arming
}

// Examine runs every check. root is the file system that has /proc and /sys. user is nil if nobody can be asked.
func Examine(root fs.FS, robot *config.Robot, o hardware.Options, user User, policies ...*policy.Policy) []Check {
	e := &exam{root: root, robot: robot, user: user, arming: preflight.FromFiles(robot, policies...)}
	e.arming.Strict = true
	if o.Clock == nil {
		o.Clock = clock.Real{}
	}
	e.realtime()
	e.governor()
	if e.links(o) {
		e.examineRobot(o)
	}
	e.beforeArming()
	return e.checks
}

// Blanks fails each warning of a key with no value: a limit that was never filled in protects nothing.
func Blanks(warnings []string) []Check {
	var e exam
	for _, warning := range warnings {
		e.fail("blank", "", "%s", warning)
	}
	return e.checks
}

func (e *exam) ok(check, format string, args ...any) { e.add(check, preflight.OK, "", format, args...) }

func (e *exam) warn(check, fix, format string, args ...any) {
	e.add(check, preflight.Warning, fix, format, args...)
}

func (e *exam) fail(check, fix, format string, args ...any) {
	e.add(check, preflight.Failure, fix, format, args...)
}

func (e *exam) add(check string, level preflight.Level, fix, format string, args ...any) {
	finding := preflight.Finding{Check: check, Level: level, Message: safetext.Sprintf(format, args...)}
	e.checks = append(e.checks, Check{Finding: finding, Fix: fix})
}

// addMessage adds a driver's message, which ends in its fix after a semicolon or on a line of its own.
func (e *exam) addMessage(check string, level preflight.Level, message string) {
	at := strings.Index(message, "\n")
	if at < 0 {
		at = strings.Index(message, "; ")
	}
	if at < 0 {
		e.add(check, level, "check the power, the cables, and `hardware` in robot.yaml", "%s", message)
	} else {
		fix := strings.ReplaceAll(message[at+1:], "\n  ", "\n") // an error indents its later lines
		e.add(check, level, strings.TrimSpace(fix), "%s", message[:at])
	}
}

func (e *exam) failed(check string) bool {
	return slices.ContainsFunc(e.checks, func(c Check) bool { return c.Check == check && c.Level == preflight.Failure })
}
