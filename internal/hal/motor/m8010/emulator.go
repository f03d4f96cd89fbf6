package m8010

import (
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Emulator is the motors of one bus. Like them it has no watchdog, and
// counts turns from where it was switched on. It implements port.Device.
type Emulator struct {
	shafts []*bus.Shaft
	lost   []float32 // rad, by shaft
	stream bus.Stream
}

// NewEmulator switches the motors on.
func NewEmulator(shafts []*bus.Shaft) *Emulator {
	e := &Emulator{shafts: shafts}
	for _, s := range shafts {
		r, _ := s.Sense(0)
		e.lost = append(e.lost, float32(2*math.Pi*math.Floor(float64(r.Position)/(2*math.Pi))))
	}
	return e
}

// Receive obeys each command, and answers those that are for one motor.
func (e *Emulator) Receive(now time.Duration, in, reply []byte) []byte {
	e.stream.Feed(in, splitCommand, func(frame []byte) {
		id, mode, command := decodeCommand(frame)
		if mode != closedLoop {
			command = bus.Target{}
		}
		for i, s := range e.shafts {
			if id != s.ID && id != broadcast {
				continue
			}
			t := command
			t.Position += e.lost[i]
			s.Follow(t)
			if r, ok := s.Sense(now); ok && id == s.ID {
				r.Position -= e.lost[i]
				reply = appendReply(reply, id, mode, r)
			}
		}
	})
	return reply
}

// Tick does nothing: the motors speak only when spoken to.
func (e *Emulator) Tick(_ time.Duration, out []byte) []byte { return out }
