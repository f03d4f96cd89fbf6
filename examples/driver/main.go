// Driver runs Trot on a hal.Robot of the program's own, in real time. The simulator stands in for its board.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/runtime/deploy"
)

func main() {
	if err := walk(); err != nil {
		log.Fatal(err)
	}
}

func walk() error {
	p, err := deploy.LoadPolicy("demo")
	if err != nil {
		return err
	}
	description, _, err := deploy.LoadRobot("demo")
	if err != nil {
		return err
	}
	simulator, err := deploy.OpenRobot(deploy.RobotOptions{Robot: "demo", Period: p.Period(), Sim: true})
	if err != nil {
		return err
	}
	run, err := deploy.Open(deploy.Options{
		Policies: []*policy.Policy{p},
		Robot:    "demo",
		Device:   NewDriver(&simulatedBoard{Robot: simulator}, &description),
		Auto:     true,
		Duration: 2 * time.Second,
		Warn:     func(text string) { log.Print(text) },
	})
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	result, err := run.Run(ctx)
	fmt.Printf("walked for %d ticks: %s\n", result.PolicyTicks, result.Fault.Message())
	return err
}

// simulatedBoard is a Board with no hardware.
type simulatedBoard struct {
	hal.Robot
	state hal.State
}

func (b *simulatedBoard) Sense(s *hal.State) error {
	err := b.Read(&b.state)
	s.Position, s.Velocity, s.Quaternion, s.Gyro = b.state.Position, b.state.Velocity, b.state.Quaternion, b.state.Gyro
	s.Has, s.Acceleration = hal.HasAcceleration, b.state.Acceleration
	return err
}

func (b *simulatedBoard) Drive(c *hal.Command) error { return b.Write(c) }
