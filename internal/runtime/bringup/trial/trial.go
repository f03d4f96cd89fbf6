// Package trial walks a policy in the simulator for a moment, to find what no look at its files can.
// A policy may be poor by itself, and the simulator is not the robot, so a trial only ever warns.
//
// This file makes the walks. Each thing that can be wrong with one is a function in doubts.go.
package trial

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/runtime/session"
)

// stage is one walk, from standing. The simulator measures the speed of all but its first 2 s.
type stage struct {
	command [3]float32
	time    time.Duration
}

// stages have speeds that nearly every policy was trained at. A wrong layout can take over 4 s to fall,
// so the first is longer. None goes sideways, which sound policies often do badly.
var stages = []stage{
	{[3]float32{0.5, 0, 0}, 8 * time.Second},
	{[3]float32{0.5, 0, 0.5}, 4 * time.Second},
	{[3]float32{0, 0, 0}, 4 * time.Second},
}

// Result is `trial_walk` in --json.
type Result struct {
	OK      bool   `json:"ok"`
	Message string `json:"message"`
}

// walk is a stage that has been walked.
type walk struct {
	session.Summary
	command [3]float32
}

// Walk tries a policy on the motors that `trot run --sim` would give it, in virtual time, and ends at the first
// command that goes wrong. It returns nil if the robot cannot be simulated, or the policy needs values that only
// a program can supply.
func Walk(robot *config.Robot, p *policy.Policy) *Result {
	if !possible(robot, p) {
		return nil
	}
	// A trial judges the policy's files, and would blame them for the flaws.
	robot = new(*robot)
	robot.Flaws = flaw.Set{}

	var tried [][3]float32
	var made []string
	for _, st := range stages {
		st.command = allowed(st.command, robot, p)
		if slices.Contains(tried, st.command) {
			continue
		}
		tried = append(tried, st.command)
		w, err := st.walk(robot, p)
		if err != nil {
			return &Result{Message: fmt.Sprint("the trial walk could not be made: ", err)}
		}
		var found []string
		for _, doubt := range doubts {
			found = append(found, doubt(w)...)
		}
		if found != nil {
			return &Result{Message: "in a trial walk at " + w.goal() + ", " + strings.Join(found, "\n  also, ")}
		}
		made = append(made, w.achieved())
	}
	return &Result{OK: true, Message: "in a trial walk, the simulated robot made " + strings.Join(made, ", ") +
		", and no limit acted on most ticks"}
}

// possible reports whether the robot can be simulated, and the simulator gives all that the policy observes.
func possible(robot *config.Robot, p *policy.Policy) bool {
	_, err := physics.New(&robot.Description)
	spec := p.Spec()
	return err == nil && len(perception.Unsupplied(perception.InputsOf(&spec), true)) == 0
}

// allowed narrows a command to what the policy was trained at, and the robot may do.
func allowed(command [3]float32, robot *config.Robot, p *policy.Policy) (narrowed [3]float32) {
	for i, axis := range policy.VelocityCommands() {
		for _, c := range p.Spec().Commands {
			if c.Name == axis.Name {
				narrowed[i] = max(0, min(command[i], c.Range[1]))
			}
		}
	}
	narrowed[0] = min(narrowed[0], robot.Limits.MaxSpeed)
	narrowed[1] = min(narrowed[1], robot.Limits.MaxSpeed)
	return narrowed
}

// walk stands the robot up and walks it. It does not wait for the robot to sit down again.
func (st stage) walk(robot *config.Robot, p *policy.Policy) (*walk, error) {
	s, err := session.Open(session.Plan{
		Robot: robot, Policies: []*policy.Policy{p}, Connect: session.AsDescribed(sim.Options{}), Auto: true,
	})
	if err != nil {
		return nil, err
	}
	s.Desk.NewSource(0).SetVelocity(st.command)
	var walked time.Duration
	err = s.RunUntil(func(t *loop.Tick) bool {
		if t.Out.Mode == control.ModePolicy {
			walked += p.Period()
		}
		return walked >= st.time || s.Over()
	})
	return &walk{Summary: s.Summary(), command: st.command}, errors.Join(err, s.Close())
}

// axes name the parts of a velocity.
var axes = [3]string{"m/s forward", "m/s left", "rad/s turning"}

// goal is the command in words.
func (w *walk) goal() string {
	var parts []string
	for i, v := range w.command {
		if v != 0 {
			parts = append(parts, fmt.Sprintf("%.2g %s", v, axes[i]))
		}
	}
	if parts == nil {
		return "a standstill"
	}
	return strings.Join(parts, " and ")
}

// achieved compares the velocity with the command on its last axis, which is what a stage adds to the one before.
func (w *walk) achieved() string {
	if w.command == [3]float32{} {
		v := w.Sim.MeanVelocity
		return fmt.Sprintf("%.2f m/s when told to stand", math.Hypot(v[0], v[1]))
	}
	axis := 0
	for i, v := range w.command {
		if v != 0 {
			axis = i
		}
	}
	return fmt.Sprintf("%.2f of %.2g %s", w.Sim.MeanVelocity[axis], w.command[axis], axes[axis])
}
