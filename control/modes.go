package control

import (
	"time"

	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

// phase is a step within a mode. Snapshots store the numbers, so a new one goes last. The usual path is
//
//	passive → fold → rise → hold → walk → slow → settle → lower → passive
//
// where settle leads back to hold instead if the robot is to stand.
type phase uint8

const (
	phasePassive phase = iota
	phaseDamping
	phaseFold   // to the rest pose: rising straight from a sprawl can tip the robot
	phaseRise   // to the stand pose
	phaseHold   // standing
	phaseWalk   // the policy follows the operator
	phaseSlow   // the policy stops: sitting straight from speed can flip the robot
	phaseSettle // to the stand pose
	phaseLower  // to the rest pose
	phaseJog    // one joint follows the operator
	phaseCatch  // to the stand pose at once, and then settle
	phaseCount
)

// phaseTimes is how long each timed phase takes. The others end only on a request.
var phaseTimes = [phaseCount]time.Duration{
	phaseFold:   time.Second,
	phaseRise:   2 * time.Second,
	phaseSlow:   500 * time.Millisecond, // stepping in place, once the velocity command has reached zero
	phaseSettle: 500 * time.Millisecond,
	phaseLower:  2 * time.Second,
	phaseCatch:  100 * time.Millisecond, // so quick that the legs take no weight while the feet move out
}

// narrowShare is how much of the stand pose's width a robot needs under it to stand without balancing.
const narrowShare = 0.5

// driven reports whether the motors follow targets, as they do in every phase but passive and damping.
func (p phase) driven() bool { return p >= phaseFold }

// walking reports whether the policy runs.
func (p phase) walking() bool { return p == phaseWalk || p == phaseSlow }

func (c *Controller) mode() Mode {
	switch {
	case c.phase == phasePassive:
		return ModePassive
	case c.phase == phaseDamping:
		return ModeDamping
	case c.phase == phaseJog:
		return ModeJog
	case c.goal == phaseLower:
		return ModeSittingDown
	case c.phase == phaseHold:
		return ModeStand
	case c.phase.walking():
		return ModePolicy
	}
	// Settling counts as standing up, since ModeStand promises that a request to walk will be heard.
	return ModeStandingUp
}

// enter starts a phase, whose ramp leaves from the given pose.
func (c *Controller) enter(p phase, from *[hal.MaxJoints]float32) {
	c.phase = p
	c.inPhase = 0
	c.from = *from
	for i := range c.joints {
		j := &c.joints[i]
		c.from[i] = guard.Clamp(c.from[i], j.Min, j.Max, j.Rest)
	}
}

// applyRequest applies the operator's request. sensorFault is what is wrong with this tick's state.
func (c *Controller) applyRequest(t *tick, sensorFault Fault) {
	request := t.in.Request
	switch {
	case request == RequestStop:
		c.damp(Fault{Code: FaultStopped})
	case request == RequestClear && c.phase == phaseDamping:
		c.phase, c.fault = phasePassive, Fault{}
	case request == RequestStand && c.phase == phasePassive:
		c.arm(t, sensorFault)
	case request == RequestJog && c.phase == phasePassive:
		c.startJog(t, sensorFault)
	case request == RequestStand && c.phase == phaseJog:
		c.enter(phaseFold, &c.target)
	case request == RequestStand && c.phase == phaseWalk:
		c.enter(phaseSlow, &c.target)
	case request == RequestWalk && c.phase == phaseHold && c.selectedPolicy(t) == c.active:
		t.out.Warning = c.checkExternals(t.in)
		if !t.out.Warning.isSet() {
			c.startPolicy()
		}
	case request == RequestSit:
		c.sit()
	}
	c.switchPolicy(t)
}

// switchPolicy takes up the policy that the operator selects. A robot that walks first comes to a stand.
func (c *Controller) switchPolicy(t *tick) {
	selected := c.selectedPolicy(t)
	if selected == c.active {
		return
	}
	switch c.phase {
	case phasePassive, phaseDamping, phaseFold:
		c.active = selected
	case phaseWalk:
		c.enter(phaseSlow, &c.target)
	case phaseHold:
		c.active = selected
		c.enter(phaseSettle, &c.target)
	}
}

// selectedPolicy is the one that the input names, or the one in use if there is no such policy.
func (c *Controller) selectedPolicy(t *tick) int {
	if p := t.in.Policy; p >= 0 && p < len(c.policies) {
		return p
	}
	return c.active
}

// arm begins to stand up, or leaves the robot passive with the reason as the tick's warning.
func (c *Controller) arm(t *tick, sensorFault Fault) {
	t.out.Warning = c.checkArming(t, sensorFault)
	if t.out.Warning.isSet() {
		return
	}
	if c.fullVoltage == 0 && t.in.State.Has&hal.HasVoltage != 0 {
		c.fullVoltage = t.in.State.Voltage
	}

	// Nothing that the rules counted before this arming is held against it.
	c.badStates.reset()
	c.badWrites.reset()
	c.late.Reset()
	c.overspeed.Reset()
	c.unarmed, c.pastWarning, c.pastLimit = 0, 0, 0
	clear(c.saturated[:])

	c.armed = false
	c.goal = phaseHold
	c.enter(phaseFold, &c.position)
}

// sit starts the way down. A robot that is slowing or settling finishes that first.
func (c *Controller) sit() {
	switch c.phase {
	case phaseFold, phaseRise, phaseHold:
		c.enter(phaseLower, &c.position)
	case phaseWalk:
		c.enter(phaseSlow, &c.target)
	case phaseJog:
		// A leg that was raised sinks under damping, as after a clear.
		c.phase = phasePassive
		c.command.Drive = hal.Damp
	}
	c.goal = phaseLower
}

// advancePhase moves time on within the phase, and to the next phase when it is over.
func (c *Controller) advancePhase(t *tick) {
	// The time of stepping in place counts only from when the velocity command is zero.
	if c.phase == phaseSlow && c.velocity != [3]float32{} {
		return
	}
	if c.inPhase < phaseTimes[c.phase] {
		// Missed ticks stretch a ramp, so that it never jumps.
		c.inPhase += c.period
		return
	}
	switch c.phase {
	case phaseFold:
		c.enter(phaseRise, &c.target)
	case phaseSlow:
		c.active = c.selectedPolicy(t)
		c.enter(phaseSettle, &c.position)
		if c.hasEdition(crossCheckEdition) && c.standsNarrowly(t) {
			c.phase = phaseCatch
		}
	case phaseCatch:
		c.enter(phaseSettle, &c.target)
	case phaseRise, phaseSettle:
		c.enter(c.goal, &c.target)
		if c.goal == phaseHold {
			t.out.Warning = c.checkObservation(t)
		}
	case phaseLower:
		c.phase = phasePassive
	}
}

// standsNarrowly reports whether the feet are nearly in a line, where some policies balance. Feet that then
// slide apart under the robot's weight push it over.
func (c *Controller) standsNarrowly(t *tick) bool {
	if c.clearance == nil {
		return false
	}
	usual := c.clearance.Margin(&c.policies[c.active].pose, vec.V{Z: -1})
	return c.clearance.Margin(&c.position, t.down) < narrowShare*usual
}

// ramp sets the targets of every armed phase but the policy's.
func (c *Controller) ramp() {
	progress := float32(1)
	if total := phaseTimes[c.phase]; c.inPhase < total {
		// This is a smoothstep, whose speed is zero at both ends.
		x := float32(float64(c.inPhase) / float64(total))
		progress = float32(x*x) * (3 - float32(2*x))
	}
	for i := range c.joints {
		to := c.policies[c.active].pose[i]
		if c.phase == phaseFold || c.phase == phaseLower {
			to = c.joints[i].Rest
		}
		c.target[i] = vec.Lerp(c.from[i], to, progress)
		if c.joints[i].Unbounded {
			c.target[i] = 0 // a wheel's target is a speed
		}
	}
}
