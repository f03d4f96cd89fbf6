package main

import (
	"errors"
	"fmt"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/offline/bench"
	"github.com/trotrt/trot/model"
)

func init() { register[benchCmd]("bench", "Time one inference of a model.") }

type benchCmd struct {
	Model string  `arg:"" placeholder:"MODEL.onnx" help:"The ONNX file."`
	Rate  float64 `placeholder:"HZ" help:"Sleep between runs, as a control loop at this rate does (1 to 10000). Without it, run back to back."`
	Runs  *int    `placeholder:"N" help:"Timed runs (1 to 1000000). By default, a few seconds' worth."`

	Rehearse bool `help:"Warm the caches before each run, as the control loop does. Needs --rate."`
}

func (c *benchCmd) Run(con *console) error {
	if inRange := c.Rate >= 1 && c.Rate <= 10_000; c.Rate != 0 && !inRange {
		return fmt.Errorf("--rate is %g; expected 1 to 10000 Hz, or leave it out to run back to back", c.Rate)
	}
	if c.Runs != nil && (*c.Runs < 1 || *c.Runs > 1_000_000) {
		return fmt.Errorf("--runs is %d; expected 1 to 1000000", *c.Runs)
	}
	if c.Rehearse && c.Rate == 0 {
		return errors.New("--rehearse needs --rate, such as --rate 50: back to back, the caches are warm already")
	}
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	schedule := bench.Schedule{Clock: clock.Real{}, RateHz: c.Rate}
	if c.Runs != nil {
		schedule.Runs = *c.Runs
	} else {
		schedule.Runs = bench.DefaultRuns(m, schedule.Clock, c.Rate)
	}
	r := bench.Measure(m, schedule, c.Rehearse)

	pace := "back to back"
	if c.Rate > 0 {
		pace = fmt.Sprintf("at %g Hz", c.Rate)
	}
	if c.Rehearse {
		pace += fmt.Sprintf(", %d of them rehearsed", r.RehearsedRuns)
	}
	con.printf("%s: %d runs %s, %s kernels\n", c.Model, r.Runs, pace, r.Kernel)
	con.printf("  inference    p50 %.1f us, p99 %.1f us, max %.1f us\n", r.P50, r.P99, r.Max)
	con.printf("  weight read  p50 %.1f us for %.0f KiB\n", r.WeightRead, float64(r.WeightBytes)/1024)
	con.printf("  allocations  %d per run\n", r.AllocsPerRun)
	return con.report(r)
}
