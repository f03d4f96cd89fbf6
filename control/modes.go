package control

import (
	"time"

	"github.com/trotrt/trot/control/internal/guard"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

// phase is a step within a mode.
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

// lasts is how long each timed phase takes. The others end only on a request.
var lasts = [phaseCount]time.Duration{
	phaseFold: time.Second, phaseRise: 2 * time.Second,
	phaseSlow: 500 * time.Millisecond, phaseSettle: 500 * time.Millisecond, phaseLower: 2 * time.Second,
	phaseCatch: 100 * time.Millisecond, // so quick that the legs take no weight while the feet move out
}

// narrowShare is how much of the stand pose's width a robot needs under it to stand without balancing.
const narrowShare = 0.5

func (p phase) driven() bool  { return p >= phaseFold }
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
	// Settling too: stand means that a request to walk will be heard.
	return ModeStandingUp
}

// enter starts a phase, whose ramp leaves from the given pose.
func (c *Controller) enter(p phase, from *[hal.MaxJoints]float32) {
	c.phase, c.elapsed, c.from = p, 0, *from
	for i := range c.joints {
		j := &c.joints[i]
		c.from[i] = guard.Clamp(c.from[i], j.Min, j.Max, j.Rest)
	}
}

// obey applies the operator's request. sensorFault is what is wrong with this tick's state.
func (c *Controller) obey(t *tick, sensorFault Fault) {
	switch request := t.in.Request; {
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
	case request == RequestWalk && c.phase == phaseHold && c.selected(t) == c.active:
		t.out.Warning = c.checkExternals(t.in)
		if !t.out.Warning.isSet() {
			c.startPolicy()
		}
	case request == RequestSit:
		c.sit()
	}
	if chosen := c.selected(t); chosen != c.active {
		switch c.phase {
		case phasePassive, phaseDamping, phaseFold:
			c.active = chosen
		case phaseWalk:
			c.enter(phaseSlow, &c.target)
		case phaseHold:
			c.active = chosen
			c.enter(phaseSettle, &c.target)
		}
	}
}

func (c *Controller) selected(t *tick) int {
	if p := t.in.Policy; p >= 0 && p < len(c.policies) {
		return p
	}
	return c.active
}

func (c *Controller) arm(t *tick, sensorFault Fault) {
	t.out.Warning = c.checkArming(t, sensorFault)
	if t.out.Warning.isSet() {
		return
	}
	if c.fullVoltage == 0 && t.in.State.Has&hal.HasVoltage != 0 {
		c.fullVoltage = t.in.State.Voltage
	}
	c.goal, c.armed = phaseHold, false
	c.badState, c.badWrite, c.unarmed = 0, 0, 0
	clear(c.health[:])
	clear(c.saturated[:])
	c.late.Reset()
	c.badStates.Reset()
	c.badWrites.Reset()
	c.overspeed.Reset()
	c.enter(phaseFold, &c.position)
}

func (c *Controller) sit() {
	switch c.phase {
	case phaseFold, phaseRise, phaseHold:
		c.enter(phaseLower, &c.position)
	case phaseWalk:
		c.enter(phaseSlow, &c.target)
	case phaseJog:
		// A leg that was raised sinks, as after a clear.
		c.phase, c.command.Drive = phasePassive, hal.Damp
	}
	c.goal = phaseLower
}

// advance moves time on within the phase, and to the next phase when it is over.
func (c *Controller) advance(t *tick) {
	if c.phase == phaseSlow && c.velocity != [3]float32{} {
		return
	}
	if c.elapsed < lasts[c.phase] {
		// Missed ticks stretch a ramp, so that it never jumps.
		c.elapsed += c.period
		return
	}
	switch c.phase {
	case phaseFold:
		c.enter(phaseRise, &c.target)
	case phaseSlow:
		c.active = c.selected(t)
		c.enter(phaseSettle, &c.position)
		if c.since(crossChecks) && c.standsNarrowly(t) {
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
	if total := lasts[c.phase]; c.elapsed < total {
		// Smoothstep: no jerk at either end.
		x := float32(float64(c.elapsed) / float64(total))
		progress = float32(x*x) * (3 - float32(2*x))
	}
	for i := range c.joints {
		to := c.policies[c.active].pose[i]
		if c.phase == phaseFold || c.phase == phaseLower {
			to = c.joints[i].Rest
		}
		c.target[i] = vec.Lerp(c.from[i], to, progress)
		if c.joints[i].Unbounded {
			c.target[i] = 0 // a speed
		}
	}
}
