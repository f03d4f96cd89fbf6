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
	verdict := robotVerdict{Robot: robot.Name, Joints: robot.JointNames(), Checks: preflight.Outline(robot)}
	arming := preflight.FromFiles(robot)
	verdict.Checks = append(verdict.Checks, arming.Check()...)
	if verdict.Checks.Passed() {
		verdict.Checks = append(verdict.Checks, jog.TryStanding(robot))
	}
	verdict.OK = verdict.Checks.Passed()
	printFindings(con, verdict.Checks)
	con.printf("Only the files were checked. `trot doctor` checks the devices.\n")
	return con.conclude(verdict, verdict.OK)
}

func printFindings(con *console, findings preflight.Findings) {
	for _, f := range findings {
		switch f.Level {
		case preflight.Warning:
			con.warn(f.Message)
		case preflight.Failure:
			indent := strings.NewReplacer("\n  ", "\n      ", "\n", "\n      ")
			con.printf("FAIL  %s\n", indent.Replace(f.Message))
		default:
			con.printf("ok    %s\n", f.Message)
		}
	}
}
