package feetech

import (
	"cmp"
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
)

const (
	defaultP = 32 // the position gain at which an emulated servo has the robot's stand gains
	// factoryRamp is a limit of 50 and a multiplier of 1, as read from new servos.
	factoryRamp = 1<<8 | 50
	// accelerationUnit is in counts a second squared: 8.7°/s².
	accelerationUnit = 100
)

// NewEmulator is a chain of STS3215 servos in position mode, with their factory limits.
func NewEmulator(shafts []*bus.Shaft) *servo.Emulator {
	return servo.NewEmulator(model{ramps: map[*servo.Servo]*ramp{}}, shafts)
}

// model implements servo.Model.
type model struct {
	framing
	ramps map[*servo.Servo]*ramp
}

// ramp is the position that a servo steers for on its way to the goal, in counts.
type ramp struct {
	position, speed float64
	at              time.Duration
}

func (m model) PowerOn(s *servo.Servo) {
	m.ramps[s] = new(ramp)
	s.Put(regModel, sts3215)
	s.Put(regID, uint32(s.ID))
	s.Put(regMaxPosition, servo.TopCount)
	s.Put(regOptions, fineSpeed)
	s.Put(regP, defaultP)
	s.Put(regLock, 1)
	s.Put(regGoal, servo.Centre)
	s.Put(regRamp, factoryRamp)
	s.Coast()
}

func (model) Sense(s *servo.Servo, r bus.Reading) {
	s.Put(regPosition, unsigned(r.Position/servo.Count+servo.Centre))
	s.Put(regSpeed, unsigned(r.Velocity/speedUnit(s.Table)))
	s.Put(regVoltage, unsigned(bus.Clamp(r.Voltage*10, 0, 255)))
	s.Put(regTemperature, unsigned(bus.Clamp(r.Temperature, 0, 255)))
	s.Put(regStatus, uint32(alarms.Bits(r.Status)))
}

// Store assumes the worse of two accounts of these servos, which is that a goal switches torque on by itself.
func (m model) Store(s *servo.Servo, address int, data []byte) {
	r := m.ramps[s]
	if s.Get(regTorque) != 1 {
		r.position, r.speed = float64(signed(s.Get(regPosition))), 0
	}
	if address <= regGoal.Address && regGoal.Address < address+len(data) {
		s.Put(regTorque, 1)
	}
	copy(s.Bytes[address:], data)
	if s.Get(regTorque) != 1 {
		s.Coast()
		return
	}
	r.follow(s, 0)
}

// Tick moves a servo whose acceleration is limited. There is no watchdog.
func (m model) Tick(s *servo.Servo, now time.Duration) {
	r := m.ramps[s]
	if s.Get(regTorque) == 1 && acceleration(s) > 0 {
		r.follow(s, (now - r.at).Seconds())
	}
	r.at = now
}

// acceleration is the most that the servo allows, in counts a second squared, or 0 for no limit.
func acceleration(s *servo.Servo) float64 {
	limit, multiplier := cmp.Or(s.Get(regRamp)&0xFF, 0xFF), s.Get(regRamp)>>8
	return accelerationUnit * float64(cmp.Or(min(s.Get(regAcceleration), limit), limit*multiplier))
}

// follow moves on by dt seconds, no faster than lets it stop at the goal.
func (r *ramp) follow(s *servo.Servo, dt float64) {
	goal := float64(signed(s.Get(regGoal)))
	if lo, hi, limited := limits(s.Table); limited {
		goal = min(max(goal, float64(lo)), float64(hi))
	}
	if most := acceleration(s); most == 0 {
		r.position, r.speed = goal, 0
	} else {
		left := goal - r.position
		wanted := math.Copysign(math.Sqrt(2*most*math.Abs(left)), left)
		r.speed += min(max(wanted-r.speed, -most*dt), most*dt)
		r.position += r.speed * dt
	}
	s.Hold(servo.Angle(float32(r.position)), float32(s.Get(regP))/defaultP)
}

func (model) Greeting() servo.Register { return servo.Register{} }

func (model) ReplyDelay(*servo.Servo) time.Duration { return 0 }

// Reboot is ignored.
func (model) Reboot(*servo.Servo, time.Duration) {}

func (m model) Answer(dst []byte, s *servo.Servo, data []byte) []byte {
	return m.Append(dst, byte(s.ID), byte(s.Get(regStatus)), data)
}
