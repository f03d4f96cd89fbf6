package physics

import "github.com/trotrt/trot/internal/hal/body/geom"

// maxLookAhead, in m, bounds the ground that is searched for one point. It is a step's travel at over 100 m/s.
const maxLookAhead = 0.25

var up = geom.Vec{Z: 1}

// point is a sphere of a body's hull.
type point struct {
	center geom.Vec
	radius float64
	forces [2]geom.Vec // in the last step, from each of the two parts of the ground that it can touch
}

// touch is where a body meets the ground, or soon may.
type touch struct {
	at, normal geom.Vec // at is on the body, about the base's origin
	gap        float64
	force      *geom.Vec // where the force is kept between steps
}

// collide fills in a body's first contacts with its places that may reach the ground in this step.
func (e *Engine) collide(b *body, dt float64) {
	b.touches = 0
	switch {
	case b.wheel != nil:
		e.collideWheel(b, dt)
	case e.level:
		e.collideWithFloor(b, dt)
	default:
		for i := range b.hull {
			e.collideSphere(b, &b.hull[i], dt)
		}
		for i := range b.rods {
			e.collideRod(b, &b.rods[i], dt)
		}
	}
}

// collideWithFloor does what collideSphere would for the whole hull.
func (e *Engine) collideWithFloor(b *body, dt float64) {
	// A point's height and rate of climb are both linear in its place on the body.
	upward, height := b.frame.Rotation.Z, e.state.Position.Z+b.frame.Position.Z
	lever := b.frame.Rotation.Undo(geom.Vec{X: -b.angular.Y, Y: b.angular.X})
	climb := e.state.Linear.Z + b.linear.Z + b.angular.Cross(b.frame.Position).Z
	for i := range b.hull {
		p := &b.hull[i]
		gap := height + upward.Dot(p.center) - p.radius
		if outOfReach(gap, climb+lever.Dot(p.center), dt) {
			p.forces[0] = geom.Vec{}
			continue
		}
		at := b.frame.Point(p.center)
		at.Z -= p.radius
		b.keep(touch{at: at, normal: up, gap: gap, force: &p.forces[0]})
	}
}

func (e *Engine) collideSphere(b *body, p *point, dt float64) {
	center := b.frame.Point(p.center)
	v := e.velocity(b, center)
	for k, t := range e.ground.Near(e.state.Position.Add(center), p.radius+lookAhead(v, dt)) {
		gap := t.Distance - p.radius
		if !t.Found || outOfReach(gap, v.Dot(t.Normal), dt) {
			p.forces[k] = geom.Vec{}
			continue
		}
		b.keep(touch{at: center.Sub(t.Normal.Scale(p.radius)), normal: t.Normal, gap: gap, force: &p.forces[k]})
	}
}

// outOfReach reports whether a gap that opens at this speed stays open in this step, with a step to spare.
func outOfReach(gap, speed, dt float64) bool {
	return gap > contactMargin && gap+2*dt*speed > contactMargin
}

// lookAhead is the gap beyond which all is outOfReach.
func lookAhead(v geom.Vec, dt float64) float64 { return min(contactMargin+2*dt*v.Norm(), maxLookAhead) }

// keep adds a touch. When the body has no room, the one with the widest gap goes.
func (b *body) keep(t touch) {
	if b.touches < len(b.contacts) {
		b.contacts[b.touches].touch = t
		b.touches++
		return
	}
	for k := range b.contacts {
		if c := &b.contacts[k]; c.gap > t.gap {
			c.touch, t = t, c.touch
		}
	}
	*t.force = geom.Vec{}
}
