package unitreeudp

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/trotrt/trot/internal/hal/factory/floats"
	"github.com/trotrt/trot/internal/hal/factory/unitree"
)

var le = binary.LittleEndian

// The modes of a motor.
const (
	ModeServo      = 0x0A
	ModeOverheated = 0x08 // only in a state
)

const (
	// A slot of a command starts with its mode and its position and speed. The rest is in counts.
	commandSlotSize             = 27
	commandTorqueAt, kpAt, kdAt = 9, 11, 13
	// Counts to a unit.
	torqueScale, kpScale, kdScale = 256, 32, 16
)

// The largest gains that a command can carry.
const (
	MaxKp = float32(math.MaxUint16) / kpScale
	MaxKd = float32(math.MaxUint16) / kdScale
)

// MotorCommand is one slot of a command, in SI units at the joint.
type MotorCommand struct {
	Mode                               uint8
	Position, Velocity, Torque, Kp, Kd float32
}

// Idle asks for no torque. Its position and speed are the maker's marks for "none".
var Idle = MotorCommand{Mode: ModeServo, Position: 2.146e9, Velocity: 16000}

// Command is what the motors are told.
type Command [Joints]MotorCommand

// AppendCommand appends a datagram. masked chooses the disguised CRC that some Go1s are said to need.
func (l *Layout) AppendCommand(out []byte, c *Command, masked bool) []byte {
	out, p := l.begin(out, l.CommandSize)
	for i := range slots {
		m := &Idle
		if i < Joints {
			m = &c[i]
		}
		slot := p[len(l.header)+i*commandSlotSize:]
		slot[0] = m.Mode
		floats.Put(slot[positionAt:], m.Position, m.Velocity)
		le.PutUint16(slot[commandTorqueAt:], signedCount(m.Torque*torqueScale))
		le.PutUint16(slot[kpAt:], unsignedCount(m.Kp*kpScale))
		le.PutUint16(slot[kdAt:], unsignedCount(m.Kd*kdScale))
	}
	// The bytes after the slots stay zero: one of them can switch a Go1's battery off.
	if masked && l == Go1 {
		p[20], p[21] = 0x3A, 0xC0 // the program from which the masked CRC is known sends these too
	}
	le.PutUint32(p[len(p)-4:], commandCRC(p, masked))
	return out
}

// ParseCommand reports whether p is a whole command with a good CRC, and if so fills in c.
func (l *Layout) ParseCommand(p []byte, c *Command, masked bool) bool {
	if len(p) != l.CommandSize || le.Uint32(p[len(p)-4:]) != commandCRC(p, masked) {
		return false
	}
	for i := range c {
		slot := p[len(l.header)+i*commandSlotSize:]
		c[i] = MotorCommand{
			Mode:     slot[0],
			Position: floats.Get(slot[positionAt:]),
			Velocity: floats.Get(slot[velocityAt:]),
			Torque:   float32(int16(le.Uint16(slot[commandTorqueAt:]))) / torqueScale,
			Kp:       float32(le.Uint16(slot[kpAt:])) / kpScale,
			Kd:       float32(le.Uint16(slot[kdAt:])) / kdScale,
		}
	}
	return true
}

// begin appends a datagram that is zero after its header, and returns that part too.
func (l *Layout) begin(out []byte, size int) (all, datagram []byte) {
	all = slices.Grow(out, size)[:len(out)+size]
	datagram = all[len(out):]
	clear(datagram)
	copy(datagram, l.header)
	return all, datagram
}

func commandCRC(datagram []byte, masked bool) uint32 {
	crc := checksum(datagram)
	if masked {
		return mask(crc)
	}
	return crc
}

// checksum covers the whole words before the last four bytes, which leaves two or three bytes out.
func checksum(datagram []byte) uint32 { return unitree.CRC(datagram[:(len(datagram)-4)&^3]) }

// mask changes a CRC's bits, and moves its lowest byte to the end.
func mask(crc uint32) uint32 { return bits.RotateLeft32(crc^0xEDCAB9DE, -8) }

// signedCount and unsignedCount truncate as the maker's library does. But they stop at the ends of the range, where
// that library wraps, and would send 200 N·m as -56.
func signedCount(x float32) uint16 { return uint16(clamp(x, math.MinInt16, math.MaxInt16)) }

func unsignedCount(x float32) uint16 { return uint16(clamp(x, 0, math.MaxUint16)) }

func clamp(x, low, high float32) int32 {
	if math.IsNaN(float64(x)) {
		return 0
	}
	return int32(min(max(x, low), high))
}
