//go:build linux

package main

import (
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
)

func init() {
	register[demoCmd]("demo", "Walk the built-in simulated robot with the built-in policy, through a serial port.")
}

type demoCmd struct {
	Manual bool `help:"Wait for your keys, and run until you quit."`
	driveFlags
}

func (c *demoCmd) Run(con *console) error {
	robot, err := config.LoadRobot(config.Demo)
	if err != nil {
		return err
	}
	p, err := config.DemoPolicy()
	if err != nil {
		return err
	}
	if c.Auto = c.Auto || !c.Manual; c.Auto {
		c.defaultDuration()
		if c.Command == nil {
			c.Command = &velocity{0.4, 0, 0}
		}
	}
	o, err := c.options(con, robot, []*policy.Policy{p}, false)
	if err != nil {
		return err
	}
	port, err := o.SimulateOnPort(robot)
	if err != nil {
		return err
	}
	con.notef("The built-in policy drives a simulated robot through the serial port %s.", port)
	result, err := c.drive(con, o, robot)
	if err != nil {
		return err
	}
	return result.print(con)
}
