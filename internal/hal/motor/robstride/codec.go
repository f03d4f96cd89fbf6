package robstride

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// MaxID is the highest id of a motor.
const MaxID = 127

// An identifier is a type, a field of 16 bits and a destination. In a request the field is the host's id, but in a
// target it is the torque. In an answer its low byte is the motor's id.
const (
	hostID   = 0xFD
	pingedID = 0xFE // the destination of the answer to a ping
)

// The types. Those that save a setting, or change the zero, the id or the rate, are never sent.
const (
	typePing, typeTarget, typeFeedback = 0, 1, 2
	typeEnable, typeDisable            = 3, 4
	typeRead, typeWrite                = 17, 18
	typeFaults                         = 21
)

// The parameters.
const (
	paramMode        = 0x7005 // must be 0, for targets with gains
	paramTorqueLimit = 0x700B
	paramTimeout     = 0x7028 // zero is never
)

const timeoutUnit = 50 * time.Microsecond

// The states in a feedback frame.
const stateDisabled, stateRunning = 0, 2

// A disable whose data starts with one of these also clears the faults, or asks for the firmware's version.
const clearFaults, askVersion = "\x01", "\x00\xC4"

// versionAnswer starts a feedback frame that holds a version. As a reading it would be -12.49 rad.
const versionAnswer = "\x00\xC4\x56"

func newFrame(kind, field uint32, destination int) can.Frame {
	return can.Frame{ID: kind<<24 | field<<8 | uint32(destination), Extended: true, Size: 8}
}

// wellFormed reports whether f has the only shape that these motors use.
func wellFormed(f *can.Frame) bool { return f.Extended && !f.Remote && !f.FD && f.Size == 8 }

func typeOf(f *can.Frame) uint32     { return f.ID >> 24 }
func fieldOf(f *can.Frame) uint32    { return f.ID >> 8 & 0xFFFF }
func sourceOf(f *can.Frame) int      { return int(f.ID >> 8 & 0xFF) }
func destinationOf(f *can.Frame) int { return int(f.ID & 0xFF) }

func startsWith(f *can.Frame, start string) bool { return string(f.Data[:len(start)]) == start }

func request(kind uint32, id int, start string) can.Frame {
	f := newFrame(kind, hostID, id)
	copy(f.Data[:], start)
	return f
}

// withParameter fills in a read, a write or the answer to a read.
func withParameter(f can.Frame, index uint16, value uint32) can.Frame {
	binary.LittleEndian.PutUint16(f.Data[:], index)
	binary.LittleEndian.PutUint32(f.Data[4:], value)
	return f
}

func readRequest(id int, index uint16) can.Frame {
	return withParameter(request(typeRead, id, ""), index, 0)
}

func writeRequest(id int, index uint16, value uint32) can.Frame {
	return withParameter(request(typeWrite, id, ""), index, value)
}

// parameter is the answer to a read. A refusal carries zeros, which must not pass for a value.
type parameter struct {
	index   uint16
	value   uint32
	refused bool
}

func decodeParameter(f *can.Frame) parameter {
	return parameter{
		index:   binary.LittleEndian.Uint16(f.Data[:]),
		value:   binary.LittleEndian.Uint32(f.Data[4:]),
		refused: fieldOf(f)>>8 != 0,
	}
}

func pack(v, lo, hi float32) uint16 {
	return uint16((float64(bus.Clamp(v, lo, hi)) - float64(lo)) / (float64(hi) - float64(lo)) * math.MaxUint16)
}

func unpack(raw uint16, lo, hi float32) float32 {
	return float32(float64(raw)/math.MaxUint16*(float64(hi)-float64(lo)) + float64(lo))
}

func putWords(f *can.Frame, words ...uint16) {
	for i, w := range words {
		binary.BigEndian.PutUint16(f.Data[2*i:], w)
	}
}

func word(f *can.Frame, i int) uint16 { return binary.BigEndian.Uint16(f.Data[2*i:]) }

func (r *Ranges) encodeTarget(id int, t bus.Target) can.Frame {
	f := newFrame(typeTarget, uint32(pack(t.Torque, -r.Torque, r.Torque)), id)
	putWords(&f, pack(t.Position, -r.Position, r.Position), pack(t.Velocity, -r.Velocity, r.Velocity),
		pack(t.Kp, 0, r.Kp), pack(t.Kd, 0, r.Kd))
	return f
}

func (r *Ranges) decodeTarget(f *can.Frame) bus.Target {
	return bus.Target{
		Position: unpack(word(f, 0), -r.Position, r.Position),
		Velocity: unpack(word(f, 1), -r.Velocity, r.Velocity),
		Kp:       unpack(word(f, 2), 0, r.Kp),
		Kd:       unpack(word(f, 3), 0, r.Kd),
		Torque:   unpack(uint16(fieldOf(f)), -r.Torque, r.Torque),
	}
}

// feedbackFaults are the fault bits of a feedback frame, from the lowest. The last is a motor that is not calibrated.
var feedbackFaults = []hal.MotorStatus{
	hal.MotorVoltage, hal.MotorOvercurrent, hal.MotorTooHot, hal.MotorEncoder, hal.MotorOverload, hal.MotorOther,
}

// Where the identifier of a feedback frame has its faults and its state.
const faultsAt, stateAt = 16, 22

func (r *Ranges) encodeFeedback(id, host int, state uint32, reading bus.Reading) can.Frame {
	f := newFrame(typeFeedback, uint32(id), host)
	f.ID |= state << stateAt
	if bit := slices.Index(feedbackFaults, reading.Status); bit >= 0 {
		f.ID |= 1 << (faultsAt + bit)
	}
	// A motor that turns past one end of its range reads from the other.
	position := float32(math.Remainder(float64(reading.Position), 2*float64(r.Position)))
	tenths := int16(bus.Clamp(reading.Temperature*10, -3000, 3000)) // of a degree
	putWords(&f, pack(position, -r.Position, r.Position), pack(reading.Velocity, -r.Velocity, r.Velocity),
		pack(reading.Torque, -r.Torque, r.Torque), uint16(tenths))
	return f
}

func (r *Ranges) decodeFeedback(f *can.Frame) (reading bus.Reading, state uint32) {
	reading = bus.Reading{
		Position:    unpack(word(f, 0), -r.Position, r.Position),
		Velocity:    unpack(word(f, 1), -r.Velocity, r.Velocity),
		Torque:      unpack(word(f, 2), -r.Torque, r.Torque),
		Temperature: float32(int16(word(f, 3))) / 10,
	}
	for bit, status := range slices.Backward(feedbackFaults) {
		if f.ID>>(faultsAt+bit)&1 != 0 {
			reading.Status = status
		}
	}
	return reading, f.ID >> stateAt & 0b11
}

// The bits of a fault report that have a status of their own. Only this report tells of overvoltage.
const (
	reportHeat, reportUndervoltage, reportOvervoltage = 1 << 0, 1 << 2, 1 << 3
	reportOvercurrent                                 = 1<<4 | 1<<5 | 1<<16
	reportOverload                                    = 1 << 14
)

func decodeFaults(f *can.Frame) hal.MotorStatus {
	bits := binary.LittleEndian.Uint32(f.Data[:])
	switch {
	case bits == 0: // it has only warnings
		return hal.MotorOK
	case bits&reportHeat != 0:
		return hal.MotorTooHot
	case bits&(reportUndervoltage|reportOvervoltage) != 0:
		return hal.MotorVoltage
	case bits&reportOvercurrent != 0:
		return hal.MotorOvercurrent
	case bits&reportOverload != 0:
		return hal.MotorOverload
	}
	return hal.MotorOther
}

// version is that of a motor's firmware.
type version [4]byte

func decodeVersion(f *can.Frame) version { return version(f.Data[len(versionAnswer):]) }

func (v version) before(other version) bool { return slices.Compare(v[:], other[:]) < 0 }

func (v version) String() string { return fmt.Sprintf("%d.%d.%d.%d", v[0], v[1], v[2], v[3]) }
