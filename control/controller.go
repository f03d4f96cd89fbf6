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
	joints    []hal.Joint
	signals   hal.Signals
	limits    Limits
	period    time.Duration
	policies  []*binding
	extras    []string
	externals []policy.External
	clearance *estimate.Clearance // nil for a robot whose shape is not described

	// All below changes from tick to tick, and is in a snapshot.
	sensors          *guard.Sensors
	estimator        *estimate.Estimator // nil for a robot with no legs described
	late, badActions guard.Window

	started      bool
	time, sensed time.Duration // of the last tick, and of the last good state
	phase, goal  phase         // goal is where leaving the policy leads
	elapsed      time.Duration // in this phase
	active       int
	fault        Fault
	armed        bool // the device has confirmed it

	command      hal.Command
	from, target [hal.MaxJoints]float32 // a ramp's start; the target before its limits
	position     [hal.MaxJoints]float32 // the last good reading
	velocity     [3]float32
	fade         time.Duration // since the policy was entered
	fullVoltage  float32

	badState, badAction, unarmed guard.Streak
	health                       [2]guard.Streak // beyond the warning level, and beyond the limit
	saturated                    [hal.MaxJoints]guard.Streak

	encoders *guard.Encoders
	attitude guard.Attitude
	repeats  guard.Repeats
	trusting bool          // encoders and attitude hold a state to judge the next by
	trusted  time.Duration // the time of that
	travel   *guard.Travel
	voltage  float32                // the last good reading
	lay      [hal.MaxJoints]float32 // where the joints were when they were last seen to move in damping

	badStates, badWrites, overspeed guard.Window
	badWrite, collapsed, still      guard.Streak
	unsure                          guard.Streak
	namedFastest                    bool

	speed  [hal.MaxJoints]float32 // the last good reading
	braced bool                   // joints whose action is a speed or a torque have no fresh one, and stand

	lateNetworks guard.Window
}

// tick is one call of Step.
type tick struct {
	in     *Input
	out    *Output
	missed int
	// The rest is set only when the state is good.
	quaternion [4]float32 // of unit length
	down       vec.V
	before     [hal.MaxJoints]float32 // the angles of the last good state before this one
}

// Step runs one tick. It is deterministic and does not allocate, and whatever
// in holds, the command in out is finite and within the robot's limits.
func (c *Controller) Step(in *Input, out *Output) {
	*out = Output{}
	t := tick{in: in, out: out, missed: c.keepTime(in.Time)}
	if in.SourceLost {
		out.Rules |= RuleSourceLost
	}
	sensorFault := c.sense(&t)
	c.obey(&t, sensorFault)
	if c.phase.driven() && c.command.Drive == hal.Damp {
		// Only a change from Limp to Active arms a device.
		c.release(hal.Limp)
	} else if c.phase.driven() {
		if fault := c.drive(&t, sensorFault); fault.isSet() {
			c.damp(fault)
		}
	}
	if !c.phase.driven() {
		c.release(c.idleDrive(sensorFault))
	}
	out.Command, out.Target, out.Velocity = c.command, c.target, c.velocity
	out.Mode, out.Policy, out.Fault = c.mode(), c.active, c.fault
	c.markTargets(out)
}

// Prepare does the part of the next Step's inference that depends only on the past, such as a history's share of a
// first layer, and reports whether there is any. Calling it is optional: it changes no result, and does not allocate.
func (c *Controller) Prepare() bool {
	return c.phase.walking() && c.policies[c.active].pipeline.Prepare()
}

// keepTime returns the number of ticks missed since the last one.
func (c *Controller) keepTime(now time.Duration) int {
	gap := min(max(now-c.time, c.period), time.Hour)
	if !c.started {
		gap, c.sensed = c.period, now-c.period
	}
	c.started, c.time = true, now
	return int((gap+c.period/2)/c.period) - 1
}

// drive is a tick of any armed mode. It returns the fault that ends it, if there is one.
func (c *Controller) drive(t *tick, sensorFault Fault) Fault {
	if fault := c.checkLink(t); fault.isSet() {
		return fault
	}
	c.policies[c.active].pipeline.Skip(t.missed)
	c.badActions.Add(false, t.missed)
	if c.persists(t, sensorFault.isSet(), &c.badState, &c.badStates) {
		return sensorFault
	}
	if sensorFault.isSet() {
		t.out.Rules |= RuleBadState
		c.hold()
		c.policies[c.active].pipeline.Skip(1)
		c.badActions.Add(false, 1)
		return Fault{}
	}
	if fault := c.checkBody(t); fault.isSet() {
		return fault
	}
	if c.armed {
		c.advance(t)
	}
	switch {
	case !c.phase.driven():
		return Fault{}
	case c.phase.walking():
		if fault := c.walk(t); fault.isSet() {
			return fault
		}
	case c.phase == phaseJog:
		if fault := c.jog(t); fault.isSet() {
			return fault
		}
	default:
		c.ramp()
	}
	return c.limit(t)
}

func (c *Controller) damp(fault Fault) {
	if c.phase != phaseDamping {
		c.phase, c.fault = phaseDamping, fault
	}
}

// since reports whether the rules of an edition apply.
func (c *Controller) since(edition int) bool { return c.limits.Edition >= edition }

// span is the time since the last tick.
func (c *Controller) span(t *tick) time.Duration { return time.Duration(t.missed+1) * c.period }

func milliseconds(d time.Duration) float32 { return float32(float64(d) / 1e6) }
