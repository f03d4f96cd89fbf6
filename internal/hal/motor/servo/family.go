package servo

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Instructions, and the id that addresses every servo.
const (
	Ping, Read, Write, SyncRead, SyncWrite = 0x01, 0x02, 0x03, 0x82, 0x83
	Reboot                                 = 0x08
	Broadcast                              = 254
)

const (
	// Count is the angle of one step of position, in rad, and Centre the position that stands for zero.
	Count  = 2 * 3.141592653589793 / 4096
	Centre = 2048
	// TopCount is the last position of one turn.
	TopCount = 2*Centre - 1
)

// Angle is a position in rad.
func Angle(counts float32) float32 { return (counts - Centre) * Count }

// Register is a run of bytes in the table.
type Register struct{ Address, Size int }

// Setting is a value for a register.
type Setting struct {
	Register
	Value uint32
}

// Gains are a servo's own position gains, in its own units. A negative one is left as it is.
type Gains struct{ P, I, D int }

// Settings lists those that are given.
func (g Gains) Settings(p, i, d Register) (settings []Setting) {
	for k, value := range []int{g.P, g.I, g.D} {
		if value >= 0 {
			settings = append(settings, Setting{[]Register{p, i, d}[k], uint32(value)})
		}
	}
	return settings
}

// Framing is a family's packets.
type Framing interface {
	// AddressSize is the bytes of an address, and of a count.
	AddressSize() int
	// Append encodes a packet.
	Append(dst []byte, id, instruction byte, params []byte) []byte
	// Split finds packets in a bus.Stream.
	Split(p []byte) int
	// Open decodes a packet that Split found, and may overwrite it.
	Open(frame []byte) (id, instruction byte, params []byte)
}

// Layout is the registers that a Driver uses. Replies are told apart by size, so all those that it reads differ.
type Layout struct {
	// Identity is read once, State at every poll, and Health from one servo after each command.
	Identity, State, Health Register
	Goal                    Register
	// Release switches torque off, and Engage on.
	Release, Engage []Setting
	// Doubtful, if not nil, is one of Engage that a servo may not take.
	Doubtful *Doubtful
	// Lasting is nil if a servo's errors end with their cause.
	Lasting *Lasting
	// ReplyOverhead is the bytes of a reply besides its data.
	ReplyOverhead int
}

// Doubtful is a setting that is read back after arming.
type Doubtful struct {
	Setting
	// Otherwise is the warning for a servo that does not confirm it.
	Otherwise string
}

// Lasting describes errors that stay until a reboot.
type Lasting struct {
	// Register has a bit for each, and Alert is set in the status of every reply while any of them is.
	Register
	Alert  byte
	Alarms *Alarms
	// Fatal picks the bits that a servo cannot be driven with.
	Fatal func(identity []byte) byte
}

// Family is the host's knowledge of one make of servo.
type Family interface {
	Framing
	// Reply decodes what Split found, if it is a reply.
	Reply(frame []byte) (id, status byte, data []byte, ok bool)
	// Inspect judges a servo's settings.
	Inspect(identity []byte) (advice []string, err error)
	// Limits are the lowest and the highest goal that a servo takes, and where they are set.
	Limits(identity []byte) (lo, hi uint32, where string)
	// Reading decodes a servo's state.
	Reading(identity []byte, status byte, state []byte) bus.Reading
	// Health judges a servo; driven says that it should be following its goal.
	Health(identity, health []byte, driven bool) hal.MotorStatus
}
