package dynamixel

import (
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

const defaultP = 800

// greeting keeps the model and the firmware's version together, at addresses that the servo does not use.
var greeting = at(253, 3)

// NewEmulator is a chain of XM430-W210s in position mode, with no reply delay.
func NewEmulator(shafts []*bus.Shaft) *servo.Emulator { return servo.NewEmulator(&model{}, shafts) }

// model implements servo.Model.
type model struct {
	framing
	params []byte
}

func (m *model) PowerOn(s *servo.Servo) {
	s.Put(regModel, 1030)
	s.Put(greeting, 38<<16|1030)
	s.Put(regID, uint32(s.ID))
	s.Put(regMode, positionMode)
	s.Put(regP, defaultP)
	s.Put(regGoal, servo.Centre)
	s.Coast()
}

func (*model) Sense(s *servo.Servo, r bus.Reading) {
	s.Put(regPosition, counts(r.Position/servo.Count+servo.Centre))
	s.Put(regVelocity, counts(r.Velocity/velocityUnit))
	s.Put(regVoltage, counts(r.Voltage*10))
	s.Put(regTemperature, counts(bus.Clamp(r.Temperature, 0, 255)))
	s.Put(regError, uint32(alarms.Bits(r.Status)))
}

func counts(v float32) uint32 { return uint32(int32(math.Round(float64(bus.Clamp(v, -1e9, 1e9))))) }

func (*model) Store(s *servo.Servo, address int, data []byte) {
	on, tripped := s.Get(regTorque) != 0, s.Get(regWatchdog) == watchdogTripped
	if on && address < regTorque.Address || tripped && address >= regWatchdog.Address && (address > regWatchdog.Address || len(data) == 0 || data[0] != 0) {
		return
	}
	copy(s.Bytes[address:], data)
	if s.Get(regTorque) == 0 {
		s.Coast()
	} else if s.Get(regWatchdog) != watchdogTripped {
		hold(s)
	}
}

func hold(s *servo.Servo) {
	s.Hold((float32(int32(s.Get(regGoal)))-servo.Centre)*servo.Count, float32(s.Get(regP))/defaultP)
}

// Tick runs the watchdog, which stops the servo where it is and leaves its torque on.
func (m *model) Tick(s *servo.Servo, now time.Duration) {
	limit := s.Get(regWatchdog)
	if s.Get(regTorque) == 0 || limit == 0 || limit == watchdogTripped || now-s.Heard < time.Duration(limit)*watchdogUnit {
		return
	}
	r, _ := s.Sense(now)
	m.Sense(s, r)
	s.Put(regGoal, s.Get(regPosition))
	s.Put(regWatchdog, watchdogTripped)
	hold(s)
	s.Trip(now - s.Heard)
}

func (*model) Greeting() servo.Register { return greeting }

func (m *model) Answer(dst []byte, s *servo.Servo, data []byte) []byte {
	var status byte
	if s.Get(regError) != 0 {
		status = alertBit
	}
	m.params = append(append(m.params[:0], status), data...)
	return m.Append(dst, byte(s.ID), statusInstruction, m.params)
}
