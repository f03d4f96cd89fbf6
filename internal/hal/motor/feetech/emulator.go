package feetech

import (
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

const defaultP = 32

// NewEmulator is a chain of STS servos in position mode.
func NewEmulator(shafts []*bus.Shaft) *servo.Emulator { return servo.NewEmulator(model{}, shafts) }

// model implements servo.Model.
type model struct{ framing }

func (model) PowerOn(s *servo.Servo) {
	s.Put(regID, uint32(s.ID))
	s.Put(regOptions, fineSpeed)
	s.Put(regP, defaultP)
	s.Put(regLock, 1)
	s.Put(regGoal, servo.Centre)
	s.Coast()
}

func (model) Sense(s *servo.Servo, r bus.Reading) {
	s.Put(regPosition, unsigned(r.Position/servo.Count+servo.Centre))
	s.Put(regSpeed, unsigned(r.Velocity/speedUnit(s.Table)))
	s.Put(regVoltage, unsigned(bus.Clamp(r.Voltage*10, 0, 255)))
	s.Put(regTemperature, unsigned(bus.Clamp(r.Temperature, 0, 255)))
	s.Put(regStatus, uint32(alarms.Bits(r.Status)))
}

// Store takes the worse of two accounts: that a goal switches torque on by itself.
func (model) Store(s *servo.Servo, address int, data []byte) {
	if address <= regGoal.Address && regGoal.Address < address+len(data) {
		s.Put(regTorque, 1)
	}
	if copy(s.Bytes[address:], data); s.Get(regTorque) != 1 {
		s.Coast()
		return
	}
	s.Hold((signed(s.Get(regGoal))-servo.Centre)*servo.Count, float32(s.Get(regP))/defaultP)
}

// Tick does nothing: there is no watchdog.
func (model) Tick(*servo.Servo, time.Duration) {}

func (model) Greeting() servo.Register { return servo.Register{} }

func (m model) Answer(dst []byte, s *servo.Servo, data []byte) []byte {
	return m.Append(dst, byte(s.ID), byte(s.Get(regStatus)), data)
}
