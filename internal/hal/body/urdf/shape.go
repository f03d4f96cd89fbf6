package urdf

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// addInertia adds the mass of a link, which stands at a frame of the body.
func addInertia(b *hal.Body, inertial *element, at *geom.Frame) {
	mass := inertial.child("mass").size("value")
	e := inertial.child("inertia")
	frame := inertial.origin(at)
	if mass == 0 {
		return
	}
	xy, xz, yz := e.number("ixy"), e.number("ixz"), e.number("iyz")
	own := geom.M([3][3]float64{{moment(e, "ixx"), xy, xz}, {xy, moment(e, "iyy"), yz}, {xz, yz, moment(e, "izz")}})
	if !semidefinite(own) {
		e.fail("no body has this inertia: ixy, ixz or iyz is too large beside ixx, iyy and izz")
	}

	// The two inertias are moved to their common centre of mass.
	total := b.Mass + mass
	center := geom.V(b.Center).Scale(b.Mass / total).Add(frame.Position.Scale(mass / total))
	sum, turned := geom.M(b.Inertia), frame.Rotation.Turn(&own)
	sum.Add(&turned)
	sum.AddPointMass(b.Mass, geom.V(b.Center).Sub(center))
	sum.AddPointMass(mass, frame.Position.Sub(center))
	b.Mass = total
	b.Center = center.Array()
	b.Inertia = sum.Array()
}

// moment forgives a zero that a CAD export has rounded to just below.
func moment(inertia *element, attr string) float64 {
	if v := inertia.number(attr); v > -1e-9 {
		return max(v, 0)
	}
	return inertia.size(attr)
}

// semidefinite forgives the rounding of a thin rod's inertia to a few digits.
func semidefinite(m geom.Mat) bool {
	slack := 0.01*(m.X.X+m.Y.Y+m.Z.Z) + 1e-6
	m.X.X, m.Y.Y, m.Z.Z = m.X.X+slack, m.Y.Y+slack, m.Z.Z+slack
	return m.X.X*m.Y.Y > m.X.Y*m.X.Y && m.X.Dot(m.Y.Cross(m.Z)) > 0
}

// readHull gives the places where a link, which stands at a frame of its body, can touch a flat floor.
func readHull(l *element, at *geom.Frame) []hal.Sphere {
	var hull []hal.Sphere
	for _, collision := range l.all("collision") {
		frame := collision.origin(at)
		for _, shape := range collision.child("geometry").children {
			for _, s := range shapeHull(shape) {
				hull = append(hull, hal.Sphere{Center: frame.Point(geom.V(s.Center)).Array(), Radius: s.Radius})
			}
		}
		if len(hull) > maxHull {
			break
		}
	}
	return hull
}

func shapeHull(shape *element) []hal.Sphere {
	switch shape.tag {
	case "sphere":
		return []hal.Sphere{{Radius: shape.size("radius")}}
	case "box":
		return corners(geom.Vec{}, shape.vec("size").Scale(0.5))
	case "capsule":
		return rod(shape.size("radius"), shape.size("length")/2)
	case "cylinder":
		radius, half := shape.size("radius"), shape.size("length")/2
		if half >= 2*radius { // on a slender one, round ends differ little, and take 2 points in place of 16
			return rod(radius, half-radius)
		}
		var rims []hal.Sphere
		for i := range 8 {
			s, c := math.Sincos(float64(i) * math.Pi / 4)
			rims = append(rims,
				hal.Sphere{Center: [3]float64{radius * c, radius * s, half}},
				hal.Sphere{Center: [3]float64{radius * c, radius * s, -half}})
		}
		return rims
	}
	return nil
}

func rod(radius, half float64) []hal.Sphere {
	return []hal.Sphere{{Center: [3]float64{2: half}, Radius: radius}, {Center: [3]float64{2: -half}, Radius: radius}}
}

func corners(center, half geom.Vec) []hal.Sphere {
	box := make([]hal.Sphere, 8)
	for i := range box {
		sign := func(bit int) float64 { return float64(i>>bit&1*2 - 1) }
		box[i].Center = center.Add(geom.Vec{X: sign(0) * half.X, Y: sign(1) * half.Y, Z: sign(2) * half.Z}).Array()
	}
	return box
}

// Solid returns the bodies, with shapes for those that had only meshes: the base
// gets a box that spans its hips, a foot its sphere, and any other a ball at its joint.
// A wheel needs none, since its foot has its shape.
func (m *Model) Solid(feet []hal.Foot) []hal.Body {
	bodies := append([]hal.Body(nil), m.Bodies...)
	center, half := m.trunkBox()
	front, back := math.Inf(-1), math.Inf(1)
	for _, s := range bodies[0].Hull {
		front, back = max(front, s.Center[0]+s.Radius), min(back, s.Center[0]-s.Radius)
	}
	if front-back < half.X { // no shapes, or only a camera's
		bodies[0].Hull = append(corners(center, half), bodies[0].Hull...)
	}
	for i := range bodies {
		if bodies[i].Hull == nil {
			bodies[i].Hull = []hal.Sphere{{Radius: half.Z / 3}}
		}
	}
	for _, f := range feet {
		b := &bodies[f.Body]
		if f.Wheel {
			b.Hull = nil
		} else if !reaches(b.Hull, f.Sphere) {
			b.Hull = append([]hal.Sphere{f.Sphere}, b.Hull...)
		}
	}
	return bodies
}

// trunkBox is the middle and the half sizes of a box that spans the hips. Its height is a guess from its length.
func (m *Model) trunkBox() (center, half geom.Vec) {
	var hips []geom.Vec
	for _, b := range m.Bodies {
		if b.Parent == 0 {
			hips = append(hips, geom.V(b.Origin.Position))
		}
	}
	for _, hip := range hips {
		center = center.Add(hip.Scale(1 / float64(len(hips))))
	}
	for _, hip := range hips {
		half.X = max(half.X, math.Abs(hip.X-center.X))
		half.Y = max(half.Y, math.Abs(hip.Y-center.Y))
	}
	half.Z = half.Norm() / 4
	return center, half
}

// reaches reports whether some part of a hull lies as far from the joint as the foot does.
func reaches(hull []hal.Sphere, foot hal.Sphere) bool {
	return len(hull) > 0 && reach(farthest(hull)) >= reach(foot)
}

func reach(s hal.Sphere) float64 { return geom.V(s.Center).Norm() + s.Radius }

func farthest(hull []hal.Sphere) hal.Sphere {
	best := hull[0]
	for _, s := range hull {
		if reach(s) > reach(best) {
			best = s
		}
	}
	return best
}
