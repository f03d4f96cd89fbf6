package main

import (
	"strings"

	"github.com/trotrt/trot/internal/runtime/bringup/jog"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/bringup/trial"
)

// robotVerdict is what check finds out about a robot alone.
type robotVerdict struct {
	OK     bool               `json:"ok"`
	Robot  string             `json:"robot"`
	Joints []string           `json:"joints"`
	Checks preflight.Findings `json:"checks"`
	// Trial is always null: there is no policy to walk.
	Trial *trial.Result `json:"trial_walk"`
}

func (c *checkCmd) checkRobot(con *console) error {
	robot, err := loadRobot(con, c.Robot)
	if err != nil {
		return err
	}
	v := robotVerdict{Robot: robot.Name, Joints: robot.JointNames(), Checks: preflight.Outline(robot)}
	arming := preflight.FromFiles(robot)
	v.Checks = append(v.Checks, arming.Check()...)
	if v.Checks.Passed() {
		v.Checks = append(v.Checks, jog.TryStanding(robot))
	}
	v.OK = v.Checks.Passed()
	printFindings(con, v.Checks)
	con.printf("Only the files were checked. `trot doctor` checks the devices.\n")
	if err := con.report(v); err != nil || v.OK {
		return err
	}
	return errFailed
}

func printFindings(con *console, findings preflight.Findings) {
	for _, f := range findings {
		switch f.Level {
		case preflight.Warning:
			con.warnf("%s", f.Message)
		case preflight.Failure:
			con.printf("FAIL  %s\n", strings.NewReplacer("\n  ", "\n      ", "\n", "\n      ").Replace(f.Message))
		default:
			con.printf("ok    %s\n", f.Message)
		}
	}
}
