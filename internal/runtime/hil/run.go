package hil

import (
	"errors"
	"math/rand/v2"
	"slices"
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
	reason := r.cannot(s)
	switch {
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
	refusal   error    // why it did not start
	err       error    // why it broke off
	skip      string   // why it was not played
	stop      string   // why it was not played to its end
	breaches  []string // commands that should not have been
	idle      []*fault // those that never acted
	unplanned int      // ticks that a busy machine missed
	log       string   // a temporary file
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
	plan.Realtime.Process = true
	plan.FlatFloor = r.FlatFloor
	if r.Target == Firmware {
		restorePriority := realtime.ActAsDevice() // which the firmware inherits
		defer restorePriority()
	}

	var bed *testbed
	plan.Connect = func(p *session.Plan) (session.Link, error) {
		bed, o.err = r.setUp(r.newLink(s, seed), p, r.worldFor(s, seed))
		if o.err != nil {
			return session.Link{}, o.err
		}
		if s.noisy && bed.plant != nil {
			bed.plant.world.AddNoise(uint64(seed))
		}
		return bed.open(p.Robot)
	}
	run, err := session.Open(plan)
	if bed != nil {
		defer bed.finish(&o)
	}
	if err != nil {
		o.refusal = err
		return o
	}

	o.skip = s.lacks(bed.device)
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
	o.err = r.direct(s, bed, run, &o)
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

// open starts the robot's own driver on the testbed, with the faults that act on the host around it.
func (s *testbed) open(robot *config.Robot) (link session.Link, err error) {
	if link, err = session.OpenHardware(robot, s.hardware); err != nil {
		return link, err
	}
	s.device = link.Device
	link.Device = &driver{Robot: s.device, link: s.link, sensors: newFalsifier(s.schedule, false)}
	if s.plant != nil {
		link.World = s.plant
		link.Scanner = s.plant.scanner
		s.plant.sender = link.Factory
	}
	return link, nil
}

// finish ends the testbed, and adds what it saw to the outcome.
func (s *testbed) finish(o *outcome) {
	o.err = errors.Join(o.err, s.tearDown())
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

// direct plays the timeline on an open session, and closes that.
func (r *Runner) direct(s *Scenario, bed *testbed, run *session.Session, o *outcome) (err error) {
	d := newDirector(r, s, bed.link, run)
	o.log, err = r.record(run)
	if err == nil {
		err = run.RunUntil(d.afterTick)
	}
	err = errors.Join(err, run.Close())
	// The robot outlives a runtime that has exited.
	for err == nil && d.phase == playing && bed.plant != nil && d.now() < s.duration && !r.Interrupted() {
		d.clock.SleepUntil(d.clock.Now() + d.period)
	}

	o.ticks = d.ticks
	o.stop = d.stop
	if r.Interrupted() && d.phase == playing {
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
