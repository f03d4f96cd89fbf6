package physics

import (
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	floorFriction = 1.0 // rubber on a dry floor
	// contactMargin, in m, takes in the points that other impulses may bring to the ground within a step.
	contactMargin = 0.001
	// A body rests on its deepest few points, which bounds the cost of a step.
	contactsPerBody = 4
)

// contact is a place on a body that is at or near the ground.
type contact struct {
	body *body
	touch
	// The rows and the impulse are along two directions of the surface, x and y, and its normal, z.
	x, y, z row
	axes    geom.Mat
	impulse geom.Vec
	// The impulse per unit of speed: one for both directions along the ground, so that friction opposes the slip.
	slideInertia, liftInertia float64
}

func newContacts(b *body) []contact {
	contacts := make([]contact, contactsPerBody)
	for i := range contacts {
		contacts[i] = contact{body: b, x: newRow(b), y: newRow(b), z: newRow(b)}
	}
	return contacts
}

// prepareContacts finds the step's contacts, and applies the impulses that their last forces suggest.
func (e *Engine) prepareContacts(dt float64) []*contact {
	touching := e.touching[:0]
	for i := range e.bodies {
		b := &e.bodies[i]
		e.collide(b, dt)
		for k := range b.touches {
			c := &b.contacts[k]
			c.axes = surfaceAxes(c.normal)
			v := c.axes.Apply(e.velocity(b, c.at))
			e.direction(&c.x, b, c.at, c.axes.X, v.X)
			e.direction(&c.y, b, c.at, c.axes.Y, v.Y)
			e.direction(&c.z, b, c.at, c.axes.Z, v.Z+approach(c.gap, dt))
			c.slideInertia = 1 / max(c.x.compliance, c.y.compliance)
			c.liftInertia = 1 / c.z.compliance
			c.impulse = c.axes.Apply(*c.force).Scale(e.carry)
			e.applyImpulse(&c.x, c.impulse.X)
			e.applyImpulse(&c.y, c.impulse.Y)
			e.applyImpulse(&c.z, c.impulse.Z)
			touching = append(touching, c)
		}
	}
	return touching
}

// surfaceAxes turns the world's axes by the least that takes z to a normal, which never points straight down.
func surfaceAxes(n geom.Vec) geom.Mat {
	k := 1 / (1 + n.Z)
	return geom.Mat{
		X: geom.Vec{X: 1 - k*n.X*n.X, Y: -k * n.X * n.Y, Z: -n.X},
		Y: geom.Vec{X: -k * n.X * n.Y, Y: 1 - k*n.Y*n.Y, Z: -n.Y},
		Z: n,
	}
}

// velocity is that of the part of a body that is at a place.
func (e *Engine) velocity(b *body, at geom.Vec) geom.Vec {
	return e.state.Linear.Add(b.linear).Add(b.angular.Cross(at))
}

// direction makes r the row of a push along a unit vector at a point of a body.
func (e *Engine) direction(r *row, b *body, at, unit geom.Vec, speed float64) {
	moment := at.Cross(unit)
	r.base = [baseDOF]float64{unit.X, unit.Y, unit.Z, moment.X, moment.Y, moment.Z}
	clear(r.limb)
	for ; b.parent != nil; b = b.parent {
		r.limb[b.dof-r.first] = b.axis.Dot(moment) + b.axisLinear.Dot(unit)
	}
	e.finish(r, speed)
}

// solveContacts is one sweep over them. The ground only pushes, and friction stays within its cone.
func (e *Engine) solveContacts(touching []*contact) {
	for _, c := range touching {
		was := c.impulse
		z := was.Z - e.speedAfter(&c.z)*c.liftInertia
		if z <= 0 {
			z = 0
			if was.Z == 0 {
				continue
			}
		}
		e.applyImpulse(&c.z, z-was.Z)

		x := was.X - e.speedAfter(&c.x)*c.slideInertia
		y := was.Y - e.speedAfter(&c.y)*c.slideInertia
		if square, most := x*x+y*y, e.friction*z; square > most*most {
			scale := most / math.Sqrt(square)
			x, y = x*scale, y*scale
		}
		e.applyImpulse(&c.x, x-was.X)
		e.applyImpulse(&c.y, y-was.Y)
		c.impulse = geom.Vec{X: x, Y: y, Z: z}
	}
}
