package geom

import "math"

// About is the rotation by an angle about a unit axis.
func About(axis Vec, angle float64) Mat {
	s, c := math.Sincos(angle)
	t, u := axis.Scale(1-c), axis.Scale(s)
	return Mat{
		t.Scale(axis.X).Add(Vec{c, -u.Z, u.Y}),
		t.Scale(axis.Y).Add(Vec{u.Z, c, -u.X}),
		t.Scale(axis.Z).Add(Vec{-u.Y, u.X, c}),
	}
}

// RollPitchYaw is the rotation about the fixed x, y and z axes, in that order.
func RollPitchYaw(angles Vec) Mat {
	x, y, z := About(Vec{X: 1}, angles.X), About(Vec{Y: 1}, angles.Y), About(Vec{Z: 1}, angles.Z)
	yx := y.Mul(&x)
	return z.Mul(&yx)
}

// Quat is a unit quaternion.
type Quat struct{ W, X, Y, Z float64 }

// Mat is the same rotation as a matrix.
func (q Quat) Mat() Mat {
	return Mat{
		Vec{1 - 2*(q.Y*q.Y+q.Z*q.Z), 2 * (q.X*q.Y - q.W*q.Z), 2 * (q.X*q.Z + q.W*q.Y)},
		Vec{2 * (q.X*q.Y + q.W*q.Z), 1 - 2*(q.X*q.X+q.Z*q.Z), 2 * (q.Y*q.Z - q.W*q.X)},
		Vec{2 * (q.X*q.Z - q.W*q.Y), 2 * (q.Y*q.Z + q.W*q.X), 1 - 2*(q.X*q.X+q.Y*q.Y)},
	}
}

// Mul is the rotation r, and then q.
func (q Quat) Mul(r Quat) Quat {
	a, b := Vec{q.X, q.Y, q.Z}, Vec{r.X, r.Y, r.Z}
	v := b.Scale(q.W).Add(a.Scale(r.W)).Add(a.Cross(b))
	return Quat{q.W*r.W - a.Dot(b), v.X, v.Y, v.Z}
}

// Turned is q after a further, small rotation, given as axis times angle in the world's frame.
func (q Quat) Turned(by Vec) Quat {
	half, v := by.Scale(0.5), Vec{q.X, q.Y, q.Z}
	w := q.W - half.Dot(v)
	v = v.Add(half.Scale(q.W)).Add(half.Cross(v))
	s := 1 / math.Sqrt(w*w+v.Dot(v))
	return Quat{w * s, v.X * s, v.Y * s, v.Z * s}
}

// Q takes a sensor's reading: w, x, y, z.
func Q(a [4]float32) Quat { return Quat{float64(a[0]), float64(a[1]), float64(a[2]), float64(a[3])} }

// Narrow undoes Q.
func (q Quat) Narrow() [4]float32 {
	return [4]float32{float32(q.W), float32(q.X), float32(q.Y), float32(q.Z)}
}
