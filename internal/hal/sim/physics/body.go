package physics

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// body is a hal.Body and its working values. Those are in the world's axes, about the base's
// origin, and as seen when moving along with that origin, so that no step needs a change of frame.
type body struct {
	parent     *body
	joint, dof int
	foot       int // or -1
	limb       int // the first dof past the base that moves the body
	origin     geom.Frame
	localAxis  geom.Vec
	mass       float64
	center     geom.Vec
	inertia    geom.Mat
	hull       []point
	rods       []rod
	wheel      *wheel // in place of a hull, or nil

	frame geom.Frame
	// Each of these pairs is a spatial vector.
	axis, axisLinear        geom.Vec // the motion that a unit speed of the joint gives
	angular, linear         geom.Vec // velocity
	biasAngular, biasLinear geom.Vec // acceleration, if all joint speeds stayed as they are
	torque, force           geom.Vec // what that acceleration takes, with all below
	// The inertia of the body with all below it.
	totalMass    float64
	totalMoment  geom.Vec
	totalInertia geom.Mat

	drive    drive
	contacts []contact
	touches  int // how many of them are in use
}

func newBodies(d *hal.Description) []body {
	bodies := make([]body, len(d.Bodies))
	for i, from := range d.Bodies {
		b := &bodies[i]
		*b = body{
			joint: from.Joint, dof: baseDOF + i - 1, limb: baseDOF + max(i-1, 0), foot: -1,
			origin:    geom.Frame{Rotation: geom.M(from.Origin.Rotation), Position: geom.V(from.Origin.Position)},
			localAxis: geom.V(from.Axis), mass: from.Mass, center: geom.V(from.Center), inertia: geom.M(from.Inertia),
		}
		if i > 0 {
			b.parent = &bodies[from.Parent]
		}
		if from.Parent > 0 {
			b.limb = b.parent.limb
		}
		for _, s := range from.Hull {
			b.hull = append(b.hull, point{center: geom.V(s.Center), radius: s.Radius})
		}
		b.drive.row = newRow(b)
		b.contacts = newContacts(b)
	}
	for i, f := range d.Feet {
		b := &bodies[f.Body]
		b.foot = i
		if f.Wheel {
			b.hull = nil
			b.wheel = &wheel{center: geom.V(f.Sphere.Center), radius: f.Sphere.Radius, halfWidth: f.Width / 2}
		}
	}
	return bodies
}

// place finds each body's frame, motion, inertia and the force that its motion and weight take. That is the
// recursive Newton-Euler algorithm, with gravity as an upward acceleration of the base.
func (e *Engine) place() {
	s := &e.state
	base := &e.bodies[0]
	base.frame.Rotation = s.Orientation.Mat()
	base.angular = s.Angular
	base.biasLinear = geom.Vec{Z: Gravity}
	base.startTotals()

	for i := 1; i < len(e.bodies); i++ {
		b := &e.bodies[i]
		p := b.parent
		turn := geom.About(b.localAxis, s.Angle[b.joint])
		turn = b.origin.Rotation.Mul(&turn)
		b.frame.Rotation = p.frame.Rotation.Mul(&turn)
		b.frame.Position = p.frame.Point(b.origin.Position)
		b.axis = b.frame.Rotation.Apply(b.localAxis)
		b.axisLinear = b.frame.Position.Cross(b.axis)

		jointAngular, jointLinear := b.axis.Scale(s.Speed[b.joint]), b.axisLinear.Scale(s.Speed[b.joint])
		b.angular = p.angular.Add(jointAngular)
		b.linear = p.linear.Add(jointLinear)
		b.biasAngular = p.biasAngular.Add(p.angular.Cross(jointAngular))
		b.biasLinear = p.biasLinear.Add(p.angular.Cross(jointLinear)).Add(p.linear.Cross(jointAngular))
		b.startTotals()
	}

	for i := len(e.bodies) - 1; i > 0; i-- {
		b := &e.bodies[i]
		p := b.parent
		p.torque, p.force = p.torque.Add(b.torque), p.force.Add(b.force)
		p.totalMass += b.totalMass
		p.totalMoment = p.totalMoment.Add(b.totalMoment)
		p.totalInertia.Add(&b.totalInertia)
	}
}

// startTotals sets the totals to the body's own share.
func (b *body) startTotals() {
	center := b.frame.Point(b.center)
	b.totalMass = b.mass
	b.totalMoment = center.Scale(b.mass)
	b.totalInertia = b.frame.Rotation.Turn(&b.inertia)
	b.totalInertia.AddPointMass(b.mass, center)

	angularMomentum, linearMomentum := b.momentum(b.angular, b.linear)
	torque, force := b.momentum(b.biasAngular, b.biasLinear)
	b.torque = torque.Add(b.angular.Cross(angularMomentum)).Add(b.linear.Cross(linearMomentum))
	b.force = force.Add(b.angular.Cross(linearMomentum))
}

// momentum is the total inertia times a motion, whose angular part is w and whose linear part is v.
func (b *body) momentum(w, v geom.Vec) (angular, linear geom.Vec) {
	angular = b.totalInertia.Apply(w).Add(b.totalMoment.Cross(v))
	linear = v.Scale(b.totalMass).Add(w.Cross(b.totalMoment))
	return angular, linear
}

// put sets the base's six entries of a vector.
func put(to *[maxDOF]float64, linear, angular geom.Vec) {
	to[0], to[1], to[2], to[3], to[4], to[5] = linear.X, linear.Y, linear.Z, angular.X, angular.Y, angular.Z
}

// buildMass is the composite rigid body algorithm.
func (e *Engine) buildMass() {
	base := &e.bodies[0]
	for i, unit := range [3]geom.Vec{{X: 1}, {Y: 1}, {Z: 1}} {
		put(&e.factor[i], unit.Scale(base.totalMass), geom.Vec{})
		put(&e.factor[3+i], unit.Cross(base.totalMoment), base.totalInertia.Apply(unit))
	}
	for i := 1; i < len(e.bodies); i++ {
		b := &e.bodies[i]
		line := &e.factor[b.dof]
		angular, linear := b.momentum(b.axis, b.axisLinear)
		put(line, linear, angular)
		for up := b; up != base; up = up.parent {
			line[up.dof] = up.axis.Dot(angular) + up.axisLinear.Dot(linear)
		}
		line[b.dof] += float64(e.joints[b.joint].Armature)
	}
}

// applyBias starts the change of velocity with what gravity and the robot's own motion cause.
func (e *Engine) applyBias(dt float64) {
	base := &e.bodies[0]
	put(&e.change, base.force.Scale(-dt), base.torque.Scale(-dt))
	for i := 1; i < len(e.bodies); i++ {
		b := &e.bodies[i]
		e.change[b.dof] = -dt * (b.axis.Dot(b.torque) + b.axisLinear.Dot(b.force))
	}
	e.reduce((*[baseDOF]float64)(e.change[:]), e.change[baseDOF:baseDOF+len(e.joints)], baseDOF)
}
