package operator

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
)

// padLog is a gamepad.Listener that writes down what it is told.
type padLog []string

func (l *padLog) Sticks(v [3]float32)  { *l = append(*l, fmt.Sprint(v)) }
func (l *padLog) Act(a gamepad.Action) { *l = append(*l, fmt.Sprint(a)) }
func (l *padLog) Lost()                { *l = append(*l, "lost") }
func (*padLog) Heard()                 {}
func (*padLog) Note(string)            {}

func TestTheRemoteAsksOnlyForWhatWasMeant(t *testing.T) {
	holding := func(b factory.Button) factory.Remote { return factory.Remote{Present: true, Held: b} }
	leaning := func(v float32) factory.Remote { return factory.Remote{Present: true, Sticks: [3]float32{v, -v}} }
	idle, off, stand := holding(factory.NoButton), factory.Remote{}, holding(factory.Stand)
	stands := fmt.Sprint(gamepad.Stand)
	type seen = []factory.Remote
	for name, c := range map[string]struct {
		seen []factory.Remote
		want padLog
	}{
		"each press, once":       {seen{idle, stand, stand, idle, stand}, padLog{stands, stands}},
		"held when switched on":  {seen{off, stand, stand}, nil},
		"letting go of a chord":  {seen{idle, holding(factory.OtherButtons), stand, idle}, nil},
		"the dead zone":          {seen{leaning(0.4), leaning(0.75), idle}, padLog{"[0.5 -0.5 0]", "[0 0 0]"}},
		"leaning from the start": {seen{leaning(1), leaning(0.9), idle, leaning(1)}, padLog{"[1 -1 0]"}},
		"out of range and back":  {seen{idle, leaning(1), off, off, leaning(1)}, padLog{"[1 -1 0]", "lost"}},
	} {
		var got padLog
		remote := Remote{Listener: &got, DeadZone: 0.5}
		for _, now := range c.seen {
			remote.Follow(now)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
