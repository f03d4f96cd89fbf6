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
	Rate  float64 `placeholder:"HZ" help:"${bench_rate}"`
	Runs  *int    `placeholder:"N" help:"Timed runs (1 to 1000000). By default, a few seconds' worth."`

	Rehearse bool `help:"Warm the caches before each run, as the control loop does. Needs --rate."`
}

const (
	// These span the rate of any control loop of a robot, with room to spare.
	minBenchRateHz = 1
	maxBenchRateHz = 10_000
	// maxBenchRuns bounds the memory for the runs' times.
	maxBenchRuns = 1_000_000
)

func (c *benchCmd) checkFlags() error {
	if inRange := c.Rate >= minBenchRateHz && c.Rate <= maxBenchRateHz; c.Rate != 0 && !inRange {
		return fmt.Errorf("--rate is %g; expected %d to %d Hz, or leave it out to run back to back",
			c.Rate, minBenchRateHz, maxBenchRateHz)
	}
	if c.Runs != nil && (*c.Runs < 1 || *c.Runs > maxBenchRuns) {
		return fmt.Errorf("--runs is %d; expected 1 to %d", *c.Runs, maxBenchRuns)
	}
	if c.Rehearse && c.Rate == 0 {
		return errors.New("--rehearse needs --rate, such as --rate 50: back to back, the caches are warm already")
	}
	return nil
}

func (c *benchCmd) Run(con *console) error {
	if err := c.checkFlags(); err != nil {
		return err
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
	result := bench.Measure(m, schedule, c.Rehearse)

	pace := "back to back"
	if c.Rate > 0 {
		pace = fmt.Sprintf("at %g Hz", c.Rate)
	}
	if c.Rehearse {
		pace += fmt.Sprintf(", %d of them rehearsed", result.RehearsedRuns)
	}
	con.printf("%s: %d runs %s, %s kernels\n", c.Model, result.Runs, pace, result.Kernel)
	con.printf("  inference    p50 %.1f us, p99 %.1f us, max %.1f us\n", result.P50, result.P99, result.Max)
	con.printf("  weight read  p50 %.1f us for %.0f KiB\n", result.WeightRead, float64(result.WeightBytes)/1024)
	con.printf("  allocations  %d per run\n", result.AllocsPerRun)
	return con.report(result)
}
