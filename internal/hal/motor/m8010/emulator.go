package m8010

import (
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Emulator is the motors of one bus. Like them it has no watchdog, and
// counts turns from where it was switched on. It implements port.Device.
type Emulator struct {
	shafts []*bus.Shaft
	stream bus.Stream
}

// NewEmulator switches the motors on.
func NewEmulator(shafts []*bus.Shaft) *Emulator {
	for _, s := range shafts {
		s.LoseTurns(0)
	}
	return &Emulator{shafts: shafts}
}

// Receive obeys each command, and answers those that are for one motor.
func (e *Emulator) Receive(now time.Duration, in, reply []byte) []byte {
	e.stream.Feed(in, splitCommand, func(frame []byte) {
		id, mode, command := decodeCommand(frame)
		if mode != closedLoop {
			command = bus.Target{}
		}
		for _, s := range e.shafts {
			if id != s.ID && id != broadcast {
				continue
			}
			s.Follow(command)
			if r, ok := s.Sense(now); ok && id == s.ID {
				reply = appendReply(reply, id, mode, r)
			}
		}
	})
	return reply
}

// Tick does nothing: the motors speak only when spoken to.
func (e *Emulator) Tick(_ time.Duration, out []byte) []byte { return out }
