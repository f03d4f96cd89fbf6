package diagnose

import (
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const gravity = 9.81 // m/s²

// model is a robot's description, arranged for inverse dynamics.
type model struct {
	joints []hal.Joint
	base   link
	hull   []hal.Sphere // the base's
	limbs  []limb
	feet   []foot

	// Every threshold is a share of one of these, so that it suits a robot of any size.
	// For a Go2 they are 15.2 kg, 149 N, 0.43 m, 63 N·m and 2 m/s.
	mass, weight, leg, torque, speed float64
}

// link is a rigid body.
type link struct {
	parent, joint int // parent is an index into the limb's links, or -1 for the base
	origin        geom.Frame
	axis          geom.Vec
	mass          float64
	center        geom.Vec
	inertia       geom.Mat
}

// limb is all that hangs from one joint of the base.
type limb struct {
	links []link // parents first
	feet  []int
}

type foot struct {
	// links and joints are those that carry this foot and no other, from the hip down.
	links, joints []int
	center        geom.Vec
	radius        float64
	wheel         bool
}

func newLink(b *hal.Body, parent int) link {
	return link{
		parent: parent, joint: b.Joint, axis: geom.V(b.Axis),
		origin: geom.Frame{Rotation: geom.M(b.Origin.Rotation), Position: geom.V(b.Origin.Position)},
		mass:   b.Mass, center: geom.V(b.Center), inertia: geom.M(b.Inertia),
	}
}

// newModel gives a model with no limbs for a robot whose bodies, masses or feet are not described.
func newModel(d *hal.Description) *model {
	bare := &model{joints: d.Joints}
	for _, j := range d.Joints {
		// Quadrupeds' strongest motors give about two thirds of their weight times a leg's length.
		bare.torque = max(bare.torque, 1.5*float64(j.MaxTorque))
	}
	if len(d.Bodies) == 0 || len(d.Feet) < 2 {
		return bare
	}
	m := &model{joints: d.Joints, base: newLink(&d.Bodies[0], -1), hull: d.Bodies[0].Hull, mass: d.Bodies[0].Mass}
	limbOf, linkOf := make([]int, len(d.Bodies)), make([]int, len(d.Bodies))
	linkOf[0] = -1
	for i := 1; i < len(d.Bodies); i++ {
		b := &d.Bodies[i]
		limbOf[i] = limbOf[b.Parent]
		if b.Parent == 0 {
			limbOf[i] = len(m.limbs)
			m.limbs = append(m.limbs, limb{})
		}
		l := &m.limbs[limbOf[i]]
		linkOf[i] = len(l.links)
		l.links = append(l.links, newLink(b, linkOf[b.Parent]))
		m.mass += b.Mass
	}
	carries := make([]int, len(d.Bodies)) // how many feet each body carries
	for _, f := range d.Feet {
		for b := f.Body; b > 0; b = d.Bodies[b].Parent {
			carries[b]++
		}
	}
	for i, from := range d.Feet {
		f := foot{center: geom.V(from.Sphere.Center), radius: from.Sphere.Radius}
		f.wheel = d.Joints[d.Bodies[from.Body].Joint].Unbounded
		for b := from.Body; b > 0 && carries[b] == 1; b = d.Bodies[b].Parent {
			f.links = slices.Insert(f.links, 0, linkOf[b])
			f.joints = slices.Insert(f.joints, 0, d.Bodies[b].Joint)
		}
		if len(f.joints) < 2 || f.wheel && !from.Wheel {
			return bare
		}
		l := &m.limbs[limbOf[from.Body]]
		l.feet = append(l.feet, i)
		m.feet = append(m.feet, f)
		m.leg = max(m.leg, f.length(l))
	}
	m.weight = m.mass * gravity
	m.torque = m.weight * m.leg
	m.speed = math.Sqrt(gravity * m.leg)
	if !(m.mass > 0 && m.mass < absurd && m.leg > 0 && m.leg < absurd) {
		return bare
	}
	return m
}

// length is that of the straight leg from the hip down, without the sideways offsets along each joint's axis.
func (f *foot) length(l *limb) (length float64) {
	for i, at := range f.links {
		if i == 0 && len(f.links) > 2 {
			continue // the joint that swings the leg sideways
		}
		next := f.center
		if i+1 < len(f.links) {
			next = l.links[f.links[i+1]].origin.Position
		}
		length += next.Across(l.links[at].axis).Norm()
	}
	return length
}

func (m *model) hasBodies() bool { return len(m.limbs) > 0 }

func (m *model) hasWheels() bool {
	return slices.ContainsFunc(m.feet, func(f foot) bool { return f.wheel })
}
