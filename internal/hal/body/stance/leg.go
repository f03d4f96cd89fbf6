package stance

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// parallelCosine takes two axes for parallel when they are within about 18°.
	parallelCosine = 0.95
	// leastSteepness is the sine of 6°. A leg whose plane is nearer than that to level cannot lift the body.
	leastSteepness = 0.1
	// shortestLink, in m, tells a thigh or a shank from two joints in one place.
	shortestLink = 1e-3
)

// Frames places every body in the base's frame, for joint angles in the hardware's order.
func Frames(d *hal.Description, angles []float64) []geom.Frame {
	frames := make([]geom.Frame, len(d.Bodies))
	Place(frames, d, angles)
	return frames
}

// Place is Frames without the allocation.
func Place(frames []geom.Frame, d *hal.Description, angles []float64) {
	frames[0].Rotation = geom.Identity()
	for i := 1; i < len(frames); i++ {
		b := &d.Bodies[i]
		offset := geom.Frame{Rotation: geom.M(b.Origin.Rotation), Position: geom.V(b.Origin.Position)}
		origin := frames[b.Parent].Then(&offset)
		frames[i] = origin.Then(&geom.Frame{Rotation: geom.About(geom.V(b.Axis), angles[b.Joint])})
	}
}

// leg is a hip and a knee with parallel axes, seen in the plane that they move in.
// A point of the plane is a complex number: forward of the hip, and above it.
type leg struct {
	hip, knee         int     // joints
	hipSign, kneeSign float64 // +1 where a rising angle turns forward to up
	thigh, shank      complex128
	hipHeight, sole   float64 // of the hip over the base's origin; of the foot's centre over the floor
}

// findKnee returns the bodies on a foot's hip and knee: the first two in a row with parallel axes.
func findKnee(d *hal.Description, foot hal.Foot) (hip, knee int, ok bool) {
	frames := Frames(d, make([]float64, len(d.Joints)))
	for b := foot.Body; d.Bodies[b].Parent > 0; b = d.Bodies[b].Parent {
		parent := d.Bodies[b].Parent
		if math.Abs(axis(d, frames, b).Dot(axis(d, frames, parent))) > parallelCosine {
			hip, knee, ok = parent, b, true
		}
	}
	return hip, knee, ok
}

func axis(d *hal.Description, frames []geom.Frame, body int) geom.Vec {
	return frames[body].Rotation.Apply(geom.V(d.Bodies[body].Axis))
}

// findLegs measures the legs that have a knee, with their other joints at the given angles.
func findLegs(d *hal.Description, angles []float64) []leg {
	var legs []leg
	for _, foot := range d.Feet {
		hip, knee, ok := findKnee(d, foot)
		if !ok {
			continue
		}
		l := leg{hip: d.Bodies[hip].Joint, knee: d.Bodies[knee].Joint, sole: foot.Sphere.Radius}
		zeroed := slices.Clone(angles)
		zeroed[l.hip], zeroed[l.knee] = 0, 0
		frames := Frames(d, zeroed)

		// The plane that the leg moves in.
		normal := axis(d, frames, hip)
		up := geom.Vec{Z: 1}.Across(normal)
		if up.Norm() < leastSteepness {
			continue
		}
		up = up.Scale(1 / up.Norm())
		forward := up.Cross(normal)
		l.hipSign = 1
		if forward.X < 0 {
			forward, l.hipSign = forward.Scale(-1), -1
		}
		l.kneeSign = math.Copysign(1, l.hipSign*normal.Dot(axis(d, frames, knee)))

		flat := func(v geom.Vec) complex128 { return complex(v.Dot(forward), v.Dot(up)) }
		l.thigh = flat(frames[knee].Position.Sub(frames[hip].Position))
		l.shank = flat(frames[foot.Body].Point(geom.V(foot.Sphere.Center)).Sub(frames[knee].Position))
		l.hipHeight = frames[hip].Position.Z
		if min(cmplx.Abs(l.thigh), cmplx.Abs(l.shank)) > shortestLink {
			legs = append(legs, l)
		}
	}
	return legs
}

func (l *leg) length() float64 { return cmplx.Abs(l.thigh) + cmplx.Abs(l.shank) }

// foot is where the foot is at these angles.
func (l *leg) foot(hip, knee float64) complex128 {
	return turn(l.hipSign*hip) * (l.thigh + turn(l.kneeSign*knee)*l.shank)
}

// bend is the shank's angle from straight: positive when the knee points backward.
func (l *leg) bend(knee float64) float64 {
	return cmplx.Phase(turn(l.kneeSign*knee) * l.shank / l.thigh)
}

// solve gives the angles, up to whole turns, that put the foot at a point with the knee bent to the sign of side.
func (l *leg) solve(at complex128, side float64) (hip, knee float64, ok bool) {
	a, b, c := cmplx.Abs(l.thigh), cmplx.Abs(l.shank), cmplx.Abs(at)
	cos := (c*c - a*a - b*b) / (2 * a * b) // of the knee's bend, by the law of cosines
	if math.Abs(cos) > 1 {
		return 0, 0, false
	}
	knee = l.kneeSign * (math.Copysign(math.Acos(cos), side) - l.bend(0))
	return l.hipSign * cmplx.Phase(at/l.foot(0, knee)), knee, true
}

func turn(angle float64) complex128 { return cmplx.Rect(1, angle) }
