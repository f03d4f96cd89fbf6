package main

import (
	"errors"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
)

func init() { register[runCmd]("run", "Run a policy on a robot, or in the simulator.") }

type runCmd struct {
	Policies     []string `arg:"" name:"policy" help:"Policy folders. The first is used until the operator switches."`
	Robot        string   `required:"" placeholder:"R" help:"A preset's name, a robot.yaml, or a URDF (for --sim)."`
	Port         string   `xor:"where" placeholder:"TTY" help:"The robot's serial port, unless robot.yaml names its ports."`
	Baud         int      `placeholder:"N" help:"That port's baud rate (default 921600)."`
	Sim          bool     `xor:"where" help:"Run on the simulator, in virtual time. Implies --auto, and 10s if no --duration is given."`
	Scene        string   `placeholder:"FILE.xml" help:"With --sim, simulate this MJCF scene with MuJoCo."`
	TrueVelocity bool     `help:"Take the base velocity from the simulator, not from the estimator."`
	driveFlags
}

// walkTime is how long a run that nobody watches walks, unless it is told otherwise.
const walkTime = 10 * time.Second

func (c *runCmd) Run(con *console) error {
	if c.Scene != "" && !c.Sim {
		return errors.New("--scene needs --sim; to serve a scene on a port, use `trot sim --scene`")
	}
	robot, err := config.LoadRobot(c.Robot)
	if err != nil {
		return err
	}
	var policies []*policy.Policy
	for _, path := range c.Policies {
		p, err := config.LoadPolicy(path)
		if err != nil {
			return err
		}
		policies = append(policies, p)
	}
	if c.Sim {
		c.Auto = true
		c.defaultDuration()
	}
	o, err := c.options(con, robot, policies, c.TrueVelocity)
	if err != nil {
		return err
	}
	if c.Sim {
		err = o.Simulate(c.Scene)
	} else {
		err = o.Connect(robot, c.Port, c.Baud)
	}
	if err != nil {
		return err
	}
	result, err := c.drive(con, o, robot)
	if err != nil {
		return err
	}
	return result.print(con)
}
