package urdf

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// endlessRange, in rad each way, is far past any end stop. Some files give a wheel such limits as ±1e6.
	endlessRange = 100
	// offCentre is how far from the axle a wheel's mass or outline may be centred, as a share of its size.
	// A published wheel has 0.02, and a shank 0.7 or more.
	offCentre = 0.15
)

// IsWheel reports whether a body is last on its limb, turns without end, and is round about its joint.
// A thigh or a knee that the file leaves unlimited is not.
func (m *Model) IsWheel(body int) bool {
	b := &m.Bodies[body]
	if !m.endless[body] || !m.IsLast(body) || b.Mass == 0 && len(b.Hull) == 0 {
		return false
	}
	axis, inertia := geom.V(b.Axis), geom.M(b.Inertia)
	if b.Mass > 0 {
		gyration := math.Sqrt(inertia.Apply(axis).Dot(axis) / b.Mass)
		if geom.V(b.Center).Across(axis).Norm() > offCentre*gyration {
			return false
		}
	}
	if len(b.Hull) > 0 {
		_, round := tyre(b)
		return round
	}
	// With only meshes, a link such as a foot may still show that the body reaches out.
	for _, l := range m.links {
		if l.body == body && namedAsFoot(l.name) && l.origin.Across(axis).Norm() > 1e-3 {
			return false
		}
	}
	return true
}

// IsLast reports whether no joint hangs from a body.
func (m *Model) IsLast(body int) bool {
	for _, b := range m.Bodies {
		if b.Parent == body {
			return false
		}
	}
	return true
}

// Wheel is the body as a wheel. If it has no round shape to go by, it is a disc
// through its centre of mass, with no radius, and not yet marked as a wheel.
func (m *Model) Wheel(body int) hal.Foot {
	b := &m.Bodies[body]
	foot, round := tyre(b)
	if !round {
		axis := geom.V(b.Axis)
		foot = hal.Foot{Sphere: hal.Sphere{Center: axis.Scale(axis.Dot(geom.V(b.Center))).Array()}}
	}
	foot.Name, foot.Body = b.Name, body
	return foot
}

// tyre measures the parts of a hull that are farthest from the axle, and reports whether they surround it.
func tyre(b *hal.Body) (foot hal.Foot, round bool) {
	axis := geom.V(b.Axis)
	outer := func(s hal.Sphere) float64 { return geom.V(s.Center).Across(axis).Norm() + s.Radius }
	var widest float64
	for _, s := range b.Hull {
		widest = max(widest, outer(s))
	}
	var sum geom.Vec
	var count, radii float64
	left, right := math.Inf(-1), math.Inf(1)
	for _, s := range b.Hull {
		if outer(s) < 0.95*widest { // a hub; the slack is for a cylinder that was turned by 1.57
			continue
		}
		along := axis.Dot(geom.V(s.Center))
		left, right = max(left, along), min(right, along)
		sum = sum.Add(geom.V(s.Center))
		radii += outer(s)
		count++
	}
	if widest == 0 || sum.Across(axis).Norm() > offCentre*widest*count {
		return hal.Foot{}, false
	}
	middle := hal.Sphere{Center: axis.Scale((left + right) / 2).Array(), Radius: radii / count}
	return hal.Foot{Wheel: true, Sphere: middle, Width: left - right}, true
}
