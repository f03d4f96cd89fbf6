package operator

import (
	"sync/atomic"

	"github.com/trotrt/trot/control"
)

// hold is a button that must be held to walk. It is a level and not a pair of requests, so that no full queue or
// pause can lose the release, and so that a release never stands a passive robot up.
type hold struct {
	held atomic.Bool

	// The tick's own: the level that it last acted on, and whether that press has yet to start a walk.
	seen, waiting bool
}

// HoldToWalk starts one walk for each press, once the robot stands. The release ends a walk, whoever started it.
func (d *Desk) HoldToWalk(held bool) { d.hold.held.Store(held) }

// request is for a tick that has no other.
func (h *hold) request(mode control.Mode) control.Request {
	held := h.held.Load()
	changed := held != h.seen
	if changed {
		h.seen = held
		h.waiting = held
	}
	switch {
	case mode == control.ModeDamping:
		h.waiting = false
	case h.waiting && mode == control.ModeStand:
		h.waiting = false
		return control.RequestWalk
	case changed && !held && mode == control.ModePolicy:
		return control.RequestStand
	}
	return control.RequestNone
}
