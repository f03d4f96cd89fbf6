package bus

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
)

// Bench is the plant that emulated motors and IMUs share. Like them, it belongs to one goroutine.
type Bench struct {
	plant   hal.Robot
	joints  []hal.Joint
	shafts  [hal.MaxJoints]Shaft
	command hal.Command

	state  hal.State
	readAt time.Duration
	err    error

	trips        int
	trippedAfter time.Duration
}

// NewBench stands on plant, whose joints are those of d, and whose Read and Write must not sleep.
func NewBench(plant hal.Robot, d *hal.Description) *Bench {
	b := &Bench{plant: plant, joints: d.Joints, readAt: -1}
	for i, j := range d.Joints {
		b.command.Position[i] = j.Rest
	}
	return b
}

// Shafts attaches motors to their joints.
func (b *Bench) Shafts(motors []Motor) []*Shaft {
	shafts := make([]*Shaft, len(motors))
	for i, m := range motors {
		shafts[i] = &b.shafts[m.Joint]
		*shafts[i] = Shaft{Motor: m, bench: b}
		if m.Reduction != 0 {
			shafts[i].LoseTurns(0)
		}
	}
	return shafts
}

// State is the plant's at this time, or nil if it gives none.
func (b *Bench) State(now time.Duration) *hal.State {
	if now != b.readAt {
		b.readAt = now
		b.err = b.plant.Read(&b.state)
	}
	if b.err != nil {
		return nil
	}
	return &b.state
}

// Silence makes a joint's motor stop answering, or answer again. It still hears.
func (b *Bench) Silence(joint int, silent bool) { b.shafts[joint].silent = silent }

// PowerCycle makes a joint's motor count its turns afresh, if it is one that loses them. Silence it first.
func (b *Bench) PowerCycle(joint int, now time.Duration) {
	if s := &b.shafts[joint]; s.losesTurns {
		s.LoseTurns(now)
	}
}

// Safe reports whether every motor is in its bus's safe state.
func (b *Bench) Safe() bool {
	for i := range b.joints {
		if !b.shafts[i].safe {
			return false
		}
	}
	return true
}

// Drive is the most that any motor is doing.
func (b *Bench) Drive() hal.Drive { return b.command.Drive }

// Trips counts how often the motors' own watchdogs acted, and says how long after the last command they last did.
func (b *Bench) Trips() (int, time.Duration) { return b.trips, b.trippedAfter }

// Shaft is where an emulated motor meets the plant.
type Shaft struct {
	Motor
	bench         *Bench
	silent        bool
	safe, tripped bool
	drive         hal.Drive
	losesTurns    bool
	lost          float32 // rad: the whole turns that its readings lack
}

// LoseTurns switches on a motor that knows its angle only within one turn of its encoder.
func (s *Shaft) LoseTurns(now time.Duration) {
	s.losesTurns, s.lost = true, 0
	r, _ := s.Sense(now)
	s.lost = float32(s.Turn() * math.Floor(float64(r.Position)/s.Turn()))
}

// Sense reads the shaft. It reports false if the motor is not to answer.
func (s *Shaft) Sense(now time.Duration) (Reading, bool) {
	state, j := s.bench.State(now), s.Joint
	if state == nil {
		return Reading{}, false
	}
	r := Reading{
		Position:    s.toShaft(state.Position[j]) - s.lost,
		Velocity:    state.Velocity[j] * s.ratio(),
		Torque:      state.Torque[j] / s.ratio(),
		Temperature: state.Temperature[j],
		Voltage:     state.Voltage,
		Status:      state.Motor[j],
	}
	// No bus can carry a NaN.
	if !(math.Abs(float64(r.Position+r.Velocity+r.Torque)) <= math.MaxFloat32) {
		r.Position, r.Velocity, r.Torque, r.Status = 0, 0, 0, hal.MotorEncoder
	}
	return r, !s.silent && r.Status != hal.MotorSilent
}

// Follow obeys a target, as a motor that controls its torque does. Damping is its safe state.
func (s *Shaft) Follow(t Target) {
	ratio, j := s.ratio(), &s.bench.joints[s.Joint]
	t = Target{
		Position: s.toJoint(t.Position + s.lost),
		Velocity: t.Velocity / ratio,
		Kp:       t.Kp * ratio * ratio,
		Kd:       t.Kd * ratio * ratio,
		Torque:   t.Torque * ratio,
	}
	// On some buses zero falls between two counts, so up to a hundredth of the limit is taken for zero.
	pushes := max(t.Torque, -t.Torque) > j.MaxTorque/100
	spins := max(t.Velocity, -t.Velocity) > j.MaxVelocity/100
	switch {
	case t.Kp > 0 || pushes || spins:
		s.set(hal.Active, t)
	case t.Kd > 0:
		s.set(hal.Damp, Target{Kd: t.Kd})
	default:
		s.set(hal.Limp, Target{})
	}
}

// Hold is a position servo. At stiffness 1 it has the robot's stand gains.
func (s *Shaft) Hold(position, stiffness float32) {
	j := &s.bench.joints[s.Joint]
	s.set(hal.Active, Target{Position: s.toJoint(position), Kp: j.StandKp * stiffness, Kd: j.StandKd})
}

// Coast is a position servo with its torque off. The drag of its gears is taken to be the robot's damping.
func (s *Shaft) Coast() { s.set(hal.Damp, Target{Kd: s.bench.joints[s.Joint].DampKd}) }

// LetGo is a motor that has cut its own torque for a fault. It can be made no safer.
func (s *Shaft) LetGo() {
	s.set(hal.Limp, Target{})
	s.safe = true
}

// Trip says that the motor's watchdog has put it in its present state, after this much silence.
// Motors that trip for one silence count once.
func (s *Shaft) Trip(silence time.Duration) {
	b := s.bench
	first := true
	for i := range b.joints {
		first = first && !b.shafts[i].tripped
	}
	if first {
		b.trips++
	}
	s.safe, s.tripped = true, true
	b.trippedAfter = silence
}

// set passes a target at the joint on to the plant.
func (s *Shaft) set(drive hal.Drive, t Target) {
	b, j := s.bench, s.Joint
	s.drive = drive
	s.safe, s.tripped = drive == hal.Damp, false
	c := &b.command
	c.Velocity[j], c.Kp[j], c.Kd[j], c.Torque[j] = t.Velocity, t.Kp, t.Kd, t.Torque
	if t.Kp > 0 {
		c.Position[j] = t.Position
	}
	c.Drive = hal.Limp
	for i := range b.joints {
		c.Drive = max(c.Drive, b.shafts[i].drive)
	}
	_ = b.plant.Write(c) // a plant that fails says so when it is read
}
