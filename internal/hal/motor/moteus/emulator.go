package moteus

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// A controller's factory settings.
const (
	defaultWatchdog     = 0.1 // s
	defaultAcceleration = 50  // rev/s²
)

// limiterCode is what a sound controller gives as its fault while it is at its most torque.
const limiterCode = 102

// Motor is one emulated controller and its motor. Its settings are its own, and need not be what the driver was told.
type Motor struct {
	Gains Gains
	// PositionLimit is how many revolutions from zero it may be when it starts, or zero for any.
	PositionLimit float64
	// BackEMF is a controller whose servo.bemf_feedforward is not 0, and that so needs an acceleration limit.
	BackEMF bool

	shaft       *bus.Shaft
	mode, fault int
	command     registers
	heard       time.Duration
	target      float64 // rev, as the controller follows it
	goal        float64 // rev, as it was sent
}

// NewMotors start stopped. Each gets a copy of its gains.
func NewMotors(shafts []*bus.Shaft, gains []Gains) (motors []*Motor) {
	for i, s := range shafts {
		motors = append(motors, &Motor{Gains: gains[i], shaft: s})
	}
	return motors
}

// PowerCycle switches the controller off and on. It wakes stopped, and takes the first command that it hears.
func (m *Motor) PowerCycle(now time.Duration) {
	m.stop()
	m.shaft.LoseTurns(now)
}

// Hear implements can.Node.
func (m *Motor) Hear(now time.Duration, f can.Frame) (can.Frame, bool) {
	if f.Remote || int(f.ID&^(wantsReply|idMask<<8)) != m.shaft.ID {
		return can.Frame{}, false
	}
	reading, awake := m.shaft.Sense(now)
	if written := collect(&f, actionWrite); written.has(regMode) {
		m.obey(now, &written, float64(reading.Position)/revolution)
	}
	if awake && reading.Status != hal.MotorOK {
		m.fail(faultByStatus(reading.Status).code)
	}
	reply := newMessage(uint32(m.shaft.ID)<<8 | f.ID>>8&idMask)
	for s, rest, ok := cutSubframe(f.Payload()); ok; s, rest, ok = cutSubframe(rest) {
		if s.action != actionRead {
			continue
		}
		reply.begin(actionReply, s.format, s.first, s.count)
		for i := range s.count {
			reply.addValue(s.format, s.first+i, m.register(s.first+i, &reading))
		}
	}
	return reply.padded(), awake && f.ID&wantsReply != 0
}

func (m *Motor) register(register int, r *bus.Reading) float64 {
	switch register {
	case regMode:
		return float64(m.mode)
	case regPosition:
		return float64(r.Position) / revolution
	case regVelocity:
		return float64(r.Velocity) / revolution
	case regTorque:
		return float64(r.Torque)
	case regVoltage:
		return float64(r.Voltage)
	case regTemperature:
		return float64(r.Temperature)
	case regFault:
		if m.mode == modePosition && math.Abs(float64(r.Torque)) >= m.command.or(regMaxTorque, math.Inf(1)) {
			return limiterCode
		}
		return float64(m.fault)
	}
	return math.NaN()
}

// obey takes a frame that writes the mode, which also resets every register that it leaves out.
func (m *Motor) obey(now time.Duration, c *registers, position float64) {
	mode := c.values[regMode]
	switch {
	case mode == modeStopped:
		m.stop()
	case m.mode == modeFault || m.mode == modeTimedOut: // only a stop ends these
	case mode != modePosition && mode != modeZeroVelocity: // no other mode is emulated
	case mode == modePosition && m.mode != modePosition && m.PositionLimit > 0 && math.Abs(position) > m.PositionLimit:
		m.fail(faultOutsideLimits)
	case mode == modePosition && m.BackEMF && c.or(regAccelerationLimit, defaultAcceleration) < 0:
		m.fail(faultNeedsAccelerationLimit)
	default:
		if m.mode != modePosition {
			m.target = position
		}
		m.mode, m.command, m.heard = int(mode), *c, now
		m.goal = c.or(regTargetPosition, position)
		m.steer(now)
	}
}

// steer drives the shaft by the last command. The goal moves on at the target's speed. Under an acceleration limit the
// target only approaches it, here as fast as it could still stop.
func (m *Motor) steer(now time.Duration) {
	c := &m.command
	kd := float64(m.Gains.Kd) * c.or(regKdScale, 1) / revolution
	if m.mode == modeZeroVelocity {
		m.shaft.Follow(bus.Target{Kd: finite(kd)})
		return
	}
	speed := c.or(regTargetVelocity, 0)
	gap := m.goal + speed*(now-m.heard).Seconds() - m.target
	if limit := c.or(regAccelerationLimit, defaultAcceleration); limit > 0 {
		reach := math.Sqrt(limit*math.Abs(gap)) * port.TickPeriod.Seconds()
		gap = min(max(gap, -reach), reach)
	}
	m.target = float64(finite(m.target + gap))
	m.shaft.Follow(bus.Target{
		Position: finite(m.target * revolution), Velocity: finite(speed * revolution),
		Kp: finite(float64(m.Gains.Kp) * c.or(regKpScale, 1) / revolution), Kd: finite(kd),
		Torque: finite(c.or(regFeedForward, 0)),
	})
}

func finite(v float64) float32 { return bus.Clamp(float32(v), -mostReading, mostReading) }

func (m *Motor) stop() {
	m.mode, m.fault = modeStopped, 0
	m.shaft.Follow(bus.Target{})
}

func (m *Motor) fail(code int) {
	m.mode, m.fault = modeFault, code
	m.shaft.LetGo()
}

// Tick moves the target on, and runs the watchdog. After that the controller damps, until it is told to stop.
func (m *Motor) Tick(now time.Duration) (can.Frame, bool) {
	if m.mode != modePosition && m.mode != modeZeroVelocity {
		return can.Frame{}, false
	}
	watchdog := m.command.values[regWatchdog] // NaN is never
	if watchdog == 0 {
		watchdog = defaultWatchdog
	}
	if (now - m.heard).Seconds() >= watchdog {
		m.mode = modeTimedOut
		m.shaft.Follow(bus.Target{Kd: m.Gains.Kd / revolution})
		m.shaft.Trip(now - m.heard)
	} else if m.command.or(regTargetVelocity, 0) != 0 || m.command.or(regAccelerationLimit, 1) > 0 {
		m.steer(now)
	}
	return can.Frame{}, false
}
