package operator

import (
	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
)

var buttonRequests = map[gamepad.Action]control.Request{
	gamepad.Stand: control.RequestStand, gamepad.Walk: control.RequestWalk, gamepad.Sit: control.RequestSit,
	gamepad.Stop: control.RequestStop, gamepad.Clear: control.RequestClear,
}

// Gamepad brings a gamepad to a Desk. It is a gamepad.Listener.
type Gamepad struct {
	Desk *Desk
	// Range is what the sticks' full travel stands for now.
	Range func() [3]policy.Range
	// Notes must not wait for output.
	Notes func(string)

	source *Source // nil until a stick moves, so that an idle gamepad overrides nobody
}

// Sticks commands a velocity.
func (g *Gamepad) Sticks(v [3]float32) {
	for i, r := range g.Range() {
		v[i] = max(v[i], 0)*r[1] - min(v[i], 0)*r[0]
	}
	if g.source == nil {
		g.source = g.Desk.NewSource(0).Named("gamepad") // a held stick sends nothing
	}
	g.source.SetVelocity(v)
}

// Act does what a button stands for.
func (g *Gamepad) Act(a gamepad.Action) {
	if a == gamepad.NextPolicy {
		g.Desk.SelectNext()
	} else if err := g.Desk.Request(buttonRequests[a]); err != nil {
		g.Note(err.Error())
	}
}

// Lost zeroes the velocity, if it was the gamepad's.
func (g *Gamepad) Lost() {
	if g.source != nil {
		g.source.Close()
		g.source = nil
	}
}

// Note passes a message on.
func (g *Gamepad) Note(message string) { g.Notes(message) }
