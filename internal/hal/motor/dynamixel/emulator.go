package dynamixel

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

const (
	defaultP = 800 // the factory's position gain
	// firmwareVersion is what the emulated servos give in reply to a ping.
	firmwareVersion = 38
	// defaultShutdown cuts the torque for heat, an electrical fault and overload.
	defaultShutdown = 52
	// bootTime is a guess: the maker gives no figure.
	bootTime = 300 * time.Millisecond
	// failed, in a reply's status, says that the instruction did.
	failed = 1
)

// greeting keeps the model and the firmware's version together, at addresses that the servo does not use.
var greeting = at(253, 3)

// NewEmulator is a chain of XM430-W210s in position mode, with their factory limits and no reply delay.
func NewEmulator(shafts []*bus.Shaft) *servo.Emulator { return servo.NewEmulator(&model{}, shafts) }

// model implements servo.Model.
type model struct {
	framing
	params []byte
}

func (m *model) PowerOn(s *servo.Servo) {
	s.Put(regModel, xm430W210)
	s.Put(regID, uint32(s.ID))
	s.Put(regMode, positionMode)
	s.Put(regMaxPosition, servo.TopCount)
	s.Put(regShutdown, defaultShutdown)
	reset(s)
}

func (*model) Reboot(s *servo.Servo, now time.Duration) {
	reset(s)
	s.Awake = now + bootTime
}

// reset loses all that is not in the EEPROM.
func reset(s *servo.Servo) {
	clear(s.Bytes[regTorque.Address:])
	s.Put(regP, defaultP)
	s.Put(regGoal, servo.Centre)
	s.Coast()
}

func (*model) Sense(s *servo.Servo, r bus.Reading) {
	s.Put(regPosition, counts(r.Position/servo.Count+servo.Centre))
	s.Put(regVelocity, counts(r.Velocity/velocityUnit))
	s.Put(regVoltage, counts(r.Voltage*10))
	s.Put(regTemperature, counts(bus.Clamp(r.Temperature, 0, 255)))
	s.Put(greeting, firmwareVersion<<16|s.Get(regModel))
	// An error stays until a reboot, whether or not it cuts the torque.
	if r.Status != hal.MotorOther {
		s.Put(regError, s.Get(regError)|uint32(alarms.Bits(r.Status)))
	}
	if shutDown(s) && s.Get(regTorque) != 0 {
		s.Put(regTorque, 0)
		s.Coast()
	}
}

func shutDown(s *servo.Servo) bool { return s.Get(regError)&s.Get(regShutdown) != 0 }

func counts(v float32) uint32 { return uint32(int32(math.Round(float64(bus.Clamp(v, -1e9, 1e9))))) }

func (*model) Store(s *servo.Servo, address int, data []byte) {
	on := s.Get(regTorque) != 0
	if on && address < regTorque.Address {
		return // the EEPROM is locked while the torque is on
	}
	tripped := s.Get(regWatchdog) == watchdogTripped
	rearms := address == regWatchdog.Address && len(data) > 0 && data[0] == 0
	if tripped && address >= regWatchdog.Address && !rearms {
		return
	}

	goal := s.Get(regGoal)
	copy(s.Bytes[address:], data)
	if !takes(s, s.Get(regGoal)) {
		s.Put(regGoal, goal)
	}
	if shutDown(s) {
		s.Put(regTorque, 0)
	}
	if s.Get(regTorque) == 0 {
		s.Coast()
	} else if s.Get(regWatchdog) != watchdogTripped {
		hold(s)
	}
}

// takes reports whether a goal is within the servo's own limits.
func takes(s *servo.Servo, goal uint32) bool {
	return s.Get(regMode) != positionMode || goal >= s.Get(regMinPosition) && goal <= s.Get(regMaxPosition)
}

func hold(s *servo.Servo) {
	s.Hold(servo.Angle(float32(int32(s.Get(regGoal)))), float32(s.Get(regP))/defaultP)
}

// Tick runs the watchdog, which stops the servo where it is and leaves its torque on.
func (m *model) Tick(s *servo.Servo, now time.Duration) {
	limit := s.Get(regWatchdog)
	running := s.Get(regTorque) != 0 && limit != 0 && limit != watchdogTripped
	if !running || now-s.Heard < time.Duration(limit)*watchdogUnit {
		return
	}
	r, _ := s.Sense(now)
	m.Sense(s, r)
	s.Put(regGoal, s.Get(regPosition))
	s.Put(regWatchdog, watchdogTripped)
	if !shutDown(s) {
		hold(s)
	}
	s.Trip(now - s.Heard)
}

func (*model) Greeting() servo.Register { return greeting }

func (*model) ReplyDelay(s *servo.Servo) time.Duration { return replyDelay(s.Table) }

func (m *model) Answer(dst []byte, s *servo.Servo, data []byte) []byte {
	var status byte
	if s.Get(regError) != 0 {
		status = alertBit
	}
	if s.Status == hal.MotorOther {
		status |= failed
	}
	m.params = append(append(m.params[:0], status), data...)
	return m.Append(dst, byte(s.ID), statusInstruction, m.params)
}
