package wire

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/trotrt/trot/hal"
)

// maxText bounds the text that ends an Info or a Refusal.
const maxText = 200

func appendText(dst []byte, s string) []byte { return append(dst, s[:min(len(s), maxText)]...) }

// Info answers a hello.
type Info struct {
	Version  uint8
	Signals  hal.Signals   // what its states carry
	Watchdog time.Duration // whole milliseconds
	Name     string
	// RoughClock says that it runs on an oscillator that is too inexact for a UART.
	RoughClock bool
}

// roughClockBit shares a byte with the signals.
const roughClockBit = 0x80

// Append encodes the payload of KindInfo.
func (m *Info) Append(dst []byte) []byte {
	dst = append(dst, m.Version, byte(m.Signals)|flag(m.RoughClock)*roughClockBit)
	dst = appendU16(dst, uint16(m.Watchdog.Milliseconds()))
	return appendText(dst, m.Name)
}

// Decode reads the payload of KindInfo. Of another version it reads the number alone.
func (m *Info) Decode(payload []byte) error {
	r := reader{rest: payload}
	*m = Info{Version: r.u8()}
	if m.Version != Version && !r.short {
		return nil
	}
	m.Signals = hal.Signals(r.u8())
	m.Watchdog = time.Duration(r.u16()) * time.Millisecond
	m.Name = r.text()
	m.RoughClock = m.Signals&roughClockBit != 0
	m.Signals &^= roughClockBit
	return r.done()
}

// Configure starts a session: it tells the device how the robot is built.
type Configure struct {
	Version uint8
	// Mounting turns the IMU's axes into the body's: w, x, y, z.
	Mounting [4]float32
	Joints   []Joint
}

// Joint is one joint's limits, and its place on the motor buses.
type Joint struct {
	Name                   uint32 // NameHash of it
	Min, Max               float32
	MaxVelocity, MaxTorque float32
	MaxKp, MaxKd           float32
	DampKd, Rest           float32
	Gear, Zero             float32
	Model                  uint8 // 0 is the GO-M8010-6
	Bus, ID                uint8
	Reversed               bool
}

// NameHash stands for a joint's name.
func NameHash(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// numbers are the joint's floats, in their order on the wire.
func (j *Joint) numbers() [10]*float32 {
	return [...]*float32{
		&j.Min, &j.Max, &j.MaxVelocity, &j.MaxTorque, &j.MaxKp, &j.MaxKd, &j.DampKd, &j.Rest, &j.Gear, &j.Zero,
	}
}

// Append encodes the payload of KindConfigure.
func (m *Configure) Append(dst []byte) []byte {
	dst = append(dst, m.Version, byte(len(m.Joints)))
	dst = appendF32(dst, m.Mounting[:]...)
	for _, j := range m.Joints {
		dst = binary.LittleEndian.AppendUint32(dst, j.Name)
		for _, v := range j.numbers() {
			dst = appendF32(dst, *v)
		}
		dst = append(dst, j.Model, j.Bus, j.ID, flag(j.Reversed))
	}
	return dst
}

// Decode reads the payload of KindConfigure. Of another version it reads the number alone.
func (m *Configure) Decode(payload []byte) error {
	r := reader{rest: payload}
	*m = Configure{Version: r.u8()}
	if m.Version != Version && !r.short {
		return nil
	}
	m.Joints = make([]Joint, r.u8())
	r.f32s(m.Mounting[:])
	for i := range m.Joints {
		j := &m.Joints[i]
		j.Name = r.u32()
		for _, v := range j.numbers() {
			*v = r.f32()
		}
		j.Model, j.Bus, j.ID, j.Reversed = r.u8(), r.u8(), r.u8(), r.u8() != 0
	}
	return r.done()
}

// Accept answers a Configure that the device took.
type Accept struct {
	Request    uint8  // the last arming request that it saw
	LinkErrors uint16 // its count so far
}

// Append encodes the payload of KindAccept.
func (m *Accept) Append(dst []byte) []byte { return appendU16(append(dst, m.Request), m.LinkErrors) }

// Decode reads the payload of KindAccept.
func (m *Accept) Decode(payload []byte) error {
	r := reader{rest: payload}
	m.Request, m.LinkErrors = r.u8(), r.u16()
	return r.done()
}

// Reason says how to read a Refusal.
type Reason uint8

// The reasons.
const (
	OutOfRange Reason = iota // the setting named by Text is Value, outside Min to Max
	WrongName                // the device has the joint named by Text in this place
	Other                    // Text says it all
)

// NoJoint is Refusal.Joint where the cause is no single joint.
const NoJoint = 0xFF

// Refusal answers a Configure that the device did not take.
type Refusal struct {
	Reason          Reason
	Joint           uint8
	Value, Min, Max float32
	Text            string
}

// Append encodes the payload of KindRefusal.
func (m *Refusal) Append(dst []byte) []byte {
	dst = append(dst, byte(m.Reason), m.Joint)
	dst = appendF32(dst, m.Value, m.Min, m.Max)
	return appendText(dst, m.Text)
}

// Decode reads the payload of KindRefusal.
func (m *Refusal) Decode(payload []byte) error {
	r := reader{rest: payload}
	*m = Refusal{Reason: Reason(r.u8()), Joint: r.u8(), Value: r.f32(), Min: r.f32(), Max: r.f32(), Text: r.text()}
	return r.done()
}
