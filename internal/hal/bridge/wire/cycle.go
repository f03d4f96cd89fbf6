package wire

import (
	"time"

	"github.com/trotrt/trot/hal"
)

// Command is the payload of KindCommand.
type Command struct {
	hal.Command
	// Arm marks an Active command as a request to arm, and Request numbers it.
	// A device acts on each number once, so the host can repeat it safely.
	Arm     bool
	Request uint8
}

const (
	driveArm = 3 // Active, with Arm set

	ageUnit time.Duration = 10e3    // 10 µs
	maxAge  time.Duration = 65535e4 // the most that 16 bits of ageUnit hold
)

// Append encodes the first n joints. It passes NaN on, for the device to refuse.
func (c *Command) Append(dst []byte, n int) []byte {
	drive := byte(c.Drive)
	if c.Arm && c.Drive == hal.Active {
		drive = driveArm
	}
	dst = append(dst, drive, c.Request)
	for i := range n {
		dst = appendF32(dst, c.Position[i])
		dst = appendF16Down(dst, c.Velocity[i], c.Kp[i], c.Kd[i], c.Torque[i])
	}
	return dst
}

// Decode reads a command of n joints.
func (c *Command) Decode(payload []byte, n int) error {
	r := reader{rest: payload}
	drive := r.u8()
	if drive > driveArm {
		return ErrDamaged
	}
	c.Drive = min(hal.Drive(drive), hal.Active)
	c.Arm = drive == driveArm
	c.Request = r.u8()
	for i := range n {
		c.Position[i] = r.f32()
		c.Velocity[i], c.Kp[i], c.Kd[i], c.Torque[i] = r.f16(), r.f16(), r.f16(), r.f16()
	}
	return r.done()
}

type block struct {
	signal hal.Signals
	values []float32
}

// optional lists the arrays among the signals, in their order on the wire. The voltage follows them.
func optional(s *hal.State, n int) [5]block {
	return [...]block{
		{hal.HasTorque, s.Torque[:n]},
		{hal.HasTemperature, s.Temperature[:n]},
		{hal.HasAcceleration, s.Acceleration[:]},
		{hal.HasLinearVelocity, s.LinearVelocity[:]},
		{hal.HasFootForce, s.FootForce[:]},
	}
}

// AppendState encodes the payload of KindState for n joints. Only the low 16 bits of LinkErrors travel.
func AppendState(dst []byte, s *hal.State, n int) []byte {
	dst = append(dst, flag(s.Armed), byte(s.Faults), byte(s.Has))
	ageUnits := (min(max(s.Age, 0), maxAge) + ageUnit - 1) / ageUnit // rounded up, so that a state never seems fresher
	dst = appendU16(dst, uint16(ageUnits))
	dst = appendU16(dst, uint16(s.LinkErrors))
	dst = appendF32(dst, s.Quaternion[:]...)
	dst = appendF16(dst, s.Gyro[:]...)
	for i := range n {
		dst = appendF32(dst, s.Position[i])
		dst = appendF16(dst, s.Velocity[i])
		dst = append(dst, byte(s.Motor[i]))
	}
	for _, b := range optional(s, n) {
		if s.Has&b.signal != 0 {
			dst = appendF16(dst, b.values...)
		}
	}
	if s.Has&hal.HasVoltage != 0 {
		dst = appendF16(dst, s.Voltage)
	}
	return dst
}

// DecodeState replaces all of s with a state of n joints.
func DecodeState(payload []byte, s *hal.State, n int) error {
	r := reader{rest: payload}
	*s = hal.State{
		Armed: r.u8() != 0, Faults: hal.Faults(r.u8()), Has: hal.Signals(r.u8()),
		Age: time.Duration(r.u16()) * ageUnit, LinkErrors: uint32(r.u16()),
	}
	r.f32s(s.Quaternion[:])
	r.f16s(s.Gyro[:])
	for i := range n {
		s.Position[i], s.Velocity[i], s.Motor[i] = r.f32(), r.f16(), hal.MotorStatus(r.u8())
	}
	for _, b := range optional(s, n) {
		if s.Has&b.signal != 0 {
			r.f16s(b.values)
		}
	}
	if s.Has&hal.HasVoltage != 0 {
		s.Voltage = r.f16()
	}
	return r.done()
}

// CycleSize is the most bytes on the wire for a poll with its state, and for a command.
func CycleSize(n int, signals hal.Signals) (read, write int) {
	state := AppendState(nil, &hal.State{Has: signals}, n)
	command := new(Command).Append(nil, n)
	return FrameSize(0) + FrameSize(len(state)), FrameSize(len(command))
}
