// Package trial walks a policy in the simulator for a moment, to find what no look at its files can.
// A policy may be poor by itself, and the simulator is not the robot, so a trial only ever warns.
//
// This file makes the walk. Each thing that can be wrong with one is a function in doubts.go.
package trial

import (
	"fmt"
	"strings"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/session"
)

const (
	// walkTime leaves 2 s in which to measure the speed, after the simulator's 2 s of run-up.
	walkTime = 4 * time.Second
	// usualSpeed is one that nearly every policy was trained at.
	usualSpeed = 0.5 // m/s
)

// Result is `trial_walk` in --json.
type Result struct {
	OK      bool   `json:"ok"`
	Message string `json:"message"`
}

// walk is one that has been made.
type walk struct {
	session.Summary
	command [3]float32
}

// Walk tries a policy on the motors that `trot run --sim` would give it, in virtual time. It returns nil if the
// robot cannot be simulated, or the policy needs values that only a program can supply.
func Walk(robot *config.Robot, p *policy.Policy) *Result {
	if _, err := physics.New(&robot.Description); err != nil || len(p.Externals()) > 0 {
		return nil
	}
	w, err := forward(robot, p)
	if err != nil {
		return &Result{Message: fmt.Sprint("the trial walk could not be made: ", err)}
	}
	var found []string
	for _, doubt := range doubts {
		found = append(found, doubt(w)...)
	}
	opening := fmt.Sprintf("in a trial walk at %.2g m/s, ", w.command[0])
	if found != nil {
		return &Result{Message: opening + strings.Join(found, "\n  also, ")}
	}
	return &Result{OK: true, Message: opening + fmt.Sprintf(
		"the simulated robot made %.2f m/s, and no limit acted on most ticks", w.Sim.MeanVelocity[0])}
}

// forward stands the robot up and walks it straight ahead.
func forward(robot *config.Robot, p *policy.Policy) (*walk, error) {
	s, err := session.Open(session.Plan{
		Robot: robot, Policies: []*policy.Policy{p}, Connect: session.AsDescribed(""), Auto: true, Duration: walkTime,
	})
	if err != nil {
		return nil, err
	}
	w := new(walk)
	w.command[0] = max(0, min(usualSpeed, s.VelocityRange()[0][1], robot.Limits.MaxSpeed))
	s.Desk.NewSource(0).SetVelocity(w.command)
	w.Summary, err = s.Run()
	return w, err
}
