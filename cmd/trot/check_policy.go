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
	v := policyVerdict{Policy: p.Spec().Name}
	var robot *config.Robot
	var description *hal.Description
	limits := control.DefaultLimits()
	if c.Robot != "" {
		robot, err = loadRobot(con, c.Robot)
		if err != nil {
			return err
		}
		description, limits, v.Robot = &robot.Description, robot.Limits, robot.Name
	}
	if v.Checks, err = preflight.Check(p, description, limits); err != nil {
		return err
	}
	arming := preflight.FromFiles(robot, p)
	v.Checks = append(v.Checks, arming.Check()...)
	v.OK = v.Checks.Passed()
	for i, n := range p.Spec().Networks {
		verdict, err := judgeModel(p.Model(i), n.File, preflight.Ranges(p, i), "")
		if err != nil {
			return err
		}
		verdict.print(con, "observations that the terms can give")
		v.Networks, v.OK = append(v.Networks, verdict), v.OK && verdict.OK
	}
	printFindings(con, v.Checks)
	if robot != nil && v.OK { // what has failed may be too slow, or not fit
		v.Trial = trial.Walk(robot, p)
		printTrial(con, v.Trial)
	}
	if c.Robot == "" {
		con.printf("Add --robot to check the joints, their limits and the signals too.\n")
	}
	if err := con.report(v); err != nil || v.OK {
		return err
	}
	return errFailed
}

func printTrial(con *console, result *trial.Result) {
	switch {
	case result == nil || con.json:
	case result.OK:
		con.printf("ok    %s\n", result.Message)
	default:
		con.warnf("%s", result.Message)
	}
}
