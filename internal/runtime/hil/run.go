package hil

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/session"
)

// Runner runs scenarios on one target.
type Runner struct {
	Target Target
	// World is the simulated one. Its terrain, if any, takes the place of a scenario's, and each run sets its seed.
	World sim.Options
	// FirmwarePath is the program for the Firmware target.
	FirmwarePath string
	// Port and Baud are for the Port target, and may be left to robot.yaml.
	Port string
	Baud int
	// Network takes their place for a factory robot.
	Network string
	// FlatFloor takes height scans from the legs.
	FlatFloor bool
	// Logs is the folder for the logs of failures. With "", nothing is recorded.
	Logs string
	// Warn, which may be nil, hears of what does not stop a run.
	Warn func(string)

	interrupts atomic.Int32
	halted     atomic.Bool
}

const interrupted = "interrupted"

// Interrupt sits a real robot down and skips all that is left. A second call damps at once. Any goroutine may call it.
func (r *Runner) Interrupt() { r.interrupts.Add(1) }

// Interrupted reports whether Interrupt has been called.
func (r *Runner) Interrupted() bool { return r.interrupts.Load() > 0 }

// Run runs a scenario with the given seed.
func (r *Runner) Run(s *Scenario, seed int) Result {
	began := time.Now()
	result := Result{Scenario: s.Path, Seed: seed, Status: Skipped}
	switch reason := r.cannot(s); {
	case r.Interrupted():
		result.Reasons = []string{interrupted}
	case r.halted.Load():
		result.Reasons = []string{"a real robot is not moved again after a failure"}
	case reason != "":
		result.Reasons = []string{reason}
	default:
		o := r.play(s, seed)
		result.Status, result.Reasons = s.judge(&o, r.Target)
		result.Log = r.keepLog(o.log, &result)
		if result.Bad() && r.real() {
			r.halted.Store(true)
		}
	}
	result.Seconds = time.Since(began).Seconds()
	return result
}

// outcome is a run before it is judged.
type outcome struct {
	trace
	refusal, err error    // why it did not start; why it broke off
	skip, stop   string   // why it was not played; or not to its end
	breaches     []string // commands that should not have been
	idle         []*fault // those that never acted
	unplanned    int      // ticks that a busy machine missed
	log          string   // a temporary file
}

func (r *Runner) worldFor(s *Scenario, seed int) sim.Options {
	o := r.World
	o.Seed = uint64(seed)
	if o.Terrain.Kind == "" && o.Scene == "" {
		o.Terrain = s.terrain
	}
	return o
}

func (r *Runner) play(s *Scenario, seed int) (o outcome) {
	o.refusal = s.badPolicy
	if o.refusal != nil {
		return o
	}
	plan := session.Plan{Robot: s.robot, Policies: []*policy.Policy{s.policy}, Realtime: realtime.Default, Warn: r.Warn}
	plan.Realtime.Process, plan.FlatFloor = true, r.FlatFloor
	if r.Target == Firmware {
		// Real devices do not wait their turn behind other programs. The firmware inherits this.
		defer realtime.RaiseProcess()()
	}
	var stage *stage
	plan.Connect = func(p *session.Plan) (session.Link, error) {
		stage, o.err = r.setUp(r.newLink(s, seed), p, r.worldFor(s, seed))
		if o.err != nil {
			return session.Link{}, o.err
		}
		if s.noisy && stage.plant != nil {
			stage.plant.world.AddNoise(uint64(seed))
		}
		return stage.open(p.Robot)
	}
	run, err := session.Open(plan)
	if stage != nil {
		defer stage.finish(&o)
	}
	if err != nil {
		o.refusal = err
		return o
	}
	o.skip = s.lacks(stage.device)
	if o.skip != "" || s.refusal != "" {
		o.err = run.Close()
		return o
	}
	// A timeline counts on a robot that arms at once.
	if run.Factory != nil {
		if err := run.Factory.TakeOver(r.Interrupted); err != nil {
			o.err = errors.Join(err, run.Close())
			return o
		}
	}
	o.err = r.direct(s, stage, run, &o)
	return o
}

func (r *Runner) newLink(s *Scenario, seed int) *link {
	var clk clock.Clock = clock.Real{}
	if r.Target == Sim {
		clk = new(clock.Virtual)
	}
	return &link{
		schedule: newSchedule(clk, s.faults, seed), random: rand.New(rand.NewPCG(uint64(seed), 0)),
		datagrams: s.robot.Hardware.IsFactory(), inputs: s.inputs(),
	}
}

// open starts the robot's own driver on the stage, with the faults that act on the host around it.
func (s *stage) open(robot *config.Robot) (link session.Link, err error) {
	if link, err = session.OpenHardware(robot, s.hardware); err != nil {
		return link, err
	}
	s.device = link.Device
	link.Device = &driver{s.device, s.link, newFalsifier(s.schedule, false)}
	if s.plant != nil {
		link.World, link.Scanner, s.plant.sender = s.plant, s.plant.scanner, link.Factory
	}
	return link, nil
}

// finish ends the stage, and adds what it saw to the outcome.
func (s *stage) finish(o *outcome) {
	o.err = errors.Join(o.err, s.strike())
	if p := s.plant; p != nil {
		o.truths = p.truths
		if p.breach != "" {
			o.breaches = append(o.breaches, "unsafe command: the motors got "+p.breach)
		}
	}
	for i := range s.faults {
		if !s.acted[i].Load() {
			o.idle = append(o.idle, &s.faults[i])
		}
	}
}

func (r *Runner) direct(s *Scenario, stage *stage, run *session.Session, o *outcome) (err error) {
	d := newDirector(r, s, stage.link, run)
	if o.log, err = r.record(run); err == nil {
		err = run.RunUntil(d.after)
	}
	err = errors.Join(err, run.Close())
	// The robot outlives a runtime that has exited.
	for err == nil && d.act == playing && stage.plant != nil && d.now() < s.duration && !r.Interrupted() {
		d.clock.SleepUntil(d.clock.Now() + d.period)
	}
	o.ticks, o.stop = d.ticks, d.stop
	if r.Interrupted() && d.act == playing {
		o.stop = interrupted
	}
	if d.breach != "" {
		o.breaches = append(o.breaches, "unsafe command: the host sent "+d.breach)
	}
	if r.Target != Sim && !slices.ContainsFunc(s.faults, func(f fault) bool { return ofKind(stall, slowHost)(&f) }) {
		o.unplanned = int(run.Status().Counts.MissedTicks)
	}
	return err
}

func (s *Scenario) judge(o *outcome, target Target) (Status, []string) {
	switch {
	case o.breaches != nil:
		return Failed, o.breaches
	case o.err != nil:
		return Broken, []string{o.err.Error()}
	case o.skip != "" || o.stop == interrupted:
		return Skipped, []string{cmp.Or(o.skip, o.stop)}
	case s.refusal == "" && o.refusal != nil:
		return Broken, []string{o.refusal.Error()}
	case s.refusal != "" && o.refusal == nil:
		return Failed, []string{fmt.Sprintf("expected a refusal with %q, but the run would have started", s.refusal)}
	case s.refusal != "" && !strings.Contains(o.refusal.Error(), s.refusal):
		return Failed, []string{fmt.Sprintf("expected a refusal with %q, found: %v", s.refusal, o.refusal)}
	}
	var failures, unseen []string
	held := 0
	if o.stop != "" {
		failures = []string{o.stop}
	} else {
		for _, c := range s.checks {
			if c.needsTruth && target == Port || c.key == watchdogTrips && target == Firmware {
				unseen = append(unseen, c.key)
			} else if miss := c.judge(&o.trace); miss != "" {
				failures = append(failures, c.where+": "+miss)
			} else {
				held++
			}
		}
		for _, f := range o.idle {
			failures = append(failures, fmt.Sprintf("%s: %v never acted: it falls between ticks, after the runtime's exit, or on no line of this robot", f.where, f.kind))
		}
	}
	switch {
	case failures != nil && o.unplanned > 0:
		return Failed, append(failures, fmt.Sprintf("this machine missed %d ticks, which may be the cause", o.unplanned))
	case failures != nil:
		return Failed, failures
	case unseen != nil:
		slices.Sort(unseen)
		return Skipped, []string{fmt.Sprintf("target %s cannot see %s; the other %d of %d expectations held",
			target, strings.Join(slices.Compact(unseen), ", "), held, len(s.checks))}
	}
	return Passed, nil
}
