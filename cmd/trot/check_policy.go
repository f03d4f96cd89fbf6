package main

import (
	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/bringup/trial"
	"github.com/trotrt/trot/internal/runtime/config"
)

// policyVerdict is what check finds out about a policy folder.
type policyVerdict struct {
	OK       bool               `json:"ok"`
	Policy   string             `json:"policy"`
	Robot    string             `json:"robot,omitempty"`
	Networks []*modelVerdict    `json:"networks"`
	Checks   preflight.Findings `json:"checks"`
	// Trial has no bearing on OK.
	Trial *trial.Result `json:"trial_walk"`
}

func (c *checkCmd) checkPolicy(con *console) error {
	p, err := loadPolicy(con, c.Path)
	if err != nil {
		return err
	}
	verdict := policyVerdict{Policy: p.Spec().Name}
	var robot *config.Robot
	var description *hal.Description
	limits := control.DefaultLimits()
	if c.Robot != "" {
		robot, err = loadRobot(con, c.Robot)
		if err != nil {
			return err
		}
		description = &robot.Description
		limits = robot.Limits
		verdict.Robot = robot.Name
	}

	if verdict.Checks, err = preflight.Check(p, description, limits); err != nil {
		return err
	}
	arming := preflight.FromFiles(robot, p)
	verdict.Checks = append(verdict.Checks, arming.Check()...)
	verdict.OK = verdict.Checks.Passed()
	for i, network := range p.Spec().Networks {
		judged, err := judgeModel(p.Model(i), network.File, preflight.Ranges(p, i), "")
		if err != nil {
			return err
		}
		judged.print(con, "observations that the terms can give")
		verdict.Networks = append(verdict.Networks, judged)
		verdict.OK = verdict.OK && judged.OK
	}

	printFindings(con, verdict.Checks)
	if robot != nil && verdict.OK { // a policy that failed may be too slow to walk, or not fit the robot
		verdict.Trial = trial.Walk(robot, p)
		printTrial(con, verdict.Trial)
	}
	if c.Robot == "" {
		con.printf("Add --robot to check the joints, their limits and the signals too.\n")
	}
	return con.conclude(verdict, verdict.OK)
}

func printTrial(con *console, result *trial.Result) {
	switch {
	case result == nil || con.json:
	case result.OK:
		con.printf("ok    %s\n", result.Message)
	default:
		con.warn(result.Message)
	}
}
