package physics

import (
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// PutOnBox lifts a robot that lies level until no leg can reach the floor, and props its body there.
// The box is four corners that are fixed to the base, and the legs pass through it.
func (e *Engine) PutOnBox() {
	// A chain of bodies reaches no further than its length.
	length := map[*body]float64{}
	var reach float64
	for i := 1; i < len(e.bodies); i++ {
		b := &e.bodies[i]
		length[b] = length[b.parent] + b.origin.Position.Norm()
		for _, p := range b.hull {
			reach = max(reach, length[b]+p.center.Norm()+p.radius)
		}
		reach = max(reach, 1.5*length[b]) // for a wheel, which has no hull
	}
	base := &e.bodies[0]
	for _, corner := range [][2]float64{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
		at := geom.Vec{X: corner[0], Y: corner[1], Z: -1}.Scale(reach)
		base.hull = append(base.hull, point{center: at})
	}
	e.state.Orientation = geom.Quat{W: 1}
	e.state.Position.Z = reach
}
