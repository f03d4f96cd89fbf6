package operator

import (
	"time"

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
	// Timeout is as in gamepad.Layout.
	Timeout time.Duration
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
		g.source = g.Desk.NewSource(g.Timeout).Named("gamepad")
	}
	g.source.SetVelocity(v)
}

// Heard keeps the command standing. One that has lapsed comes back only when a stick moves.
func (g *Gamepad) Heard() {
	if g.source != nil {
		g.source.Renew()
	}
}

// Act does what a button stands for.
func (g *Gamepad) Act(a gamepad.Action) {
	switch a {
	case gamepad.NextPolicy:
		g.Desk.SelectNext()
	case gamepad.HoldToWalk, gamepad.LetGo:
		g.Desk.HoldToWalk(a == gamepad.HoldToWalk)
	default:
		if err := g.Desk.Request(buttonRequests[a]); err != nil {
			g.Note(err.Error())
		}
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
