package evaluate

import (
	"errors"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/offline/bench"
	"github.com/trotrt/trot/internal/runtime/session"
)

// timedSteps are enough for a median, and take half a second at 50 Hz.
const timedSteps = 25

// Delay is the time, in s, that the real robot is expected to take from a state to the effect of its command.
type Delay struct {
	Total float64 `json:"total_s"`
	// Link is what the emulated lines and devices take. If it is nil, LinkUnknown says why.
	Link        *float64 `json:"link_s"`
	LinkUnknown string   `json:"link_unknown,omitempty"`
	// Computer is a step of the policy on this one, and Stated the delay among robot.yaml's flaws.
	Computer float64 `json:"computer_s"`
	Stated   float64 `json:"stated_s"`
}

func (s *subject) expectedDelay() Delay {
	computer := stepTime(s.Policy, s.Clock)
	stated := s.Robot.Flaws.CommandDelay
	link, err := s.linkDelay()
	total := link + computer + stated
	if !s.Robot.Hardware.Stated {
		// Against ideal motors a stated delay is all of it, the link's included. `trot diagnose` writes it so.
		total = max(link+computer, stated)
	}
	d := Delay{Total: round(total.Seconds()), Computer: round(computer.Seconds()), Stated: stated.Seconds()}
	if err != nil {
		d.LinkUnknown = err.Error()
	} else {
		d.Link = new(round(link.Seconds()))
	}
	return d
}

// stepTime sleeps between steps as the loop does, which leaves the caches as cold as they will be.
func stepTime(p *policy.Policy, clk clock.Clock) time.Duration {
	pipe, readings := p.NewPipeline(), p.NewReadings()
	schedule := bench.Schedule{Clock: clk, RateHz: 1 / p.Period().Seconds(), Runs: timedSteps}
	times := schedule.Time(&bench.Variant{Run: func() {
		pipe.Observe(readings)
		pipe.Infer()
	}})[0]
	return times[len(times)/2]
}

// linkDelay stands a sound robot up behind its own drivers and emulated devices.
// A file with no `hardware` has a bridge.
func (s *subject) linkDelay() (time.Duration, error) {
	if !s.Robot.OrderKnown && !s.Robot.Hardware.Stated {
		return 0, errors.New("a bare URDF names no hardware")
	}
	world, err := sim.Options{Scene: s.World.Scene}.Open(&s.Robot.Description)
	if err != nil {
		return 0, err
	}
	defer world.Close()
	watch := &stopwatch{World: world, clock: new(clock.Virtual), joints: len(s.Robot.Joints)}
	run, err := session.Open(session.Plan{
		Robot: s.Robot, Policies: []*policy.Policy{s.Policy}, Connect: watch.connect, Auto: true,
	})
	if err != nil {
		return 0, err
	}
	run.Loop.Operators = append(run.Loop.Operators, watch)
	err = run.RunUntil(func(t *loop.Tick) bool { return t.Out.Mode == control.ModeStand || run.Over() })
	if err := errors.Join(err, run.Close()); err != nil {
		return 0, err
	}
	if len(watch.delays) == 0 {
		return 0, errors.New("the emulated robot did not stand up")
	}
	slices.Sort(watch.delays)
	return watch.delays[len(watch.delays)/2], nil
}

// stopwatch is a simulated robot that times each tick, from its state until the last motor has its new target.
type stopwatch struct {
	*sim.World
	clock  *clock.Virtual
	joints int

	targets [hal.MaxJoints]float32
	// Of this tick: when its state was sensed, which targets have arrived, and when the last did.
	sensed  time.Duration
	arrived [hal.MaxJoints]bool
	last    time.Duration

	delays []time.Duration
}

func (w *stopwatch) connect(p *session.Plan) (session.Link, error) {
	rig, err := emulate.New(p.Robot, w)
	if err != nil {
		return session.Link{}, err
	}
	w.clock.Every(session.EmulatedStep, w.AdvanceTo)
	cables := rig.Connect(w.clock)
	// Nothing says that such a bridge can go faster, so it keeps its starting rate, if that will do.
	if line, ok := cables[backend.BridgeLine].(*port.Cable); ok && !p.Robot.Hardware.Stated {
		read, write := wire.CycleSize(w.joints, ^hal.Signals(0))
		if baud := rig.Lines[0].Baud; port.WireTime(read+write, baud) <= p.Period() {
			line.Adapter = baud
		}
	}
	options := hardware.Options{Period: p.Period(), Clock: w.clock, Dial: cables.Dial}
	link, err := session.OpenHardware(p.Robot, options)
	link.World = w.World
	return link, err
}

// Poll comes between a tick's reading and its command.
func (w *stopwatch) Poll(in *control.Input) {
	if w.arrived != [hal.MaxJoints]bool{} {
		w.delays = append(w.delays, w.last-w.sensed)
	}
	w.sensed = in.Time - in.State.Age
	w.arrived = [hal.MaxJoints]bool{}
}

func (w *stopwatch) Write(c *hal.Command) error {
	for i, target := range c.Position[:w.joints] {
		if target != w.targets[i] && !w.arrived[i] {
			w.arrived[i] = true
			w.last = w.clock.Now()
		}
	}
	w.targets = c.Position
	return w.World.Write(c)
}
