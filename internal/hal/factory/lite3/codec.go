package lite3

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/trotrt/trot/internal/hal/factory/floats"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

var le = binary.LittleEndian

// Joints is how many motors there are: the legs FL, FR, HL, HR, each hip, thigh, knee.
const Joints = 12

// Code says what a datagram is.
type Code uint32

// The codes that Trot uses. The robot sends others too.
const (
	// CodeHome homes the joints. The legs move.
	CodeHome     Code = 0x31010C05
	CodeTake     Code = 0x0114
	CodeGiveBack Code = 0x0113
	CodeCommand  Code = 0x0111
	CodeState    Code = 0x0906
)

const (
	// A header is a code, the length of the body, and a byte that is 1 if there is a body.
	headerSize          = 12
	lengthAt, hasBodyAt = 4, 8

	commandSlotSize = 20
	commandSize     = headerSize + Joints*commandSlotSize

	// stateSize is the least. A real robot sends more.
	stateSize     = 348
	stateSlotSize = 16
	// Offsets in a state.
	tickAt, imuTimeAt                 = 12, 16
	degreesAt, gyroAt, accelerationAt = 20, 32, 44
	motorsAt, forcesAt                = 56, 252
)

// MotorCommand is what one motor is told, in SI units at the joint.
type MotorCommand struct{ Position, Velocity, Torque, Kp, Kd float32 }

// Command is what the motors are told.
type Command [Joints]MotorCommand

// MotorState is what one motor reports.
type MotorState struct{ Position, Velocity, Torque, Celsius float32 }

// State is what the robot reports.
type State struct {
	// Tick and IMUTime are in milliseconds.
	Tick    uint32
	IMUTime int32
	// Degrees are roll, pitch and yaw.
	Degrees [3]float32
	// Gyro is in rad/s: the maker's header file says degrees, but its code does not scale it.
	Gyro, Acceleration [3]float32
	Motors             [Joints]MotorState
	// Forces are x, y and z at each foot.
	Forces [4][3]float64
}

// Quaternion is the attitude as w, x, y, z.
func (s *State) Quaternion() [4]float32 {
	var angles [3]float32
	for i, degrees := range s.Degrees {
		angles[i] = degrees * (math.Pi / 180)
	}
	return bus.Quaternion(angles)
}

// begin appends a datagram of this size that is zero after its header. It returns all of out, and the new part.
func begin(out []byte, code Code, size int) (all, datagram []byte) {
	all = slices.Grow(out, size)[:len(out)+size]
	datagram = all[len(out):]
	clear(datagram)
	le.PutUint32(datagram, uint32(code))
	if size > headerSize {
		le.PutUint32(datagram[lengthAt:], uint32(size-headerSize))
		datagram[hasBodyAt] = 1
	}
	return all, datagram
}

// CodeOf is 0 for what is too short to have one.
func CodeOf(p []byte) Code {
	if len(p) < headerSize {
		return 0
	}
	return Code(le.Uint32(p))
}

// holds reports whether p is a datagram with this code and a body, of at least this size.
func holds(p []byte, code Code, size int) bool {
	if len(p) < size || CodeOf(p) != code {
		return false
	}
	return p[hasBodyAt] == 1 && le.Uint32(p[lengthAt:]) >= uint32(size-headerSize)
}

// AppendRequest appends a datagram that has no body.
func AppendRequest(out []byte, code Code) []byte {
	out, _ = begin(out, code, headerSize)
	return out
}

// AppendCommand appends a datagram.
func AppendCommand(out []byte, c *Command) []byte {
	out, p := begin(out, CodeCommand, commandSize)
	for i, m := range c {
		floats.Put(p[headerSize+commandSlotSize*i:], m.Position, m.Velocity, m.Torque, m.Kp, m.Kd)
	}
	return out
}

// ParseCommand reports whether p is a command, and if so fills in c.
func ParseCommand(p []byte, c *Command) bool {
	if !holds(p, CodeCommand, commandSize) {
		return false
	}
	for i := range c {
		var v [5]float32
		floats.Fill(v[:], p[headerSize+commandSlotSize*i:])
		c[i] = MotorCommand{v[0], v[1], v[2], v[3], v[4]}
	}
	return true
}

// ParseState reports whether p begins with a state, and if so fills in s. There is no checksum.
func ParseState(p []byte, s *State) bool {
	if !holds(p, CodeState, stateSize) {
		return false
	}
	s.Tick = le.Uint32(p[tickAt:])
	s.IMUTime = int32(le.Uint32(p[imuTimeAt:]))
	floats.Fill(s.Degrees[:], p[degreesAt:])
	floats.Fill(s.Gyro[:], p[gyroAt:])
	floats.Fill(s.Acceleration[:], p[accelerationAt:])
	for i := range s.Motors {
		var v [4]float32
		floats.Fill(v[:], p[motorsAt+stateSlotSize*i:])
		s.Motors[i] = MotorState{v[0], v[1], v[2], v[3]}
	}
	for i := range 3 * len(s.Forces) {
		s.Forces[i/3][i%3] = math.Float64frombits(le.Uint64(p[forcesAt+8*i:]))
	}
	return true
}

// AppendState appends a datagram with extra zeros at its end.
func AppendState(out []byte, s *State, extra int) []byte {
	out, p := begin(out, CodeState, stateSize+extra)
	le.PutUint32(p[tickAt:], s.Tick)
	le.PutUint32(p[imuTimeAt:], uint32(s.IMUTime))
	floats.Put(p[degreesAt:], s.Degrees[:]...)
	floats.Put(p[gyroAt:], s.Gyro[:]...)
	floats.Put(p[accelerationAt:], s.Acceleration[:]...)
	for i, m := range s.Motors {
		floats.Put(p[motorsAt+stateSlotSize*i:], m.Position, m.Velocity, m.Torque, m.Celsius)
	}
	for i := range 3 * len(s.Forces) {
		le.PutUint64(p[forcesAt+8*i:], math.Float64bits(s.Forces[i/3][i%3]))
	}
	return out
}
