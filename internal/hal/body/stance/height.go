package stance

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Gauge finds the base's height from the legs. It allocates nothing once it is made.
type Gauge struct {
	robot  *hal.Description
	frames []geom.Frame
	angles []float64
}

// NewGauge takes a robot that has feet.
func NewGauge(robot *hal.Description) *Gauge {
	return &Gauge{
		robot:  robot,
		frames: make([]geom.Frame, len(robot.Bodies)),
		angles: make([]float64, len(robot.Joints)),
	}
}

// Height is how far the lowest foot reaches below the base. It is NaN for a state that is not finite.
func (g *Gauge) Height(st *hal.State) float64 {
	for i := range g.angles {
		g.angles[i] = float64(st.Position[i])
	}
	Place(g.frames, g.robot, g.angles)
	q := geom.Q(st.Quaternion)
	length := math.Sqrt(q.W*q.W + q.X*q.X + q.Y*q.Y + q.Z*q.Z)
	up := geom.Quat{W: q.W / length, X: q.X / length, Y: q.Y / length, Z: q.Z / length}.Mat().Z

	height := math.Inf(-1)
	for _, foot := range g.robot.Feet {
		frame, reach := &g.frames[foot.Body], foot.Sphere.Radius
		if foot.Wheel { // a leaning wheel reaches less far down
			reach *= up.Across(frame.Rotation.Apply(geom.V(g.robot.Bodies[foot.Body].Axis))).Norm()
		}
		height = max(height, reach-up.Dot(frame.Point(geom.V(foot.Sphere.Center))))
	}
	return height
}
