package physics

import "github.com/trotrt/trot/internal/hal/body/geom"

const (
	// shoulder is the share of its radius by which a tyre is rounded off where it meets an edge.
	// A sharp rim on a sharp edge would have no normal.
	shoulder = 0.1
	// edgeSearch is how often the nearest places on a tyre and an edge are improved. At 45° each halves the error.
	edgeSearch = 10
)

// wheel is a cylinder about its body's axis. The places where it touches move over it as it rolls.
type wheel struct {
	center            geom.Vec
	radius, halfWidth float64
	forces            [2][2]geom.Vec // in the last step, from each part of the ground on each rim
}

// rims gives the place on each rim, from the wheel's middle, that is nearest to a surface with this normal.
func (w *wheel) rims(axis, normal geom.Vec) [2]geom.Vec {
	var outward geom.Vec // stays zero for a wheel that lies on its side
	if across := normal.Across(axis); across.Norm() > 1e-6 {
		outward = across.Scale(-w.radius / across.Norm())
	}
	side := axis.Scale(w.halfWidth)
	return [2]geom.Vec{outward.Add(side), outward.Sub(side)}
}

// onEdge gives the place on the tyre that is nearest to an edge along y, and the normal and the gap there.
// Places are from the wheel's middle.
func (w *wheel) onEdge(axis, edge geom.Vec) (at, normal geom.Vec, gap float64) {
	round := shoulder * w.radius
	radius, halfWidth := w.radius-round, max(w.halfWidth-round, 0)
	for range edgeSearch {
		across := edge.Across(axis)
		at = axis.Scale(clamp(edge.Dot(axis), halfWidth)).Add(across.Scale(radius / max(across.Norm(), radius)))
		edge.Y = at.Y
	}
	away := at.Sub(edge)
	gap = away.Norm() - round
	if away.Norm() < 1e-6 || away.Z < 0 { // the edge is deep in the tyre, or at its flank
		away = geom.Vec{X: -edge.X, Z: max(-edge.Z, 1e-6)}
	}
	normal = away.Scale(1 / away.Norm())
	return at.Sub(normal.Scale(round)), normal, gap
}

func (e *Engine) collideWheel(b *body, dt float64) {
	w := b.wheel
	center := b.frame.Point(w.center)
	reach := w.radius + w.halfWidth + lookAhead(e.velocity(b, center), dt)
	last := w.forces
	w.forces = [2][2]geom.Vec{}
	try := func(part, rim int, at, normal geom.Vec, gap float64) {
		at = center.Add(at)
		if !outOfReach(gap, e.velocity(b, at).Dot(normal), dt) {
			w.forces[part][rim] = last[part][rim]
			b.keep(touch{at: at, normal: normal, gap: gap, force: &w.forces[part][rim]})
		}
	}
	for part, t := range e.ground.Near(e.state.Position.Add(center), reach) {
		switch {
		case t.Edge:
			at, normal, gap := w.onEdge(b.axis, t.Normal.Scale(-t.Distance))
			try(part, 0, at, normal, gap)
		case t.Found:
			for rim, at := range w.rims(b.axis, t.Normal) {
				if rim == 0 || w.halfWidth > 0 {
					try(part, rim, at, t.Normal, t.Distance+at.Dot(t.Normal))
				}
			}
		}
	}
}
