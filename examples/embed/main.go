// Embed runs Trot inside a Go program, which steers the simulated demo robot along a slalom.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/runtime/deploy"
)

func main() {
	if err := slalom(); err != nil {
		log.Fatal(err)
	}
}

func slalom() error {
	p, err := deploy.LoadPolicy("demo")
	if err != nil {
		return err
	}
	var run *deploy.Runtime
	run, err = deploy.Open(deploy.Options{
		Policies: []*policy.Policy{p},
		Robot:    "demo",
		Sim:      true, // on a robot: Port: "/dev/ttyACM0"
		Auto:     true,
		Duration: 10 * time.Second,
		// Virtual time outruns any other goroutine, so this steers from the tick.
		OnTick: func(in *control.Input, _ *control.Output) {
			run.SetVelocity(0.4, 0, float32(0.6*math.Sin(in.Time.Seconds())))
		},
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
