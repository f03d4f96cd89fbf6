package factory

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory/watcher"
)

// Joints is how many the legs have: hip, thigh and calf of each, in the order of the protocol.
// A robot with wheels has Legs more after them, in the same order.
const Joints, Legs = 12, 4

// LegOf gives the leg that a foot is on, in the order of the protocol.
func LegOf(d *hal.Description, foot int) int {
	joint := d.Bodies[d.Feet[foot].Body].Joint
	if joint >= Joints {
		return joint - Joints
	}
	return joint / 3
}

// Protocol is a connection to one kind of robot. Its methods are called one at a time.
// Step and Send must not wait, nor allocate while all is well.
type Protocol interface {
	Traits() Traits
	// Step is called once per Traits.Period, before any Send. It takes in what has arrived, and works on taking
	// the robot over while that is wanted. wanted stays set while the robot is ours.
	// An error gives up the attempt, or the robot. It says why, and is followed by a Step that does not want it.
	Step(now time.Duration, wanted bool) (ours bool, err error)
	// Send sends a finite command, and is not called before the robot has been ours. Limp and Damp come with
	// every gain, speed and torque zero that they do not use.
	Send(*hal.Command) error
	// Will is a burst of this command, for another process to send if this one dies or freezes. What is sent
	// after a call must be obeyed even if the will before it has been carried out.
	Will(damping *hal.Command) watcher.Will
	// Silence says why no state may have come, the likeliest cause first.
	Silence() error
	// Examine adds to what `trot doctor` finds, once the robot has been listened to.
	Examine() []Finding
	// Close follows the last damping, and may sleep on the clock. With handBack, the robot lies limp, and the
	// operator wants its own controller started again.
	Close(handBack bool) error
}

// Traits are a Protocol's figures.
type Traits struct {
	// Period is the time between commands.
	Period time.Duration
	// Patience is how long the first state may take.
	Patience time.Duration
	// StateTimeout is the gap in the states after which the sender damps, whatever the tick does.
	StateTimeout time.Duration
	// Rate is how many states a second a healthy robot sends before it is ours, or 0 if that is not known.
	Rate float64
	// NoRemote says that the states never carry the handset.
	NoRemote bool
}

// Host is what a Protocol is given.
type Host struct {
	Clock       clock.Clock
	Description *hal.Description
	Inbox       *Inbox
	// Note tells the operator, and never waits. Any goroutine may call it until Close returns.
	Note func(string)
	// Inspect says that the robot is opened for `trot doctor`, and will not be wanted.
	Inspect bool
}

// Report is one state from the robot.
type Report struct {
	// State has the measurements, Has and Motor. FootForce is in the order of the legs. The rest is left zero.
	State  hal.State
	Remote Remote
}

// Remote is the robot's own handset. The zero value is none, or one that is out of range.
type Remote struct {
	Present bool
	// Sticks are forward, left and turning left, from -1 to 1.
	Sticks [3]float32
	// Held is the button, or the chord, that is held.
	Held Button
}

// Button is what the operator asks for with the remote.
type Button uint8

// The buttons. Stop acts in the sender, as an emergency stop.
const (
	NoButton Button = iota
	Stand
	Walk
	Sit
	Stop
	Clear
	NextPolicy
	// OtherButtons is anything else, such as a chord of the robot's own controller.
	OtherButtons
)
