package canbus

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
)

const (
	// stalledRounds is how many rounds in a row must stay in the queue. One may only be late.
	stalledRounds = 2
	// foreignCommands is how many it takes to blame a second program. A damaged reply can look like one.
	foreignCommands = 3
	// foreignPolls is how long they are remembered: a second at 50 Hz.
	foreignPolls = 50
)

// health is what is known of a bus as a whole.
type health struct {
	busOff       bool
	unsent       int // rounds begun since a frame last left the queue
	foreign      int // commands that were not the host's
	sinceForeign int // polls
}

func (h *health) poll() {
	h.sinceForeign = min(h.sinceForeign+1, foreignPolls)
	if h.sinceForeign == foreignPolls {
		h.foreign = 0
	}
}

func (h *health) round() { h.unsent = min(h.unsent+1, stalledRounds) }

// moving notes that a frame has crossed the bus.
func (h *health) moving() { h.busOff, h.unsent = false, 0 }

func (h *health) foreignCommand() {
	h.foreign = min(h.foreign+1, foreignCommands)
	h.sinceForeign = 0
}

// report takes what the carrier says beside frames.
func (h *health) report(f *can.Frame) {
	switch {
	case f.BusOff():
		h.busOff = true
	case f.Restarted():
		h.moving()
	case f.Event == can.Sent:
		h.unsent = 0 // some drivers confirm frames even while they are bus-off
	}
}

// fault names a stalled queue only if the carrier says which frames have left.
func (h *health) fault(confirms bool) hal.MotorStatus {
	switch {
	case h.busOff:
		return hal.MotorBusOff
	case h.foreign == foreignCommands:
		return hal.MotorContested
	case confirms && h.unsent == stalledRounds:
		return hal.MotorQueueStalled
	}
	return hal.MotorOK
}
