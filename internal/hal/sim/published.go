package sim

import (
	"math"
	"sync/atomic"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

// published is the part of the truth that any goroutine may read. Its values may be from neighbouring steps.
type published struct {
	place, velocity sharedVector
	down            atomic.Bool
}

type sharedVector [3]atomic.Uint32

func (s *sharedVector) store(v geom.Vec) {
	for i, part := range v.Narrow() {
		s[i].Store(math.Float32bits(part))
	}
}

func (s *sharedVector) load() (v [3]float32) {
	for i := range v {
		v[i] = math.Float32frombits(s[i].Load())
	}
	return v
}

// publish follows a step. body is the base's attitude.
func (w *World) publish(body *geom.Mat) {
	velocity := body.Undo(w.state.Linear)
	velocity.Z = body.Undo(w.state.Angular).Z
	w.published.place.store(w.state.Position)
	w.published.velocity.store(velocity)
	w.published.down.Store(w.walk.down)
}

// Place is the base's position, for any goroutine.
func (w *World) Place() [3]float32 { return w.published.place.load() }

// Motion is vx, vy and the yaw rate in the body frame, and Truth.Down, for any goroutine.
func (w *World) Motion() (velocity [3]float32, down bool) {
	return w.published.velocity.load(), w.published.down.Load()
}
