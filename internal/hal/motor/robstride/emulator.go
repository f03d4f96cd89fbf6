package robstride

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// oldGainFactor is what firmware with the flaw oldGains makes of kp and kd.
const oldGainFactor = 1.4167

// Motor is one emulated motor. Its settings are its own, and need not be what the driver was told.
type Motor struct {
	Model   Model
	Version [4]byte
	// Mode is 0 for targets with gains. In any other, the motor answers them and does nothing.
	Mode byte
	// Timeout is zero for none, as from the factory. SavedTimeout is what it becomes at power-on.
	Timeout, SavedTimeout time.Duration
	// RefusesTimeout is a motor without that parameter. IgnoresWrites is one that answers them and changes nothing.
	RefusesTimeout, IgnoresWrites bool
	// MuteWhenDisabled is a motor that answers targets only while it is enabled.
	MuteWhenDisabled bool

	shaft    *bus.Shaft
	host     int // where its answers go: the last that named itself
	running  bool
	target   bus.Target      // the last that it was sent, which enabling wakes
	fault    hal.MotorStatus // until it is cleared
	reported bool
	heard    time.Duration
}

// NewMotors start disabled. Those whose timeout the host cannot set have the saved one, and the rest none.
func NewMotors(shafts []*bus.Shaft, models []Model, saved time.Duration) (motors []*Motor) {
	for i, s := range shafts {
		model := models[i]
		m := &Motor{Model: model, Version: model.soundFrom, RefusesTimeout: model.FixedTimeout, shaft: s}
		if model.FixedTimeout {
			m.Timeout, m.SavedTimeout = saved, saved
		}
		motors = append(motors, m)
	}
	return motors
}

// PowerCycle switches the motor off and on. It wakes disabled, and reads from 0 to one turn of its encoder.
func (m *Motor) PowerCycle(now time.Duration) {
	m.disable()
	m.Timeout, m.target, m.fault = m.SavedTimeout, bus.Target{}, hal.MotorOK
	m.shaft.LoseTurns(now)
}

// Hear implements can.Node.
func (m *Motor) Hear(now time.Duration, f can.Frame) (can.Frame, bool) {
	if !wellFormed(&f) || destinationOf(&f) != m.shaft.ID {
		return can.Frame{}, false
	}
	kind := typeOf(&f)
	if kind != typeTarget {
		m.host = sourceOf(&f)
	}
	// Which frames feed the timeout is not confirmed, so here only those that command do.
	if kind == typeTarget || kind == typeEnable {
		m.heard = now
	}
	m.obey(&f)
	reading, awake := m.sense(now)
	switch {
	case kind == typePing:
		return newFrame(typePing, uint32(m.shaft.ID), pingedID), awake
	case kind == typeRead:
		return m.read(decodeParameter(&f).index), awake
	case kind == typeDisable && startsWith(&f, askVersion) && !m.Model.FixedTimeout:
		answer := newFrame(typeFeedback, uint32(m.shaft.ID), m.host)
		n := copy(answer.Data[:], versionAnswer)
		copy(answer.Data[n:], m.Version[:])
		return answer, awake
	case kind == typeTarget:
		return m.feedback(reading), awake && (m.running || !m.MuteWhenDisabled)
	}
	return m.feedback(reading), awake && (kind == typeEnable || kind == typeDisable || kind == typeWrite)
}

func (m *Motor) obey(f *can.Frame) {
	switch typeOf(f) {
	case typeTarget:
		m.target = m.Model.decodeTarget(f)
		m.follow()
	case typeEnable:
		m.running = m.fault == hal.MotorOK
		m.follow()
	case typeDisable:
		m.disable()
		if startsWith(f, clearFaults) {
			m.fault, m.reported = hal.MotorOK, false
		}
	case typeWrite:
		if p := decodeParameter(f); p.index == paramTimeout && !m.RefusesTimeout && !m.IgnoresWrites {
			m.Timeout = time.Duration(p.value) * timeoutUnit
		}
	}
}

func (m *Motor) follow() {
	if !m.running || m.Mode != 0 {
		return
	}
	t := m.target
	if m.Model.flaw == oldGains && version(m.Version).before(m.Model.soundFrom) {
		t.Kp, t.Kd = t.Kp*oldGainFactor, t.Kd*oldGainFactor
	}
	m.shaft.Follow(t)
}

func (m *Motor) disable() {
	m.running = false
	m.shaft.Follow(bus.Target{})
}

// sense reads the shaft. A fault disables the motor, and outlasts its cause.
func (m *Motor) sense(now time.Duration) (bus.Reading, bool) {
	reading, awake := m.shaft.Sense(now)
	if awake && reading.Status != hal.MotorOK {
		m.fault = reading.Status
		m.running = false
		m.shaft.LetGo()
	}
	reading.Status = m.fault
	return reading, awake
}

func (m *Motor) feedback(reading bus.Reading) can.Frame {
	state := uint32(stateDisabled)
	if m.running {
		state = stateRunning
	}
	return m.Model.encodeFeedback(m.shaft.ID, m.host, state, reading)
}

func (m *Motor) read(index uint16) can.Frame {
	answer := newFrame(typeRead, uint32(m.shaft.ID), m.host)
	switch {
	case index == paramMode:
		return withParameter(answer, index, uint32(m.Mode))
	case index == paramTorqueLimit:
		return withParameter(answer, index, math.Float32bits(m.Model.Torque))
	case index == paramTimeout && !m.RefusesTimeout:
		return withParameter(answer, index, uint32(m.Timeout/timeoutUnit))
	}
	const refusal = 1 << 16
	answer.ID |= refusal
	return withParameter(answer, index, 0)
}

// Tick runs the timeout, which disables the motor with no fault. It also reports a wrong voltage, unasked.
func (m *Motor) Tick(now time.Duration) (can.Frame, bool) {
	if m.running && m.Timeout != 0 && now-m.heard >= m.Timeout {
		m.disable()
		m.shaft.Trip(now - m.heard)
	}
	if m.fault != hal.MotorVoltage || m.reported {
		return can.Frame{}, false
	}
	m.reported = true
	report := newFrame(typeFaults, uint32(m.shaft.ID), m.host)
	binary.LittleEndian.PutUint32(report.Data[:], reportUndervoltage)
	return report, true
}
