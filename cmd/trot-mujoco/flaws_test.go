package main

import (
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

func TestAPayloadMovesAsOneWrittenIntoTheScene(t *testing.T) {
	const joint = `<freejoint name="root"/>`
	const payload = `<body pos="0.2 -0.1 0.15"><inertial pos="0 0 0" mass="5" diaginertia="0 0 0"/></body>`
	written, err := open(t, joint, joint+payload)
	if err != nil {
		t.Fatal(err)
	}
	added, err := open(t, "", "")
	if err != nil {
		t.Fatal(err)
	}
	added.addPayload(5, geom.Vec{X: 0.2, Y: -0.1, Z: 0.15})
	for _, s := range []*scene{written, added} {
		copy(s.pose, []float64{0, 0, 1, 1, 0, 0, 0})
		copy(s.velocity[3:], []float64{3, -2, 1})
		*s.motors[0].angle = 0
		for range 200 { // of tumbling in the air
			if err := s.Step(new(hal.Command), 0.002); err != nil {
				t.Fatal(err)
			}
		}
	}
	got, want := added.State(), written.State()
	if got.Position.Sub(want.Position).Norm() > 1e-5 || got.Angular.Sub(want.Angular).Norm() > 1e-4 {
		t.Errorf("it is at %v and turns at %v, want %v and %v", got.Position, got.Angular, want.Position, want.Angular)
	}
}
