package mitcan

import (
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// adapterBuffer is what a CANable holds: five USB packets. It drops the rest of a burst without a sign.
const adapterBuffer = 5 * 64

// Emulator is an slcan adapter that acknowledges nothing, and the motors behind it. It implements port.Device.
type Emulator struct {
	// Motors are in the order of their shafts.
	Motors []*Motor

	stream     bus.Stream
	open, fast bool
	ticked     time.Duration
	burstAt    time.Duration
	burst      int // the bytes taken at that time
}

// NewEmulator starts with the adapter closed and the motors disabled. Each motor gets a copy of the settings.
func NewEmulator(shafts []*bus.Shaft, settings Settings) *Emulator {
	e := &Emulator{}
	for i, s := range shafts {
		m := &Motor{shaft: s, dialect: settings.Dialect, Ranges: settings.Ranges[i], Timeout: settings.Timeout}
		m.Mode = mitMode
		if settings.Dialect == Damiao {
			m.HostID, m.HasRegisters = 0x10+s.ID, true
		}
		e.Motors = append(e.Motors, m)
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
	e.stream.Feed(e.buffer(now, in), splitLine, func(line []byte) {
		var f frame
		switch {
		case line[0] == 'S':
			e.fast = e.fast || !e.open
		case line[0] != 't':
			e.open = line[0] == 'O'
		case e.open && e.fast && f.decode(line) && f.size == 8:
			for _, m := range e.Motors {
				if answer, ok := m.hear(now, &f); ok {
					reply = answer.append(reply)
				}
			}
		}
	})
	return reply
}

// buffer is the part of in that the adapter has room for.
func (e *Emulator) buffer(now time.Duration, in []byte) []byte {
	// What piled up while the emulator itself was held up did not come at once.
	if now-e.ticked > 2*port.TickPeriod {
		return in
	}
	if now != e.burstAt {
		e.burstAt, e.burst = now, 0
	}
	in = in[:min(len(in), adapterBuffer-e.burst)]
	e.burst += len(in)
	return in
}

// Tick runs the motors' timeouts.
func (e *Emulator) Tick(now time.Duration, out []byte) []byte {
	e.ticked = now
	for _, m := range e.Motors {
		m.tick(now)
	}
	return out
}
