package hil

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/perception"
)

const (
	// A jam is a brake as strong as the motor: a spring that reaches the torque limit within jamPlay radians.
	jamPlay = 0.05
	// Motor packets round a target: a 12-bit servo by 0.0015 rad.
	busRounding = 0.005
)

// plant is the simulated robot behind the emulated devices, with the faults that act on it.
// It belongs to the goroutine that runs those, but for the methods of session.Simulator.
type plant struct {
	*schedule
	world   *sim.World
	joints  []hal.Joint
	rig     *emulate.Rig
	sensors falsifier
	scanner *perception.Scanner
	// sender is the driver of a factory robot, which holds its watchdog, or nil.
	sender *factory.Robot
	// setStop, if not nil, works the stop circuit of a device that does not read it from the plant.
	setStop func(open bool) error

	command hal.Command // the newest that has got through any lag
	lagging []lateCommand
	jammed  map[int]float32 // the angle, by joint
	silent  [hal.MaxJoints]bool
	stopped bool
	pushed  map[int]bool // by fault

	truths        []truth
	breach        string // the first command that no motor should get
	walking, fell atomic.Bool
	err           atomic.Pointer[error]
}

type lateCommand struct {
	due time.Duration
	hal.Command
}

func newPlant(s *schedule, world *sim.World, joints []hal.Joint) *plant {
	return &plant{
		schedule: s, world: world, joints: joints, sensors: newFalsifier(s, true),
		jammed: map[int]float32{}, pushed: map[int]bool{},
	}
}

func (p *plant) Read(s *hal.State) error {
	if err := p.world.Read(s); err != nil {
		return err
	}
	// A lag must not show as a device that is slow to arm.
	if n := len(p.lagging); n > 0 {
		s.Armed = p.lagging[n-1].Drive == hal.Active
	}
	for j := range p.jammed {
		s.Torque[j] = min(max(pdTorque(&p.command, s, j), -p.joints[j].MaxTorque), p.joints[j].MaxTorque)
	}
	p.sensors.apply(s)
	return nil
}

func (p *plant) Write(c *hal.Command) error {
	p.breach = cmp.Or(p.breach, checkCommand(c, p.joints, busRounding))
	if late := p.delay(lag); late > 0 || len(p.lagging) > 0 {
		p.lagging = append(p.lagging, lateCommand{p.clock.Now() + late, *c})
		return nil
	}
	p.command = *c
	return p.follow()
}

func (p *plant) Close() error { return nil }

// follow gives the world the command, with brakes in place of jammed motors. They let go when the motors do.
func (p *plant) follow() error {
	c := p.command
	for j, angle := range p.jammed {
		c.Position[j], c.Velocity[j], c.Torque[j] = angle, 0, 0
		c.Kp[j], c.Kd[j] = p.joints[j].MaxTorque/jamPlay, p.joints[j].StandKd
	}
	return p.world.Write(&c)
}

// step follows each advance of the world.
func (p *plant) step() {
	now := p.now()
	p.releaseLateCommands()
	p.applyFaults(now)
	p.scanner.Follow(p.world, p.clock.Now())
	p.recordTruth(now)
}

func (p *plant) releaseLateCommands() {
	for len(p.lagging) > 0 && p.lagging[0].due <= p.clock.Now() {
		p.command = p.lagging[0].Command
		p.lagging = p.lagging[1:]
		_ = p.follow() // Write has judged the command, and Err has the rest
	}
}

// applyFaults brings the world and the devices into line with the faults that are on.
func (p *plant) applyFaults(now time.Duration) {
	var jammed, silent [hal.MaxJoints]bool
	stopped := false
	for i, f := range p.on(now, ofKind(jam, silentMotor, emergencyStop, push)) {
		for _, j := range f.joints {
			jammed[j] = jammed[j] || f.kind == jam
			silent[j] = silent[j] || f.kind == silentMotor
		}
		stopped = stopped || f.kind == emergencyStop
		if f.kind == push && !p.pushed[i] {
			p.pushed[i] = true
			p.world.Push(f.push)
		}
	}

	for j := range p.joints {
		p.brake(j, jammed[j])
		if silent[j] != p.silent[j] {
			p.rig.Silence(j, silent[j])
		}
	}
	p.applyCANFaults(now)

	err := p.world.Err()
	if stopped != p.stopped && p.setStop != nil {
		err = cmp.Or(err, p.setStop(stopped))
	}
	p.silent = silent
	p.stopped = stopped
	if err != nil {
		p.err.Store(new(err))
	}
}

// recordTruth adds a sample to the trace.
func (p *plant) recordTruth(now time.Duration) {
	p.world.Measure(p.walking.Load())
	t := p.world.Truth()
	p.fell.Store(t.Fell)
	sample := truth{
		at: now, safe: p.rig.Safe(), fell: t.Fell, down: t.Down, trips: p.rig.Stats().WatchdogTrips,
		limp: p.rig.Drive() == hal.Limp, wheelsDriven: drivesAWheel(&p.command, p.joints),
		velocity: [3]float64{t.LinearVelocity[0], t.LinearVelocity[1], t.AngularVelocity[2]},
	}
	if p.sender != nil {
		sample.trips += p.sender.Trips()
	}
	// Of the time before 0, only the last sample matters.
	if now < 0 && len(p.truths) == 1 && p.truths[0].at < 0 {
		p.truths = p.truths[:0]
	}
	if now >= 0 || len(p.truths) == 0 {
		p.truths = append(p.truths, sample)
	}
}

// brake jams a joint at the angle that it has, or frees it.
func (p *plant) brake(joint int, on bool) {
	if !on {
		delete(p.jammed, joint)
		return
	}
	if _, jammed := p.jammed[joint]; !jammed {
		var s hal.State
		_ = p.world.Read(&s) // fails only once the world has stopped
		p.jammed[joint] = s.Position[joint]
	}
}

func (p *plant) Measure(walking bool) { p.walking.Store(walking) }
func (p *plant) Summary() sim.Summary { return sim.Summary{Fell: p.fell.Load()} }

func (p *plant) Err() error {
	if err := p.err.Load(); err != nil {
		return *err
	}
	return nil
}
