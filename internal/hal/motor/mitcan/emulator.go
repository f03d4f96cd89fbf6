package mitcan

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Motor is one emulated motor. Its settings are its own, and need not be what the driver was told.
type Motor struct {
	Ranges  Ranges
	Timeout time.Duration
	// Mode is 1 for MIT frames. In any other, the motor ignores them.
	Mode int
	// HostID is the identifier of its replies.
	HostID int
	// HasRegisters says that it is a Damiao with firmware 5013 or later.
	HasRegisters bool

	shaft   *bus.Shaft
	dialect Dialect
	state   byte            // as Damiao reports it
	lasting hal.MotorStatus // a Damiao's error, until it is cleared
	heard   time.Duration
	stopped bool // by its timeout
}

// NewMotors start disabled. Each gets a copy of the settings.
func NewMotors(shafts []*bus.Shaft, settings Settings) (motors []*Motor) {
	for i, s := range shafts {
		m := &Motor{shaft: s, dialect: settings.Dialect, Ranges: settings.Ranges[i], Timeout: settings.Timeout}
		m.Mode = mitMode
		if settings.Dialect == Damiao {
			m.HostID, m.HasRegisters = 0x10+s.ID, true
		}
		motors = append(motors, m)
	}
	return motors
}

// Hear implements can.Node.
func (m *Motor) Hear(now time.Duration, f can.Frame) (can.Frame, bool) {
	if f.Size != 8 || !plain(&f) {
		return can.Frame{}, false
	}
	if int(f.ID) == m.shaft.ID && m.Mode == mitMode {
		m.heard = now
		m.obey(binary.BigEndian.Uint64(f.Data[:]))
		return m.reading(now)
	}
	request := decodeAccess(&f)
	if f.ID != registerID || request.motorID != m.shaft.ID || !m.HasRegisters {
		return can.Frame{}, false
	}
	reading, awake := m.reading(now)
	if request.action == askReading {
		return reading, awake
	}
	if request.action == writeRegister && request.register == regTimeout && m.state != damiaoOn {
		m.Timeout = time.Duration(request.value) * timeoutUnit
	}
	request.value = m.register(request.register)
	return request.frame(m.HostID), awake && request.isReply()
}

func (m *Motor) register(number byte) uint32 {
	switch number {
	case regHostID:
		return uint32(m.HostID)
	case regTimeout:
		return uint32(m.Timeout / timeoutUnit)
	case regMode:
		return uint32(m.Mode)
	case regPositionRange:
		return math.Float32bits(m.Ranges.Position)
	case regVelocityRange:
		return math.Float32bits(m.Ranges.Velocity)
	case regTorqueRange:
		return math.Float32bits(m.Ranges.Torque)
	}
	return 0
}

func (m *Motor) obey(word uint64) {
	if word == clearError {
		m.lasting = hal.MotorOK
	}
	switch {
	case word == clearError && m.state == damiaoLinkLost:
		m.state = damiaoOff
	case m.state == damiaoLinkLost, word == clearError, word == setZero: // ignored
	case word == enable:
		m.state = damiaoOn
	case word == disable:
		m.state = damiaoOff
		m.shaft.Follow(bus.Target{})
	case m.state == damiaoOn:
		m.stopped = false
		m.shaft.Follow(m.Ranges.decodeCommand(word))
	}
}

func (m *Motor) reading(now time.Duration) (can.Frame, bool) {
	r, ok := m.shaft.Sense(now)
	if !ok {
		return can.Frame{}, false
	}
	if m.dialect == Damiao && r.Status != hal.MotorOK {
		m.lasting = r.Status
	} else if m.dialect == Damiao {
		r.Status = m.lasting
	}
	f := m.dialect.replyFrame(m.shaft.ID, m.state, m.Ranges, r)
	f.ID = uint32(m.HostID)
	return f, true
}

// Tick implements can.Node.
func (m *Motor) Tick(now time.Duration) (can.Frame, bool) {
	m.runTimeout(now)
	return can.Frame{}, false
}

// runTimeout acts on silence. The motor goes limp, and a Damiao stays so until its error is cleared.
func (m *Motor) runTimeout(now time.Duration) {
	if m.Timeout == 0 || m.state != damiaoOn || m.stopped || now-m.heard < m.Timeout {
		return
	}
	m.shaft.Follow(bus.Target{})
	m.shaft.Trip(now - m.heard)
	m.stopped = true
	if m.dialect == Damiao {
		m.state = damiaoLinkLost
	}
}
