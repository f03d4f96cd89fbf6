package main

import (
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
)

// loadRobot reads a robot that the user names, and warns of its blank values.
func loadRobot(con *console, nameOrPath string) (*config.Robot, error) {
	return loadRobotOn(con, nameOrPath, "")
}

// loadRobotOn takes the robot as its maker ships it, if a network is named.
func loadRobotOn(con *console, nameOrPath, network string) (*config.Robot, error) {
	robot, err := config.LoadRobotFor(nameOrPath, network != "")
	if err == nil {
		warnOfBlanks(con, robot.Blanks)
	}
	return robot, err
}

// loadPolicy reads a policy that the user names, and warns of its blank values.
func loadPolicy(con *console, path string) (*policy.Policy, error) {
	p, blanks, err := config.LoadPolicyWithBlanks(path)
	warnOfBlanks(con, blanks)
	return p, err
}

func loadPolicies(con *console, paths []string) ([]*policy.Policy, error) {
	var policies []*policy.Policy
	for _, path := range paths {
		p, err := loadPolicy(con, path)
		if err != nil {
			return nil, err
		}
		policies = append(policies, p)
	}
	return policies, nil
}

func warnOfBlanks(con *console, blanks []string) {
	for _, blank := range blanks {
		con.warn(blank)
	}
}
