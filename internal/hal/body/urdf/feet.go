package urdf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/safetext"
)

// Feet finds the ends of the legs. Where there are more limbs than four, as with an
// arm or a head, links named as feet come first, and then limbs far from the middle.
func (m *Model) Feet() []hal.Foot {
	var feet []hal.Foot
	for i := 1; i < len(m.Bodies); i++ {
		if m.IsLast(i) {
			feet = append(feet, m.tip(i))
		}
	}
	score := func(f hal.Foot) float64 {
		hip, joints := &m.Bodies[f.Body], 1.0
		for ; hip.Parent > 0; joints++ {
			hip = &m.Bodies[hip.Parent]
		}
		// Legs have a knee, and stand off the centre line, where arms, heads and tails are. The weights make a name
		// count for more than a knee, and a knee for more than any distance in metres.
		s := min(joints, 2)*10 + max(hip.Origin.Position[1], -hip.Origin.Position[1])
		if namedAsFoot(f.Name) {
			s += 100
		}
		return s
	}
	slices.SortStableFunc(feet, func(a, b hal.Foot) int { return cmp.Compare(score(b), score(a)) })
	return feet[:min(len(feet), hal.MaxFeet)]
}

// Foot is the foot that a named link is, or ends in.
func (m *Model) Foot(name string) (hal.Foot, error) {
	var names []string
	for _, l := range m.links {
		switch {
		case l.body == 0:
		case l.name != name:
			names = append(names, l.name)
		case name == m.Bodies[l.body].Name:
			return m.tip(l.body), nil
		default:
			return l.foot(), nil
		}
	}
	return hal.Foot{}, fmt.Errorf("no leg has a link %.60q; did you mean %q?", name, safetext.Nearest(name, names))
}

func namedAsFoot(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "foot") || strings.Contains(name, "toe") || strings.Contains(name, "paw")
}

// tip is the part of a body that is named as a foot, or else lies farthest from its joint.
func (m *Model) tip(body int) hal.Foot {
	b := &m.Bodies[body]
	best := hal.Foot{Name: b.Name, Body: body}
	for _, l := range m.links {
		if l.body != body {
			continue
		}
		f := l.foot()
		better := reach(f.Sphere) > reach(best.Sphere)
		if namedAsFoot(f.Name) != namedAsFoot(best.Name) {
			better = namedAsFoot(f.Name)
		}
		if better {
			best = f
		}
	}
	// With only a mesh to go by, take the shank for an even rod.
	if center := geom.V(b.Center); reach(best.Sphere) < center.Norm() {
		best.Sphere = hal.Sphere{Center: center.Scale(2).Array()}
	}
	return best
}

// foot is the link's far end: a sphere, the middle of its farthest corners, or else its origin.
func (l *link) foot() hal.Foot {
	f := hal.Foot{Name: l.name, Body: l.body, Sphere: hal.Sphere{Center: l.origin.Array()}}
	if len(l.hull) == 0 {
		return f
	}
	f.Sphere = farthest(l.hull)
	if f.Sphere.Radius > 0 {
		return f
	}
	var sum geom.Vec
	var count float64
	for _, s := range l.hull {
		if reach(s) > 0.9*reach(f.Sphere) { // a corner of the far face, even one that is a little tilted
			sum = sum.Add(geom.V(s.Center))
			count++
		}
	}
	f.Sphere.Center = sum.Scale(1 / max(count, 1)).Array()
	return f
}
