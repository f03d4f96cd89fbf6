package control

import (
	"time"

	"github.com/trotrt/trot/internal/fmath"
)

const (
	// A belly that touches down at the bottom of a stride is up again sooner than this.
	collapseTime = 300 * time.Millisecond
	// The robot sits down if a joint is far over its rated speed for this share of a second. Healthy walks pass
	// that speed as a leg swings, but not by so much for so long.
	overspeedShare = 0.2
	// This is about how far a foot is from the body's middle. It turns a yaw rate into the speed of a foot.
	turningRadius = 0.25 // m
)

// checkMotion holds the rules on how the legs move. It returns a fault, or else may sit the robot down.
func (c *Controller) checkMotion(t *tick) Fault {
	c.checkSpeeds(t)
	c.checkEstimate(t)
	if !c.phase.walking() {
		return Fault{}
	}
	if c.hasCollapsed(t) {
		return Fault{Code: FaultCollapsed}
	}
	return c.checkTravel(t)
}

// hasCollapsed reports whether, by the legs' angles, the belly has stayed as low as the feet.
func (c *Controller) hasCollapsed(t *tick) bool {
	low := c.clearance != nil && !c.clearance.Over(c.limits.MinClearance, &t.in.State.Position, t.down)
	return c.collapsed.Leak(low, c.sinceLastTick(t)) >= collapseTime
}

// checkTravel returns the fault of a joint that does not move at all, and sits the robot down for one that hardly does.
func (c *Controller) checkTravel(t *tick) Fault {
	verdictDue := c.travel.Add(&t.in.State, &c.command, c.period)
	if !verdictDue {
		return Fault{}
	}
	stuck, found := c.travel.Verdict(c.minTravelShare())
	if !found {
		return Fault{}
	}
	fault := Fault{Code: FaultJointStuck, Subject: c.joints[stuck.Joint].Name, Value: stuck.Moved, Limit: stuck.Asked}
	if stuck.Dead {
		return fault
	}
	// A jam that slips is hard to tell from a healthy joint, and a false fault would drop the robot.
	c.sitFor(t, fault)
	return Fault{}
}

// minTravelShare is the share of the other legs' travel under which a joint looks jammed. A robot that mostly turns
// or steps sideways may pivot on one stiff leg, so the share is then 0.
func (c *Controller) minTravelShare() float32 {
	forward, sideways, turn := fmath.Abs(c.velocity[0]), fmath.Abs(c.velocity[1]), fmath.Abs(c.velocity[2])
	if forward < sideways+float32(turningRadius*turn) {
		return 0
	}
	return c.limits.MinTravelShare
}

// checkSpeeds counts ticks with a joint over its speed limit, names the first, and sits a robot that is often far over.
func (c *Controller) checkSpeeds(t *tick) {
	var fastest Fault
	worst := float32(1)
	for i := range c.joints {
		j := &c.joints[i]
		speed := fmath.Abs(t.in.State.Velocity[i])
		if ratio := speed / j.MaxVelocity; ratio > worst {
			worst = ratio
			fastest = Fault{Code: FaultOverspeed, Subject: j.Name, Value: speed, Limit: j.MaxVelocity}
		}
	}

	far := worst > c.limits.MaxOverspeed
	c.overspeed.Add(false, t.missed)
	c.overspeed.Add(far, 1)
	if !fastest.isSet() {
		return
	}
	t.out.Rules |= RuleOverspeed
	if !c.overspeedWarned && !t.out.Warning.isSet() {
		c.overspeedWarned = true
		t.out.Warning = fastest
	}
	if far && c.overspeed.Share() >= overspeedShare {
		c.sitFor(t, fastest)
	}
}

// sitFor slows the robot and sits it down, with the reason as the tick's warning, unless it is on its way down already.
func (c *Controller) sitFor(t *tick, reason Fault) {
	if c.goal == phaseLower {
		return
	}
	t.out.Rules |= RuleSitDown
	t.out.Warning = reason
	c.sit()
}
