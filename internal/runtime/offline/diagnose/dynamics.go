package diagnose

import (
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// motion is that of a body during a step. It is in the world's axes, as seen from the base's origin,
// except that the acceleration is what an accelerometer would feel.
type motion struct {
	rotation                         geom.Mat
	position, velocity, acceleration geom.Vec
	omega, alpha                     geom.Vec // the angular velocity and acceleration
}

// wrench is a force, and a moment about the base's origin.
type wrench struct{ force, moment geom.Vec }

func (w wrench) add(v wrench) wrench { return wrench{w.force.Add(v.force), w.moment.Add(v.moment)} }

// accelerationAt is that of the point at an offset from the body's origin.
func (b *motion) accelerationAt(offset geom.Vec) geom.Vec {
	return b.acceleration.Add(b.alpha.Cross(offset)).Add(b.omega.Cross(b.omega.Cross(offset)))
}

// pointNeeds is what a point mass takes to move with the body.
func (b *motion) pointNeeds(mass float64, at geom.Vec) wrench {
	offset := b.rotation.Apply(at)
	force := b.accelerationAt(offset).Scale(mass)
	return wrench{force, b.position.Add(offset).Cross(force)}
}

// needs is what a link takes to move so, by Newton's and Euler's laws.
func (b *motion) needs(l *link) wrench {
	w := b.pointNeeds(l.mass, l.center)
	omega, alpha := b.rotation.Undo(b.omega), b.rotation.Undo(b.alpha)
	own := l.inertia.Apply(alpha).Add(omega.Cross(l.inertia.Apply(omega)))
	w.moment = w.moment.Add(b.rotation.Apply(own))
	return w
}

// follow makes b the motion of a link whose parent and joint move as given. It returns the joint's axis.
func (b *motion) follow(parent *motion, l *link, angle, speed, acceleration float64) (axis geom.Vec) {
	turn := geom.About(l.axis, angle)
	turn = l.origin.Rotation.Mul(&turn)
	offset := parent.rotation.Apply(l.origin.Position)
	b.rotation = parent.rotation.Mul(&turn)
	b.position = parent.position.Add(offset)
	b.velocity = parent.velocity.Add(parent.omega.Cross(offset))
	b.acceleration = parent.accelerationAt(offset)
	axis = b.rotation.Apply(l.axis)
	b.omega = parent.omega.Add(axis.Scale(speed))
	b.alpha = parent.alpha.Add(axis.Scale(acceleration)).Add(parent.omega.Cross(axis.Scale(speed)))
	return axis
}

// sole is the place where a foot would touch a level floor, and the velocity of the foot's own surface there.
// That is zero for a ball or a wheel that rolls without sliding.
type sole struct{ position, velocity geom.Vec }

func (f *foot) sole(b *motion, axis geom.Vec) sole {
	down := geom.Vec{Z: -1}
	if across := down.Across(axis); f.wheel && across.Norm() > 0 {
		down = across.Scale(1 / across.Norm())
	}
	offset := b.rotation.Apply(f.center).Add(down.Scale(f.radius))
	return sole{b.position.Add(offset), b.velocity.Add(b.omega.Cross(offset))}
}

// invertLevers turns the columns of a leg's Jacobian into the force at the foot that a unit of each joint's torque
// stands for, by least squares. slack, a length, keeps that finite for a straight leg or one with two joints.
func invertLevers(levers []geom.Vec, slack float64) {
	s := slack * slack
	m := geom.Mat{X: geom.Vec{X: s}, Y: geom.Vec{Y: s}, Z: geom.Vec{Z: s}}
	for _, l := range levers {
		m.Add(&geom.Mat{X: l.Scale(l.X), Y: l.Scale(l.Y), Z: l.Scale(l.Z)})
	}
	adjugate := geom.Mat{X: m.Y.Cross(m.Z), Y: m.Z.Cross(m.X), Z: m.X.Cross(m.Y)}
	scale := 1 / m.X.Dot(adjugate.X)
	for i, l := range levers {
		levers[i] = adjugate.Apply(l).Scale(scale)
	}
}
