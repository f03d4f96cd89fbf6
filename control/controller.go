package control

import (
	"time"

	"github.com/trotrt/trot/control/internal/estimate"
	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
)

// Controller runs policies on one robot, from one goroutine. It starts passive.
type Controller struct {
	// These are fixed by New.
	joints    []hal.Joint
	signals   hal.Signals
	limits    Limits
	period    time.Duration
	policies  []*binding
	extras    []string
	externals []policy.External
	clearance *estimate.Clearance // nil for a robot whose shape is not described

	// All below changes from tick to tick, and is in a snapshot.

	// The mode.
	started bool          // there has been a tick
	time    time.Duration // of the last tick
	phase   phase
	goal    phase         // where the present ramps lead: phaseHold to stand, or phaseLower to sit down
	inPhase time.Duration // how long this phase has lasted
	active  int           // the policy in use
	fault   Fault
	armed   bool // the device has confirmed that it is armed

	// The command.
	command  hal.Command
	from     [hal.MaxJoints]float32 // where a ramp starts
	target   [hal.MaxJoints]float32 // before its limits
	velocity [3]float32             // the velocity command, after its limits
	fade     time.Duration          // since the policy was entered, up to fadeTime
	braced   bool                   // joints whose action is a speed or a torque have no fresh one, and stand

	// The last good state.
	goodStateTime   time.Duration
	position, speed [hal.MaxJoints]float32
	voltage         float32
	estimator       *estimate.Estimator // nil for a robot with no legs described

	// What the next state is checked against.
	sensors     *guard.Sensors
	encoders    *guard.Encoders
	attitude    guard.Attitude
	repeats     guard.Repeats
	hasTrusted  bool          // encoders and attitude hold a state to judge the next by
	trustedTime time.Duration // the time of that state

	// The rules on the link and on the policy.
	badStates, badWrites, badActions badTicks
	late, lateNetworks               guard.Window
	unarmed                          guard.Streak

	// The rules on the body.
	fullVoltage              float32      // at the first arming
	pastWarning, pastLimit   guard.Streak // of a motor's temperature, or of the battery's voltage
	saturated                [hal.MaxJoints]guard.Streak
	collapsed, velocityDoubt guard.Streak
	travel                   *guard.Travel
	overspeed                guard.Window
	overspeedWarned          bool

	// Whether a damped robot has come to rest.
	stillPose [hal.MaxJoints]float32 // where the joints were when they were last seen to move
	still     guard.Streak
}

// badTicks tracks one kind of bad tick, which becomes a fault if it lasts too long or comes too often.
type badTicks struct {
	streak guard.Streak
	recent guard.Window
}

func (b *badTicks) reset() {
	b.streak = 0
	b.recent.Reset()
}

// tick is one call of Step.
type tick struct {
	in     *Input
	out    *Output
	missed int // ticks, since the last call

	// The rest is set only when the state is good.
	quaternion [4]float32             // of unit length
	down       vec.V                  // the direction of gravity, in the body frame
	before     [hal.MaxJoints]float32 // the angles of the last good state before this one
}

// Step runs one tick. It is deterministic and does not allocate, and whatever
// in holds, the command in out is finite and within the robot's limits.
func (c *Controller) Step(in *Input, out *Output) {
	*out = Output{}
	t := tick{in: in, out: out}
	t.missed = c.advanceTime(in.Time)
	if in.SourceLost {
		out.Rules |= RuleSourceLost
	}

	sensorFault := c.sense(&t)
	c.applyRequest(&t, sensorFault)

	if c.phase.driven() && c.command.Drive == hal.Damp {
		// Only a change from Limp to Active arms a device, so one limp tick comes first.
		c.release(hal.Limp)
	} else if c.phase.driven() {
		fault := c.drive(&t, sensorFault)
		if fault.isSet() {
			c.damp(fault)
		}
	}
	// This includes a robot that has faulted, or finished sitting down, on this very tick.
	if !c.phase.driven() {
		c.release(c.idleDrive(sensorFault))
	}

	out.Command = c.command
	out.Target = c.target
	out.Velocity = c.velocity
	out.Mode = c.mode()
	out.Policy = c.active
	out.Fault = c.fault
	c.markTargets(out)
}

// advanceTime notes the time of this tick, and returns the number of ticks missed since the last one.
func (c *Controller) advanceTime(now time.Duration) int {
	// The cap keeps the count, and the times that are made from it, from overflowing.
	gap := min(max(now-c.time, c.period), time.Hour)
	if !c.started {
		gap = c.period
		c.goodStateTime = now - c.period
	}
	c.started = true
	c.time = now
	return int((gap+c.period/2)/c.period) - 1
}

// drive is a tick of any armed mode. It returns the fault that ends it, if there is one.
func (c *Controller) drive(t *tick, sensorFault Fault) Fault {
	if fault := c.checkLink(t); fault.isSet() {
		return fault
	}
	c.skipPolicy(t.missed)

	if c.cannotRideOut(t, sensorFault.isSet(), &c.badStates) {
		return sensorFault
	}
	if sensorFault.isSet() {
		t.out.Rules |= RuleBadState
		c.holdCommand()
		c.skipPolicy(1)
		return Fault{}
	}

	if fault := c.checkBody(t); fault.isSet() {
		return fault
	}
	if c.armed {
		c.advancePhase(t)
	}

	var fault Fault
	switch {
	case !c.phase.driven():
		return Fault{}
	case c.phase.walking():
		fault = c.walk(t)
	case c.phase == phaseJog:
		fault = c.jog(t)
	default:
		c.ramp()
	}
	if fault.isSet() {
		return fault
	}
	return c.limitCommand(t)
}

// skipPolicy lets ticks pass on which the policy did not run, so that its gait and the window of bad actions keep time.
func (c *Controller) skipPolicy(ticks int) {
	c.policies[c.active].pipeline.Skip(ticks)
	c.badActions.recent.Add(false, ticks)
}

// damp latches a fault. A later one does not replace it.
func (c *Controller) damp(fault Fault) {
	if c.phase != phaseDamping {
		c.phase, c.fault = phaseDamping, fault
	}
}

// hasEdition reports whether the rules of an edition apply.
func (c *Controller) hasEdition(edition int) bool { return c.limits.Edition >= edition }

// sinceLastTick is one period, and one more for each missed tick.
func (c *Controller) sinceLastTick(t *tick) time.Duration {
	return time.Duration(t.missed+1) * c.period
}

func milliseconds(d time.Duration) float32 { return float32(float64(d) / 1e6) }
