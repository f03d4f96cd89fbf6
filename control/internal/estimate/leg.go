package estimate

import (
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

// leg is the chain from a foot back to the base.
type leg struct {
	links  []link // from the foot
	center vec.V
	radius float32
	wheel  bool
	at     vec.V // as last measured: a foot's centre, or where a wheel touches
}

// link is a joint, and where it sits on the body above it.
type link struct {
	joint        int
	offset, axis vec.V
	rotation     vec.M
	rotated      bool // rotation is not the identity
	// This tick's joint axis and the foot's speed per unit of joint speed, in the base frame.
	spin, lever vec.V
}

func newLeg(d *hal.Description, foot hal.Foot) leg {
	l := leg{center: vec.Of(foot.Sphere.Center), radius: float32(foot.Sphere.Radius), wheel: foot.Wheel}
	for b := foot.Body; b > 0; b = d.Bodies[b].Parent {
		body := &d.Bodies[b]
		r := &body.Origin.Rotation
		l.links = append(l.links, link{
			joint:    body.Joint,
			offset:   vec.Of(body.Origin.Position),
			axis:     vec.Of(body.Axis),
			rotation: vec.M{X: vec.Of(r[0]), Y: vec.Of(r[1]), Z: vec.Of(r[2])},
			rotated:  *r != [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
		})
	}
	return l
}

// onRight reports whether the leg meets the base to the right of its middle.
func (l *leg) onRight() bool { return len(l.links) > 0 && l.links[len(l.links)-1].offset.Y < 0 }

// place returns the foot's centre in the base frame, and leaves the Jacobian in the links.
func (l *leg) place(q *[hal.MaxJoints]float32) vec.V {
	foot := l.center
	for i := range l.links {
		k := &l.links[i]
		angle := q[k.joint]
		if l.wheel && i == 0 { // a wheel is the same at any angle, and its angle grows past all precision
			angle = 0
		}
		sin, cos := vec.SinCos(angle)
		k.spin, k.lever = k.axis, k.axis.Cross(foot)
		turn := vec.Rotation(k.axis, sin, cos)
		if k.rotated {
			turn = k.rotation.Times(&turn)
		}
		for j := range l.links[:i+1] {
			below := &l.links[j]
			below.spin, below.lever = turn.Apply(below.spin), turn.Apply(below.lever)
		}
		foot = turn.Apply(foot).Add(k.offset)
	}
	return foot
}

// measure returns the base velocity at which this foot would not slip, and the force with which the joint torques
// press it along down. A wheel meets a ground that lies along into.
func (l *leg) measure(st *hal.State, torque *[hal.MaxJoints]float32, down, into vec.V) (velocity vec.V, force float32) {
	foot := l.place(&st.Position)
	if l.wheel {
		foot = foot.Add(l.toRim(into))
	}
	l.at = foot

	gyro := vec.Of(st.Gyro)
	speed, spin := gyro.Cross(foot), gyro
	// The force comes from the torques by least squares, which suits a leg of any length.
	// A small diagonal keeps a straight knee solvable.
	const stiffening = 1e-5 // m²
	normal := vec.M{X: vec.V{X: stiffening}, Y: vec.V{Y: stiffening}, Z: vec.V{Z: stiffening}}
	var moment vec.V
	for i := range l.links {
		k := &l.links[i]
		speed = speed.Add(k.lever.Scale(st.Velocity[k.joint]))
		spin = spin.Add(k.spin.Scale(st.Velocity[k.joint]))
		moment = moment.Add(k.lever.Scale(torque[k.joint]))
		normal.X = normal.X.Add(k.lever.Scale(k.lever.X))
		normal.Y = normal.Y.Add(k.lever.Scale(k.lever.Y))
		normal.Z = normal.Z.Add(k.lever.Scale(k.lever.Z))
	}
	if !l.wheel { // a foot rolls too: what stands still is its lowest point, not its centre
		speed = speed.Add(spin.Cross(down.Scale(l.radius)))
	}
	return speed.Scale(-1), normal.Solve(moment).Dot(down)
}
