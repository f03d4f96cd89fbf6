package estimate

import (
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

const (
	// The ground's lean is learnt over about this long: less than a wheelbase at walking speed.
	leanTime = 0.1 // s
	// A wheel counts toward the lean by its load, up to this: on a slope the upper wheels bear little, and say most.
	leanLoad = 0.1
	// steepest is the most that the ground's normal is taken to be from gravity: about 45°.
	steepest = 0.75
)

// hasBareAxle reports whether a leg ends in a wheel of unknown radius, which leaves the rolling speed unknown.
func hasBareAxle(d *hal.Description, foot hal.Foot) bool {
	return d.Joints[d.Bodies[foot.Body].Joint].Unbounded && !foot.Wheel
}

// toRim moves the links' levers from a wheel's middle to where its rim meets a ground that lies along into,
// and returns the offset. The wheel's own joint then has a lever too: its speed rolls, and its torque drives.
func (l *leg) toRim(into vec.V) vec.V {
	across := into.Across(l.links[0].spin)
	// A wheel that lies on its side has no lowest point on its rim.
	const least = 0.1
	rim := across.Scale(l.radius / max(across.Length(), least))
	for i := range l.links {
		k := &l.links[i]
		k.lever = k.lever.Add(k.spin.Cross(rim))
	}
	return rim
}

// intoGround is the unit normal of the ground, pointing down.
func (e *Estimator) intoGround(down vec.V) vec.V {
	into := down.Add(e.lean)
	return into.Scale(1 / into.Length())
}

// learnLean turns the ground's normal toward that of the plane through the loaded wheels. A wheel rolls along the
// ground, so on a slope it climbs. Two wheels say nothing of a turn about the line between them, and change none.
func (e *Estimator) learnLean(feet []footing, down vec.V, dt float32) {
	var middle vec.V
	var total float32
	weight := func(f footing) float32 { return min(f.load, leanLoad) }
	for _, f := range feet {
		middle = middle.Add(f.at.Scale(weight(f)))
		total += weight(f)
	}
	if total == 0 {
		return
	}
	middle = middle.Scale(1 / total)

	into := e.intoGround(down)
	var misfit vec.V
	scatter := float32(1e-4) // m²; one wheel alone has none
	for _, f := range feet {
		arm := f.at.Sub(middle)
		misfit = misfit.Add(arm.Scale(weight(f) * arm.Dot(into)))
		scatter += float32(weight(f) * arm.Dot(arm))
	}
	step := misfit.Scale(dt / (dt + leanTime) / scatter)
	e.lean = into.Sub(step).Sub(down).Capped(steepest)
}
