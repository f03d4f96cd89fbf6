package main

import (
	"errors"

	"github.com/trotrt/trot/internal/runtime/session"
)

func init() { register[runCmd]("run", "Run a policy on a robot, or in the simulator.") }

type runCmd struct {
	Policies []string `arg:"" name:"policy" help:"Policy folders. The first is used until the operator switches."`
	Robot    string   `required:"" placeholder:"R" help:"A preset's name, a robot.yaml, or a URDF (for --sim)."`

	linkFlags `set:"such_as=, such as eth0"`

	HandBack     bool `help:"${run_hand_back}"`
	Sim          bool `xor:"where" help:"${run_sim}"`
	IdealMotors  bool `help:"With --sim, use ideal motors in place of robot.yaml's hardware."`
	TrueVelocity bool `help:"Take the base velocity from the simulator, not from the estimator."`
	worldFlags
	FlatFloor bool `help:"The floor is flat: find height scans from the legs."`
	driveFlags
}

func (c *runCmd) checkFlags() error {
	if c.Scene != "" && !c.Sim {
		return errors.New("--scene needs --sim; to serve a scene on a port, use `trot sim --scene`")
	}
	if (c.hasTerrain() || c.Seed != nil) && !c.Sim {
		return errors.New("--terrain and --seed need --sim; to serve a terrain on a port, use `trot sim --terrain`")
	}
	if err := c.check(); err != nil {
		return err
	}
	if c.IdealMotors && !c.Sim {
		return errors.New("--ideal-motors needs --sim")
	}
	return nil
}

func (c *runCmd) Run(con *console) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	robot, err := loadRobotOn(con, c.Robot, c.Network)
	if err != nil {
		return err
	}
	if c.HandBack && (c.Sim || !robot.Hardware.IsFactory()) {
		return errors.New("--hand-back is for a factory robot on a network")
	}
	policies, err := loadPolicies(con, c.Policies)
	if err != nil {
		return err
	}

	plan := session.Plan{Robot: robot, Policies: policies, TrueVelocity: c.TrueVelocity, FlatFloor: c.FlatFloor}
	plan.Connect = c.connect(c.HandBack)
	if c.Sim {
		plan.Connect = session.AsDescribed(c.options())
		if c.IdealMotors {
			plan.Connect = session.Simulated(c.options())
		}
		noteFlaws(con, robot)
		c.Auto = true
		c.simulated = true
		c.defaultDuration()
	}
	return c.drive(con, plan)
}
