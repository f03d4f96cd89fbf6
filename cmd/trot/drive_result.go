package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/session"
)

// runResult is what `run` and `demo` print at the end.
type runResult struct {
	session.Summary
	logResult
	Error string `json:"error,omitempty"`

	allowClearedStops bool
}

func (r *runResult) print(con *console) error {
	r.printTiming(con)
	r.printMotion(con)
	con.printf("result            %s\n", r.verdict())
	r.printWarnings(con)
	r.printLog(con)
	return con.conclude(r, !r.failed())
}

func (r *runResult) printTiming(con *console) {
	con.printf("\npolicy ticks      %d (%d missed, %d link errors)\n", r.PolicyTicks, r.MissedTicks, r.LinkErrors)
	if m := r.Replies; m != nil && *m != (port.Replies{}) {
		con.printf("missed replies    %d late, %d lost, %d damaged (`trot doctor` says what to do)\n",
			m.Late, m.Lost, m.Damaged)
	}
	latency := func(name string, p loop.Percentiles) {
		if p.Max > 0 { // virtual time has no latencies
			con.printf("%-17s median %.0f us, 99%% %.0f us, worst %.0f us\n", name, p.P50, p.P99, p.Max)
		}
	}
	latency("wake-up late", r.WakeLate)
	latency("step", r.Step)
	if r.Rehearsal != nil && r.Rehearsal.Ticks > 0 {
		con.printf("rehearsed         %d ticks (%d overran)\n", r.Rehearsal.Ticks, r.Rehearsal.Overruns)
	}
	latency("state to command", r.StateToCommand)
	latency("sense to command", r.SenseToCommand)
	if r.SenseToDevice != nil {
		latency("sense to device", *r.SenseToDevice)
	}
}

// printMotion says what limited the robot, and in a simulator how it really moved.
func (r *runResult) printMotion(con *console) {
	var acted []string
	for _, rule := range slices.Sorted(maps.Keys(r.Rules)) {
		if n := r.Rules[rule]; n > 0 {
			acted = append(acted, fmt.Sprintf("%s %d", rule, n))
		}
	}
	if acted != nil {
		con.printf("rules acted       %s (ticks)\n", strings.Join(acted, ", "))
	}
	if len(r.NotInForce) > 0 {
		con.printf("not in force      %s\n", preflight.Listed(r.NotInForce))
	}
	if r.SimulatedMotors != "" {
		con.printf("simulated with    %s\n", r.SimulatedMotors)
	}
	if r.Sim != nil && r.Sim.MeanVelocity != nil {
		v := r.Sim.MeanVelocity
		con.printf("true speed        %.2f m/s forward, %.2f m/s left, %.2f rad/s turning\n", v[0], v[1], v[2])
	}
}

func (r *runResult) printWarnings(con *console) {
	warning := func(message string) {
		con.printf("warning           %s\n", strings.ReplaceAll(message, "\n  ", "\n                  "))
	}
	for _, c := range r.Constraints {
		warning(c.Message)
	}
	if r.OffCommand != "" {
		warning(r.OffCommand)
	}
}

func (r *runResult) failed() bool {
	if r.allowClearedStops {
		return r.Error != "" || r.FailedBeyondClearedStops()
	}
	return r.Error != "" || r.Failed()
}

func (r *runResult) verdict() string {
	var parts []string
	if r.Sim != nil && r.Sim.Fell {
		parts = append(parts, "the robot fell")
	}
	if f := r.SatDown; f != nil {
		parts = append(parts, fmt.Sprintf("sat down for %s: %s", f.Code, f.Message))
	}
	if f := r.Fault; f != nil {
		parts = append(parts, fmt.Sprintf("fault %s: %s (docs/faults.md#%s)", f.Code, f.Message, f.Code))
	}
	if r.Cleared {
		parts = append(parts, "it was cleared")
	}
	if r.Error != "" {
		parts = append(parts, r.Error)
	}
	if parts == nil {
		return "no fault"
	}
	return strings.Join(parts, "; ")
}
