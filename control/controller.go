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
}

// tick is one call of Step.
type tick struct {
	in     *Input
	out    *Output
	missed int
	// The rest is set only when the state is good.
	quaternion [4]float32 // of unit length
	down       vec.V
}

// Step runs one tick. It is deterministic and does not allocate, and whatever
// in holds, the command in out is finite and within the robot's limits.
func (c *Controller) Step(in *Input, out *Output) {
	*out = Output{}
	t := tick{in: in, out: out, missed: c.keepTime(in.Time)}
	if in.SourceLost {
		out.Rules |= RuleSourceLost
	}
	trouble := c.sense(&t)
	c.obey(&t, trouble)
	if c.phase.driven() {
		if fault := c.drive(&t, trouble); fault.isSet() {
			c.damp(fault)
		}
	}
	if !c.phase.driven() {
		c.release()
	}
	out.Command, out.Target, out.Velocity = c.command, c.target, c.velocity
	out.Mode, out.Policy, out.Fault = c.mode(), c.active, c.fault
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
func (c *Controller) drive(t *tick, trouble Fault) Fault {
	if fault := c.checkLink(t); fault.isSet() {
		return fault
	}
	c.policies[c.active].pipeline.Skip(t.missed)
	c.badActions.Add(false, t.missed)
	if c.badState.Tick(trouble.isSet(), c.period) > c.limits.HoldTime {
		return trouble
	}
	if trouble.isSet() {
		// The last command goes out again, which also keeps the device's watchdog quiet.
		t.out.Rules |= RuleBadState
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
	default:
		c.ramp()
	}
	return c.limit(t)
}

// limit turns the targets into the command.
func (c *Controller) limit(t *tick) (fault Fault) {
	st, b, cmd := &t.in.State, c.policies[c.active], &c.command
	cmd.Drive = hal.Active
	for i := range c.joints {
		j := &c.joints[i]
		cmd.Kp[i], cmd.Kd[i] = j.StandKp, j.StandKd
		if c.phase.walking() {
			cmd.Kp[i], cmd.Kd[i] = b.kp[i], b.kd[i]
		}
		var byRange, byTorque bool
		cmd.Position[i], byRange, byTorque = guard.Target(j, c.target[i], cmd.Kp[i], cmd.Kd[i], st.Position[i], st.Velocity[i])
		if byRange {
			t.out.Rules |= RuleRange
			t.out.RangeClamped |= 1 << i
		}
		if byTorque {
			t.out.Rules |= RuleTorque
			t.out.TorqueClamped |= 1 << i
		}
		// A driver that saturates reports a little under its limit.
		straining := st.Has&hal.HasTorque != 0 && !guard.Within(st.Torque[i], 0.98*j.MaxTorque)
		if c.saturated[i].Tick(byTorque || straining, c.span(t)) >= c.limits.TorqueLimitTime {
			fault = Fault{Code: FaultTorqueLimit, Subject: j.Name, Limit: seconds(c.limits.TorqueLimitTime)}
		}
	}
	return fault
}

// release makes the command of the passive and the damping mode.
func (c *Controller) release() {
	c.command, c.velocity = hal.Command{}, [3]float32{}
	for i := range c.joints {
		j := &c.joints[i]
		c.target[i] = guard.Clamp(c.position[i], j.Min, j.Max, j.Rest)
		if c.command.Position[i] = c.target[i]; c.phase == phaseDamping {
			c.command.Drive, c.command.Kd[i] = hal.Damp, j.DampKd
		}
	}
}

func (c *Controller) damp(fault Fault) {
	if c.phase != phaseDamping {
		c.phase, c.fault = phaseDamping, fault
	}
}

// span is the time since the last tick.
func (c *Controller) span(t *tick) time.Duration { return time.Duration(t.missed+1) * c.period }

func seconds(d time.Duration) float32      { return float32(float64(d) / 1e9) }
func milliseconds(d time.Duration) float32 { return float32(float64(d) / 1e6) }
