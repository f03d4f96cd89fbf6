package main

import (
	"errors"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/session"
)

func init() { register[runCmd]("run", "Run a policy on a robot, or in the simulator.") }

type runCmd struct {
	Policies     []string `arg:"" name:"policy" help:"Policy folders. The first is used until the operator switches."`
	Robot        string   `required:"" placeholder:"R" help:"A preset's name, a robot.yaml, or a URDF (for --sim)."`
	Port         string   `xor:"where" placeholder:"TTY" help:"The robot's serial port, unless robot.yaml names its ports."`
	Baud         int      `placeholder:"N" help:"That port's baud rate (default 921600)."`
	Network      string   `xor:"where" placeholder:"IFACE" help:"The network interface that a factory robot is on, such as eth0."`
	HandBack     bool     `help:"Start a factory robot's own controller again after a run with no fault. The robot then stands up."`
	Sim          bool     `xor:"where" help:"Run on the simulator, in virtual time. Implies --auto, and 10s if no --duration is given."`
	IdealMotors  bool     `help:"With --sim, use ideal motors in place of robot.yaml's hardware."`
	TrueVelocity bool     `help:"Take the base velocity from the simulator, not from the estimator."`
	worldFlags
	FlatFloor bool `help:"The floor is flat: find height scans from the legs."`
	driveFlags
}

// walkTime is how long a run that nobody watches walks, unless it is told otherwise.
const walkTime = 10 * time.Second

func (c *runCmd) Run(con *console) error {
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
	robot, err := loadRobotOn(con, c.Robot, c.Network)
	if err != nil {
		return err
	}
	if c.HandBack && (c.Sim || !robot.Hardware.IsFactory()) {
		return errors.New("--hand-back is for a factory robot on a network")
	}
	var policies []*policy.Policy
	for _, path := range c.Policies {
		p, err := loadPolicy(con, path)
		if err != nil {
			return err
		}
		policies = append(policies, p)
	}
	plan := session.Plan{Robot: robot, Policies: policies, TrueVelocity: c.TrueVelocity, FlatFloor: c.FlatFloor}
	plan.Connect = session.OnHardware(hardware.Options{
		Port: c.Port, Baud: c.Baud, Network: c.Network, HandBack: c.HandBack,
	})
	if c.Sim {
		plan.Connect = session.AsDescribed(c.options())
		if c.IdealMotors {
			plan.Connect = session.Simulated(c.options())
		}
		noteFlaws(con, robot)
		c.Auto, c.simulated = true, true
		c.defaultDuration()
	}
	return c.drive(con, plan)
}
