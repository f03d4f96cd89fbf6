//go:build linux

package main

import (
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/session"
)

func init() {
	register[demoCmd]("demo", "Walk the built-in simulated robot with the built-in policy, through a serial port.")
}

type demoCmd struct {
	Manual bool `help:"Wait for your keys, and run until you quit."`
	driveFlags
}

// demoSpeed, in m/s, is an easy walk for the built-in policy.
const demoSpeed = 0.4

func (c *demoCmd) Run(con *console) error {
	robot, err := config.LoadRobot(config.Demo)
	if err != nil {
		return err
	}
	p, err := config.DemoPolicy()
	if err != nil {
		return err
	}

	c.Auto = c.Auto || !c.Manual
	if c.Auto {
		c.defaultDuration()
		if c.Command == nil {
			c.Command = &velocity{demoSpeed, 0, 0}
		}
	}
	connect := session.SimulatedOnPort(func(port string) {
		con.notef("The built-in policy drives a simulated robot through the serial port %s.", port)
	})
	return c.drive(con, session.Plan{Robot: robot, Policies: []*policy.Policy{p}, Connect: connect})
}
