// Package geom is the three-dimensional arithmetic of robot files and the
// simulator. Its types are structs because Go keeps those, unlike arrays, in registers.
package geom

import "math"

// Vec is a vector or a point.
type Vec struct{ X, Y, Z float64 }

// V converts from the form that package hal uses.
func V(a [3]float64) Vec { return Vec{a[0], a[1], a[2]} }

// Array converts to the form that package hal uses.
func (a Vec) Array() [3]float64 { return [3]float64{a.X, a.Y, a.Z} }

// Widen takes a sensor's reading.
func Widen(a [3]float32) Vec { return Vec{float64(a[0]), float64(a[1]), float64(a[2])} }

// Narrow is the vector as a sensor's reading.
func (a Vec) Narrow() [3]float32 { return [3]float32{float32(a.X), float32(a.Y), float32(a.Z)} }

// Add is a + b.
func (a Vec) Add(b Vec) Vec { return Vec{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub is a − b.
func (a Vec) Sub(b Vec) Vec { return Vec{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Scale is s·a.
func (a Vec) Scale(s float64) Vec { return Vec{a.X * s, a.Y * s, a.Z * s} }

// Dot is a · b.
func (a Vec) Dot(b Vec) float64 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// Cross is a × b.
func (a Vec) Cross(b Vec) Vec {
	return Vec{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

// Norm is the length.
func (a Vec) Norm() float64 { return math.Sqrt(a.Dot(a)) }

// Across is the part of a that is perpendicular to a unit axis.
func (a Vec) Across(axis Vec) Vec { return a.Sub(axis.Scale(a.Dot(axis))) }

// Mat is a matrix, by rows.
type Mat struct{ X, Y, Z Vec }

// M converts from the form that package hal uses.
func M(a [3][3]float64) Mat { return Mat{V(a[0]), V(a[1]), V(a[2])} }

// Array converts to the form that package hal uses.
func (m *Mat) Array() [3][3]float64 { return [3][3]float64{m.X.Array(), m.Y.Array(), m.Z.Array()} }

// Identity is the rotation that changes nothing.
func Identity() Mat { return Mat{Vec{X: 1}, Vec{Y: 1}, Vec{Z: 1}} }

// Apply is m·v.
func (m *Mat) Apply(v Vec) Vec { return Vec{m.X.Dot(v), m.Y.Dot(v), m.Z.Dot(v)} }

// Undo is mᵀ·v, which for a rotation is the inverse of Apply.
func (m *Mat) Undo(v Vec) Vec {
	return Vec{
		m.X.X*v.X + m.Y.X*v.Y + m.Z.X*v.Z,
		m.X.Y*v.X + m.Y.Y*v.Y + m.Z.Y*v.Z,
		m.X.Z*v.X + m.Y.Z*v.Y + m.Z.Z*v.Z,
	}
}

// Mul is m·n.
func (m *Mat) Mul(n *Mat) Mat { return Mat{n.Undo(m.X), n.Undo(m.Y), n.Undo(m.Z)} }

// Add adds n to m.
func (m *Mat) Add(n *Mat) {
	m.X = m.X.Add(n.X)
	m.Y = m.Y.Add(n.Y)
	m.Z = m.Z.Add(n.Z)
}

// Turn is m·inertia·mᵀ: an inertia tensor after the rotation m.
func (m *Mat) Turn(inertia *Mat) Mat {
	x, y, z := inertia.Apply(m.X), inertia.Apply(m.Y), inertia.Apply(m.Z)
	xy, xz, yz := x.Dot(m.Y), x.Dot(m.Z), y.Dot(m.Z)
	return Mat{Vec{x.Dot(m.X), xy, xz}, Vec{xy, y.Dot(m.Y), yz}, Vec{xz, yz, z.Dot(m.Z)}}
}

// AddPointMass adds to an inertia tensor that of a mass at p.
func (m *Mat) AddPointMass(mass float64, p Vec) {
	h := p.Scale(mass)
	d := h.Dot(p)
	m.X = m.X.Add(Vec{X: d}).Sub(h.Scale(p.X))
	m.Y = m.Y.Add(Vec{Y: d}).Sub(h.Scale(p.Y))
	m.Z = m.Z.Add(Vec{Z: d}).Sub(h.Scale(p.Z))
}

// Frame places a child in its parent: parent = Rotation·child + Position.
type Frame struct {
	Rotation Mat
	Position Vec
}

// Point takes a point of the child to the parent.
func (f *Frame) Point(p Vec) Vec { return f.Rotation.Apply(p).Add(f.Position) }

// Then places a frame, given in the child, in the parent.
func (f *Frame) Then(g *Frame) Frame { return Frame{f.Rotation.Mul(&g.Rotation), f.Point(g.Position)} }
