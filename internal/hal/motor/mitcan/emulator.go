package mitcan

import (
	"encoding/binary"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Emulator is an slcan adapter that acknowledges nothing, and the motors behind it. It implements port.Device.
type Emulator struct {
	Settings
	motors     []motor
	stream     bus.Stream
	open, fast bool
}

type motor struct {
	*bus.Shaft
	state   byte // as Damiao reports it
	heard   time.Duration
	stopped bool // by its timeout
}

// NewEmulator starts with the adapter closed and the motors disabled.
func NewEmulator(shafts []*bus.Shaft, settings Settings) *Emulator {
	e := &Emulator{Settings: settings}
	for _, s := range shafts {
		e.motors = append(e.motors, motor{Shaft: s})
	}
	return e
}

// splitLine finds the adapter's own commands besides frames.
func splitLine(p []byte) int {
	for _, command := range [...]string{"C\r", "S8\r", "O\r"} {
		if bus.Starts(p, command) && len(p) < len(command) {
			return bus.Partial
		} else if bus.Starts(p, command) {
			return len(command)
		}
	}
	return splitFrame(p)
}

// Receive implements port.Device.
func (e *Emulator) Receive(now time.Duration, in, reply []byte) []byte {
	e.stream.Feed(in, splitLine, func(line []byte) {
		var f frame
		switch {
		case line[0] == 'S':
			e.fast = e.fast || !e.open
		case line[0] != 't':
			e.open = line[0] == 'O'
		case e.open && e.fast && f.decode(line) && f.size == 8:
			for i := range e.motors {
				if e.motors[i].ID == f.id {
					reply = e.obey(now, i, binary.BigEndian.Uint64(f.data[:]), reply)
				}
			}
		}
	})
	return reply
}

func (e *Emulator) obey(now time.Duration, i int, word uint64, reply []byte) []byte {
	m := &e.motors[i]
	m.heard = now
	switch {
	case word == clearError && m.state == damiaoLinkLost:
		m.state = damiaoOff
	case m.state == damiaoLinkLost, word == clearError, word == setZero:
	case word == enable:
		m.state = damiaoOn
	case word == disable:
		m.state = damiaoOff
		m.Follow(bus.Target{})
	case m.state == damiaoOn:
		m.stopped = false
		m.Follow(e.Ranges[i].decodeCommand(word))
	}
	r, ok := m.Sense(now)
	if !ok {
		return reply
	}
	f := e.Dialect.replyFrame(m.ID, m.state, e.Ranges[i], r)
	return f.append(reply)
}

// Tick runs the motors' timeouts. They go limp, and a Damiao stays so until its error is cleared.
func (e *Emulator) Tick(now time.Duration, out []byte) []byte {
	for i := range e.motors {
		if m := &e.motors[i]; e.Timeout > 0 && m.state == damiaoOn && !m.stopped && now-m.heard >= e.Timeout {
			m.Follow(bus.Target{})
			m.Trip(now - m.heard)
			if m.stopped = true; e.Dialect == Damiao {
				m.state = damiaoLinkLost
			}
		}
	}
	return out
}
