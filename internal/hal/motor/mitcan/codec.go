package mitcan

import (
	"encoding/binary"
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Dialect is what a motor's firmware puts in a reply beyond position, speed and torque.
type Dialect int

// The dialects.
const (
	MIT      Dialect = iota // nothing that is used
	CubeMars                // temperature and an error code
	Damiao                  // a state beside the id, and two temperatures
)

// MaxID is the highest id that fits in a reply.
func (d Dialect) MaxID() int {
	if d == Damiao {
		return 15
	}
	return 255
}

// Ranges are the ends of a motor's scales, in rad, rad/s and N·m. They must be those set in its firmware.
type Ranges struct{ Position, Velocity, Torque float32 }

// The tops of the gains' scales are the same in every motor.
const maxKp, maxKd = 500, 5

// The commands that are not targets.
const (
	clearError uint64 = 0xFFFFFFFFFFFFFFFB
	enable     uint64 = 0xFFFFFFFFFFFFFFFC
	disable    uint64 = 0xFFFFFFFFFFFFFFFD
	setZero    uint64 = 0xFFFFFFFFFFFFFFFE
)

// A Damiao's states, which share four bits with its error codes.
const damiaoOff, damiaoOn, damiaoLinkLost = 0, 1, 0xD

// cubeMarsColdest is the temperature, in °C, that a CubeMars motor sends as 0.
const cubeMarsColdest = -40

// codes is what each dialect's error codes mean. One that is not here is hal.MotorOther.
var codes = [...][]struct {
	code   byte
	status hal.MotorStatus
}{
	CubeMars: {
		{0, hal.MotorOK}, {1, hal.MotorTooHot}, {2, hal.MotorOvercurrent},
		{3, hal.MotorVoltage}, {4, hal.MotorVoltage}, {5, hal.MotorEncoder},
	},
	Damiao: {
		{damiaoOn, hal.MotorOK}, {damiaoOff, hal.MotorOK}, {damiaoLinkLost, hal.MotorOK},
		{8, hal.MotorVoltage}, {9, hal.MotorVoltage}, {0xA, hal.MotorOvercurrent},
		{0xB, hal.MotorTooHot}, {0xC, hal.MotorTooHot}, {0xE, hal.MotorOverload},
	},
}

func (d Dialect) status(code byte) hal.MotorStatus {
	for _, c := range codes[d] {
		if c.code == code {
			return c.status
		}
	}
	return hal.MotorOther
}

func (d Dialect) code(status hal.MotorStatus) byte {
	for _, c := range codes[d] {
		if c.status == status {
			return c.code
		}
	}
	return 7 // no dialect gives it a meaning
}

// pack maps the range from lo to hi onto a field of so many bits.
func pack(v, lo, hi float32, bits int) uint64 {
	return uint64((float64(bus.Clamp(v, lo, hi)) - float64(lo)) / (float64(hi) - float64(lo)) * float64(int(1)<<bits-1))
}

// unpack undoes pack, and ignores the bits above the field.
func unpack(raw uint64, lo, hi float32, bits int) float32 {
	top := uint64(1)<<bits - 1
	return float32(float64(raw&top)/float64(top)*(float64(hi)-float64(lo)) + float64(lo))
}

func (r Ranges) encodeCommand(t bus.Target) uint64 {
	word := pack(t.Position, -r.Position, r.Position, 16)<<48 |
		pack(t.Velocity, -r.Velocity, r.Velocity, 12)<<36 |
		pack(t.Kp, 0, maxKp, 12)<<24 |
		pack(t.Kd, 0, maxKd, 12)<<12 |
		pack(t.Torque, -r.Torque, r.Torque, 12)
	// With every field near its top, a target would read as one of the other commands.
	if word >= clearError && word <= setZero {
		return clearError - 1
	}
	return word
}

func (r Ranges) decodeCommand(word uint64) bus.Target {
	return bus.Target{
		Position: unpack(word>>48, -r.Position, r.Position, 16),
		Velocity: unpack(word>>36, -r.Velocity, r.Velocity, 12),
		Kp:       unpack(word>>24, 0, maxKp, 12),
		Kd:       unpack(word>>12, 0, maxKd, 12),
		Torque:   unpack(word, -r.Torque, r.Torque, 12),
	}
}

func commandFrame(id int, word uint64) can.Frame {
	f := can.Frame{ID: uint32(id), Size: 8}
	binary.BigEndian.PutUint64(f.Data[:], word)
	return f
}

// replyFrame leaves the identifier at 0. state matters to Damiao alone.
func (d Dialect) replyFrame(id int, state byte, ranges Ranges, r bus.Reading) can.Frame {
	// A motor that turns past one end of its range reads from the other.
	r.Position = float32(math.Remainder(float64(r.Position), 2*float64(ranges.Position)))
	word := uint64(id)<<56 |
		pack(r.Position, -ranges.Position, ranges.Position, 16)<<40 |
		pack(r.Velocity, -ranges.Velocity, ranges.Velocity, 12)<<28 |
		pack(r.Torque, -ranges.Torque, ranges.Torque, 12)<<16
	f := commandFrame(0, word)
	switch d {
	case MIT:
		f.Size = 6
	case CubeMars:
		f.Data[6] = byte(bus.Clamp(r.Temperature-cubeMarsColdest, 0, 255))
		f.Data[7] = d.code(r.Status)
	case Damiao:
		if r.Status != hal.MotorOK {
			state = d.code(r.Status)
		}
		f.Data[0] |= state << 4
		f.Data[6] = byte(bus.Clamp(r.Temperature, 0, 255))
		f.Data[7] = f.Data[6]
	}
	return f
}

// plain reports whether f is of the only format that these motors use.
func plain(f *can.Frame) bool { return !f.Extended && !f.Remote && !f.FD }

// sender is the id of the motor that f is a reply from, or -1.
func (d Dialect) sender(f *can.Frame) int {
	if !plain(f) || f.Size < 6 || d != MIT && f.Size != 8 {
		return -1
	}
	return int(f.Data[0]) & d.MaxID()
}

func (d Dialect) decodeReply(f *can.Frame, ranges Ranges) bus.Reading {
	word := binary.BigEndian.Uint64(f.Data[:])
	r := bus.Reading{
		Position: unpack(word>>40, -ranges.Position, ranges.Position, 16),
		Velocity: unpack(word>>28, -ranges.Velocity, ranges.Velocity, 12),
		Torque:   unpack(word>>16, -ranges.Torque, ranges.Torque, 12),
	}
	switch d {
	case CubeMars:
		r.Temperature = float32(f.Data[6]) + cubeMarsColdest
		r.Status = d.status(f.Data[7])
	case Damiao:
		r.Temperature = float32(max(f.Data[6], f.Data[7])) // the driver's and the winding's
		r.Status = d.status(f.Data[0] >> 4)
	}
	return r
}
