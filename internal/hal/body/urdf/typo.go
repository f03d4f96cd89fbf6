package urdf

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/safetext"
)

const (
	// A flat plate is just at the limit of its moments, and a file's rounding can take it this share past that.
	momentSlack = 0.05
	// leastMoment, in kg·m², is below what moves any robot. Placeholder links have all manner of figures under it.
	leastMoment = 1e-5
	// Makers' left and right parts differ by up to a tenth in mass and a fifth in inertia. A slipped digit gives ten.
	twinMassRatio, twinInertiaRatio = 1.5, 3
	// twinMiss is how far a joint may be from its twin's mirror image, as a share of the distance between the two.
	twinMiss = 0.1
	// maxDoubts keeps a file that is wrong throughout from filling the screen.
	maxDoubts = 8
)

func (m *Model) doubt(format string, args ...any) {
	if len(m.Doubts) < maxDoubts {
		m.Doubts = append(m.Doubts, safetext.Sprintf(format, args...))
	}
}

// checkMoments finds an inertia that no spread of mass has: about any three axes, no moment exceeds the other two.
func (m *Model) checkMoments(l *element) {
	inertial := l.child("inertial")
	e := inertial.child("inertia")
	names := [3]string{"ixx", "iyy", "izz"}
	for i, name := range names {
		one, others := e.number(name), e.number(names[(i+1)%3])+e.number(names[(i+2)%3])
		if inertial.child("mass").number("value") > 0 && one > (1+momentSlack)*others+leastMoment {
			m.doubt("%s:%d: link %q has an inertia that no body has: "+
				"%s is %g, and the other two moments add up to %.4g",
				e.doc.name, e.line, l.text("name"), name, one, others)
		}
	}
}

// checkTwins compares each link on the left with the one that mirrors it on the right.
func (m *Model) checkTwins(file string) {
	frames := stance.Frames(&hal.Description{Bodies: m.Bodies}, make([]float64, len(m.Joints)))
	twin := map[int]int{0: 0}
	for i := 1; i < len(m.Bodies); i++ {
		left, at := &m.Bodies[i], frames[i].Position
		parent, paired := twin[left.Parent]
		for k := 1; paired && at.Y > 0 && k < len(m.Bodies); k++ {
			miss := frames[k].Position.Sub(geom.Vec{X: at.X, Y: -at.Y, Z: at.Z}).Norm()
			if m.Bodies[k].Parent == parent && miss < twinMiss*2*at.Y {
				twin[i] = k
				m.compareTwins(file, left, &m.Bodies[k])
				break
			}
		}
	}
}

func (m *Model) compareTwins(file string, a, b *hal.Body) {
	apart := func(x, y, ratio float64) bool { return max(x, y) > ratio*min(x, y) }
	spread := func(b *hal.Body) float64 { return b.Inertia[0][0] + b.Inertia[1][1] + b.Inertia[2][2] }
	switch {
	case apart(a.Mass, b.Mass, twinMassRatio):
		m.doubt("%s: link %q weighs %.4g kg, and its mirror image %q %.4g kg; is one of them a typo?",
			file, a.Name, a.Mass, b.Name, b.Mass)
	case apart(spread(a), spread(b), twinInertiaRatio) && math.Abs(spread(a)-spread(b)) > leastMoment:
		m.doubt("%s: the moments of inertia of link %q add up to %.4g kg·m², "+
			"and those of its mirror image %q to %.4g; is one of them a typo?",
			file, a.Name, spread(a), b.Name, spread(b))
	}
}
