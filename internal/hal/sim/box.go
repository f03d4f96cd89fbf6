package sim

import "github.com/trotrt/trot/internal/hal/sim/physics"

// PutOnBox props the body up, so that the legs hang free. It reports false for an engine that cannot.
func (w *World) PutOnBox() bool {
	engine, ok := w.engine.(*physics.Engine)
	if ok {
		engine.PutOnBox()
	}
	return ok
}
