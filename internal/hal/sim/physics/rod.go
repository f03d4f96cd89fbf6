package physics

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// rodRadius, in m, is about a small robot's shank. It is enough to keep an edge from crossing a rod within a step.
	rodRadius = 0.01
	// maxRods bounds the cost of a base that is drawn with many boxes. The first is the trunk, as a rule.
	maxRods = 16
)

// rod is a straight stretch of a body. A hull has only corners and balls, between which a stair's edge would pass.
type rod struct {
	from, to geom.Vec
	// ball slides along the rod to where an edge is nearest.
	ball point
}

// addRods gives each limb a rod from its joint to the next joint or its foot, and the base one for each
// lengthwise edge of its boxes.
func addRods(bodies []body, d *hal.Description) {
	add := func(b *body, from, to geom.Vec) {
		if b.wheel == nil && to.Sub(from).Norm() > 2*rodRadius {
			b.rods = append(b.rods, rod{from: from, to: to, ball: point{radius: rodRadius}})
		}
	}
	for _, b := range d.Bodies {
		if b.Parent > 0 {
			add(&bodies[b.Parent], geom.Vec{}, geom.V(b.Origin.Position))
		}
	}
	for _, f := range d.Feet {
		// The rod ends short of the foot, so that it never stands in for a small one.
		foot := geom.V(f.Sphere.Center)
		add(&bodies[f.Body], geom.Vec{}, foot.Scale(1-2*rodRadius/max(foot.Norm(), 2*rodRadius)))
	}
	base := &bodies[0]
	for _, back := range base.hull {
		for _, front := range base.hull {
			span := front.center.Sub(back.center)
			corners := back.radius == 0 && front.radius == 0
			lengthwise := math.Hypot(span.Y, span.Z) < 0.01*span.X
			if corners && lengthwise && len(base.rods) < maxRods {
				// The rod lies within the box, so that its ball reaches no further than the box does.
				inward := math.Copysign(rodRadius, base.center.Z-back.center.Z)
				from := back.center.Add(geom.Vec{X: rodRadius, Z: inward})
				to := front.center.Add(geom.Vec{X: -rodRadius, Z: inward})
				add(base, from, to)
			}
		}
	}
}

func (e *Engine) collideRod(b *body, r *rod, dt float64) {
	origin := e.state.Position
	share, ok := e.ground.Crest(origin.Add(b.frame.Point(r.from)), origin.Add(b.frame.Point(r.to)))
	if !ok {
		r.ball.forces = [2]geom.Vec{}
		return
	}
	r.ball.center = r.from.Add(r.to.Sub(r.from).Scale(share))
	e.collideSphere(b, &r.ball, dt)
}
