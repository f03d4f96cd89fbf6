package physics

import (
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	floorFriction = 1.0 // rubber on a dry floor
	// contactMargin, in m, takes in the points that other impulses may bring to the floor within a step.
	contactMargin = 0.001
	// A body rests on its deepest few points, which bounds the cost of a step.
	contactsPerBody = 4
)

// point is a sphere of a body's hull.
type point struct {
	center geom.Vec
	radius float64
	force  geom.Vec // from the floor in the last step
}

// contact is a point at or near the floor.
type contact struct {
	body    *body
	point   *point
	gap     float64
	x, y, z row
	impulse geom.Vec
	// The impulse per unit of speed: one for both directions along the floor, so that friction opposes the slip.
	slideInertia, liftInertia float64
}

func newContacts(b *body) []contact {
	contacts := make([]contact, min(len(b.hull), contactsPerBody))
	for i := range contacts {
		contacts[i] = contact{body: b, x: newRow(b), y: newRow(b), z: newRow(b)}
	}
	return contacts
}

func (e *Engine) prepareContacts(dt float64) []*contact {
	touching := e.touching[:0]
	for i := range e.bodies {
		b := &e.bodies[i]
		for k := range e.collide(b, dt) {
			c := &b.contacts[k]
			at := b.frame.Point(c.point.center)
			at.Z -= c.point.radius
			v := e.state.Linear.Add(b.drift).Add(b.spin.Cross(at))
			e.direction(&c.x, b, at, geom.Vec{X: 1}, v.X)
			e.direction(&c.y, b, at, geom.Vec{Y: 1}, v.Y)
			e.direction(&c.z, b, at, geom.Vec{Z: 1}, v.Z+approach(c.gap, dt))
			c.slideInertia, c.liftInertia = 1/max(c.x.give, c.y.give), 1/c.z.give
			c.impulse = c.point.force.Scale(e.carry)
			e.push(&c.x, c.impulse.X)
			e.push(&c.y, c.impulse.Y)
			e.push(&c.z, c.impulse.Z)
			touching = append(touching, c)
		}
	}
	return touching
}

// collide fills in a body's first contacts with its points that may reach the floor in this step, and counts them.
func (e *Engine) collide(b *body, dt float64) int {
	// A point's height and rate of climb are both linear in its place on the body.
	up, height := b.frame.Rotation.Z, e.state.Position.Z+b.frame.Position.Z
	lever := b.frame.Rotation.Undo(geom.Vec{X: -b.spin.Y, Y: b.spin.X})
	climb := e.state.Linear.Z + b.drift.Z + b.spin.Cross(b.frame.Position).Z
	count := 0
	for i := range b.hull {
		p := &b.hull[i]
		gap := height + up.Dot(p.center) - p.radius
		if gap > contactMargin && gap+2*dt*(climb+lever.Dot(p.center)) > contactMargin {
			p.force = geom.Vec{}
			continue
		}
		if count < len(b.contacts) {
			b.contacts[count].point, b.contacts[count].gap = p, gap
			count++
			continue
		}
		for k := range b.contacts { // leaves p the highest of them all
			if c := &b.contacts[k]; c.gap > gap {
				c.point, c.gap, p, gap = p, gap, c.point, c.gap
			}
		}
		p.force = geom.Vec{}
	}
	return count
}

// direction makes r the row of a push along a unit vector at a point of a body.
func (e *Engine) direction(r *row, b *body, at, unit geom.Vec, speed float64) {
	moment := at.Cross(unit)
	r.base = [baseDOF]float64{unit.X, unit.Y, unit.Z, moment.X, moment.Y, moment.Z}
	clear(r.limb)
	for ; b.parent != nil; b = b.parent {
		r.limb[b.dof-r.first] = b.axis.Dot(moment) + b.sweep.Dot(unit)
	}
	e.finish(r, speed)
}

func (e *Engine) solveContacts(touching []*contact) {
	for _, c := range touching {
		was := c.impulse
		z := was.Z - e.speedAfter(&c.z)*c.liftInertia
		if z <= 0 {
			if z = 0; was.Z == 0 {
				continue
			}
		}
		e.push(&c.z, z-was.Z)
		x, y := was.X-e.speedAfter(&c.x)*c.slideInertia, was.Y-e.speedAfter(&c.y)*c.slideInertia
		if square, most := x*x+y*y, floorFriction*z; square > most*most {
			scale := most / math.Sqrt(square)
			x, y = x*scale, y*scale
		}
		e.push(&c.x, x-was.X)
		e.push(&c.y, y-was.Y)
		c.impulse = geom.Vec{X: x, Y: y, Z: z}
	}
}
