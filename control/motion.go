package control

import (
	"time"
)

const (
	// A belly that touches down at the bottom of a stride is up again sooner than this.
	collapseTime = 300 * time.Millisecond
	// Healthy walks pass a joint's rated speed as a leg swings, but never for this share of a second at twice that.
	overspeedShare = 0.2
	// About how far a foot is from the body's middle, which makes a rate of turn the speed of a foot.
	turningRadius = 0.25 // m
)

// checkMotion holds the rules on how the legs move. It returns a fault, or else may sit the robot down.
func (c *Controller) checkMotion(t *tick) Fault {
	c.checkSpeeds(t)
	c.checkEstimate(t)
	if !c.phase.walking() {
		return Fault{}
	}
	st := &t.in.State
	down := c.clearance != nil && !c.clearance.Over(c.limits.MinClearance, &st.Position, t.down)
	if c.collapsed.Leak(down, c.span(t)) >= collapseTime {
		return Fault{Code: FaultCollapsed}
	}
	if !c.travel.Add(st, &c.command, c.period) {
		return Fault{}
	}
	stuck, found := c.travel.Verdict(c.leastTravel())
	if !found {
		return Fault{}
	}
	fault := Fault{Code: FaultJointStuck, Subject: c.joints[stuck.Joint].Name, Value: stuck.Moved, Limit: stuck.Asked}
	if stuck.Dead {
		return fault
	}
	// Little parts a slipping jam from a healthy joint, and a false stop drops the robot.
	c.sitFor(t, fault)
	return Fault{}
}

// leastTravel is the share of the other legs' travel under which a joint looks jammed. A robot that mostly turns or
// steps sideways may pivot on one stiff leg, so none does then.
func (c *Controller) leastTravel() float32 {
	size := func(v float32) float32 { return max(v, -v) }
	forward, sideways, turn := size(c.velocity[0]), size(c.velocity[1]), size(c.velocity[2])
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
		j, speed := &c.joints[i], t.in.State.Velocity[i]
		speed = max(speed, -speed)
		if ratio := speed / j.MaxVelocity; ratio > worst {
			worst, fastest = ratio, Fault{Code: FaultOverspeed, Subject: j.Name, Value: speed, Limit: j.MaxVelocity}
		}
	}
	far := worst > c.limits.MaxOverspeed
	c.overspeed.Add(false, t.missed)
	c.overspeed.Add(far, 1)
	if !fastest.isSet() {
		return
	}
	t.out.Rules |= RuleOverspeed
	if !c.namedFastest && !t.out.Warning.isSet() {
		c.namedFastest, t.out.Warning = true, fastest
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
