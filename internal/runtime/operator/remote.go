package operator

import (
	"time"

	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
)

// RemotePeriod is how often a Remote should be shown the handset: far shorter than a press.
const RemotePeriod = 20 * time.Millisecond

var remoteActions = map[factory.Button]gamepad.Action{
	factory.Stand: gamepad.Stand, factory.Walk: gamepad.Walk, factory.Sit: gamepad.Sit,
	factory.Clear: gamepad.Clear, factory.NextPolicy: gamepad.NextPolicy,
}

// Remote makes a gamepad of a factory robot's own handset. Its stop is not here: the driver acts on that by itself.
type Remote struct {
	Listener gamepad.Listener
	// DeadZone is as in gamepad.Layout.
	DeadZone float32

	last    factory.Remote
	sticks  [3]float32
	centred bool // since it was switched on; a stick that is already leaning must not send the robot off
}

// Follow takes the handset as it is now.
func (r *Remote) Follow(now factory.Remote) {
	before := r.last
	r.last = now
	if !now.Present {
		if before.Present {
			r.sticks = [3]float32{}
			r.centred = false
			r.Listener.Lost()
		}
		return
	}
	// A press counts only from no button at all, so that letting go of a chord asks for nothing.
	action, known := remoteActions[now.Held]
	if known && before.Present && before.Held == factory.NoButton {
		r.Listener.Act(action)
	}

	var sticks [3]float32
	for i, at := range now.Sticks {
		sticks[i] = (max(at-r.DeadZone, 0) + min(at+r.DeadZone, 0)) / (1 - r.DeadZone)
	}
	r.centred = r.centred || sticks == [3]float32{}
	if r.centred && sticks != r.sticks {
		r.sticks = sticks
		r.Listener.Sticks(sticks)
	}
	r.Listener.Heard()
}
