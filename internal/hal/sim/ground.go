package sim

import "github.com/trotrt/trot/internal/hal/body/geom"

// Pose is where the base is in the world, at the time last advanced to.
func (w *World) Pose() (position geom.Vec, orientation geom.Quat) {
	return w.state.Position, w.state.Orientation
}

// Heights gives the ground's height in the world at each x and y, or -Inf where a scene has nothing below.
// The robot is no part of the ground. It allocates nothing, and fails only once the engine has.
func (w *World) Heights(at [][2]float64, heights []float64) error {
	if w.err == nil {
		w.err = w.engine.Heights(at, heights[:len(at)])
	}
	return w.err
}
