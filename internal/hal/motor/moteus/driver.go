package moteus

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
)

const (
	revolution = 2 * math.Pi
	// canTime is a command of 48 bytes and a reply of 32 on the CAN wires, with the most stuff bits.
	canTime = 290 * time.Microsecond
	// clearWrites is how many commands may tell a controller to drop its fault, in case one is lost.
	clearWrites = 3
	// armingWrites is how many it may take to get into position mode. It needs two.
	armingWrites = 10
	// noLimit lifts a limit on speed or acceleration, which would make each target a slow, planned move.
	noLimit = -1
	// mostReading is far beyond any value that a sound controller gives.
	mostReading = 1e7
)

// Gains are those stored in a controller as servo.pid_position, in N·m per revolution and per revolution a second.
// A command can only scale them, and no register tells them.
type Gains struct{ Kp, Kd float32 }

// Settings is what robot.yaml says of a bus.
type Settings struct {
	Gains []Gains // by motor
	// Timeout is the silence after which a controller damps by itself. Every command sets it.
	Timeout time.Duration
}

// Driver is the host's end of one bus. It implements canbus.Protocol, bus.Noticer and bus.Limiter.
type Driver struct {
	Settings
	motors  []bus.Motor
	states  []state
	drive   hal.Drive
	clears  int // commands that are still to clear faults
	reading bus.Reading
}

// state is a controller as the host knows it.
type state struct {
	maxTorque float64 // NaN leaves that to the controller
	mode      float64
	fault     fault  // in modeFault
	writes    int    // Active ones in a row, up to armingWrites
	driven    bool   // it has been in position mode since those began
	lapsed    bool   // and has left it, or never got there
	notice    string // that the user has yet to hear
}

// NewDriver speaks to these motors.
func NewDriver(motors []bus.Motor, settings Settings) *Driver {
	d := &Driver{Settings: settings, motors: motors, states: make([]state, len(motors))}
	for i := range d.states {
		d.states[i].maxTorque = math.NaN()
	}
	return d
}

// Traits implements canbus.Protocol. A gain is scaled by 1 at most.
func (d *Driver) Traits() bus.Traits {
	t := bus.Traits{Signals: hal.HasTorque | hal.HasTemperature | hal.HasVoltage, Turnaround: canTime}
	for _, g := range d.Gains {
		t.Ceilings = append(t.Ceilings, bus.Target{Kp: g.Kp / revolution, Kd: g.Kd / revolution})
	}
	return t
}

// Frames implements canbus.Protocol. Controllers 1 to 7 answer with standard identifiers, and the rest with extended.
func (d *Driver) Frames() canbus.Frames {
	const replySize = 32
	frames := canbus.Frames{
		Formats: can.FD, Poll: query(MaxID), Command: d.position(0, bus.Target{}),
		Reply: can.Frame{ID: MaxID << 8, Extended: true, FD: true, Size: replySize},
	}
	for _, m := range d.motors {
		frames.Filters = append(frames.Filters,
			can.Filter{ID: uint32(m.ID), Mask: can.FlagRemote | idMask},
			can.Filter{ID: uint32(m.ID) << 8, Mask: can.FlagRemote | idMask<<8})
	}
	return frames
}

// LimitTorque implements bus.Limiter.
func (d *Driver) LimitTorque(motor int, most float32) { d.states[motor].maxTorque = float64(most) }

// PollWith implements bus.Repeater, though a poll only reads. A controller that an earlier program left damps by
// itself, and like a Repeater's motor must not be stopped before the robot lies still.
func (d *Driver) PollWith([]bus.Target) {}

// Poll implements canbus.Protocol.
func (d *Driver) Poll(r *canbus.Round) {
	for i := range d.motors {
		r.Send(i, d.Probe(i))
	}
}

// Probe implements canbus.Protocol.
func (d *Driver) Probe(motor int) can.Frame { return query(d.motors[motor].ID) }

// Clear implements bus.Clearer. Only a stop takes a controller out of a fault.
func (d *Driver) Clear() { d.clears = clearWrites }

// Command implements canbus.Protocol.
func (d *Driver) Command(r *canbus.Round, drive hal.Drive, targets []bus.Target) {
	d.drive = drive
	if drive == hal.Active {
		d.clears = 0 // a fault from here on is a new one
	}
	for i := range d.states {
		s := &d.states[i]
		s.count(drive)
		// A stop is also the only way out of a timeout. For damping there is no need to leave that.
		timedOut := s.mode == modeTimedOut && drive == hal.Active && !s.driven
		switch {
		case drive == hal.Limp || timedOut || d.clears > 0 && s.mode == modeFault:
			m := commandTo(d.motors[i].ID, modeStopped)
			r.Send(i, m.withQuery())
		case drive == hal.Damp:
			r.Send(i, d.damping(i, targets[i].Kd))
		default:
			r.Send(i, d.position(i, targets[i]))
		}
	}
	d.clears = max(d.clears-1, 0)
}

// count notes one more command, and gives up on a controller that does not get into position mode.
func (s *state) count(drive hal.Drive) {
	if drive != hal.Active {
		s.writes, s.driven, s.lapsed = 0, false, false
		return
	}
	s.writes = min(s.writes+1, armingWrites)
	s.lapsed = s.lapsed || !s.driven && s.writes == armingWrites
}

func commandTo(id int, mode float64) message {
	m := newMessage(wantsReply | uint32(id))
	m.write(asInt8, regMode, mode)
	return m
}

func query(id int) can.Frame {
	m := newMessage(wantsReply | uint32(id))
	return m.withQuery()
}

// withQuery ends a frame by asking for a reading.
func (m *message) withQuery() can.Frame {
	m.begin(actionRead, asInt8, regMode, 1)
	m.begin(actionRead, asFloat, regPosition, 3)
	m.begin(actionRead, asInt16, regVoltage, 3) // a byte would count in half volts
	return m.padded()
}

// scale is the share of a stored gain, which is per revolution, that makes a gain per radian.
func scale(gain, stored float32) float64 { return float64(bus.Clamp(gain*revolution/stored, 0, 1)) }

func (d *Driver) position(i int, t bus.Target) can.Frame {
	m := commandTo(d.motors[i].ID, modePosition)
	position := float64(t.Position) / revolution
	if t.Kp == 0 {
		position = math.NaN() // from where it is, which for a wheel may be any number of turns away
	}
	m.write(asFloat, regTargetPosition, position, float64(t.Velocity)/revolution, float64(t.Torque),
		scale(t.Kp, d.Gains[i].Kp), scale(t.Kd, d.Gains[i].Kd), d.states[i].maxTorque)
	m.write(asInt16, regWatchdog, d.Timeout.Seconds(), noLimit, noLimit)
	return m.withQuery()
}

// damping has a mode of its own, since the manual says that position mode scales kd no higher than kp.
func (d *Driver) damping(i int, kd float32) can.Frame {
	m := commandTo(d.motors[i].ID, modeZeroVelocity)
	m.write(asFloat, regKdScale, scale(kd, d.Gains[i].Kd), d.states[i].maxTorque)
	m.write(asInt16, regWatchdog, d.Timeout.Seconds())
	return m.withQuery()
}

// IsCommand implements canbus.Protocol. A program that only watches, such as tview, writes no mode.
func (d *Driver) IsCommand(f can.Frame) bool {
	if bus.Find(d.motors, int(f.ID&idMask)) < 0 {
		return false
	}
	written := collect(&f, actionWrite)
	return written.has(regMode)
}

// sender is the id of the controller that f goes from to the host, or -1.
func sender(f *can.Frame) int {
	if f.Remote || f.ID&^(idMask<<8) != 0 {
		return -1
	}
	return int(f.ID >> 8)
}

// wholeReading is the registers that a reply must have.
const wholeReading = 1<<regMode | 1<<regPosition | 1<<regVelocity | 1<<regTorque |
	1<<regVoltage | 1<<regTemperature | 1<<regFault

// Decode implements canbus.Protocol.
func (d *Driver) Decode(f can.Frame) (int, *bus.Reading) {
	i := bus.Find(d.motors, sender(&f))
	r := collect(&f, actionReply)
	if i < 0 || r.given&wholeReading != wholeReading {
		return -1, nil
	}
	d.reading = decodeReading(&r)
	s := &d.states[i]
	s.follow(&r, d.drive)
	if s.mode == modeFault { // in any other mode, a code only names a limit that is acting
		d.reading.Status = s.fault.status
	} else if s.lapsed {
		d.reading.Status = hal.MotorOther
	}
	return i, &d.reading
}

func decodeReading(r *registers) (reading bus.Reading) {
	take := func(register int, factor float64) float32 {
		v := r.values[register] * factor
		if math.Abs(v) <= mostReading {
			return float32(v)
		}
		reading.Status = hal.MotorEncoder // it sends NaN for an angle that it does not know
		return 0
	}
	reading.Position = take(regPosition, revolution)
	reading.Velocity = take(regVelocity, revolution)
	reading.Torque = take(regTorque, 1)
	reading.Voltage = take(regVoltage, 1)
	reading.Temperature = take(regTemperature, 1)
	return reading
}

// follow takes the mode in a reply.
func (s *state) follow(r *registers, drive hal.Drive) {
	mode := r.values[regMode]
	if mode == modeFault {
		s.fault = faultByCode(r.values[regFault])
	}
	if mode == modeFault && s.mode != modeFault {
		s.notice = s.fault.advice
	}
	s.mode = mode
	if drive == hal.Active {
		s.lapsed = s.lapsed || s.driven && mode != modePosition
		s.driven = s.driven || mode == modePosition
	}
}

// Inspect explains a fault that a controller has from before. Its settings are not in any register.
func (d *Driver) Inspect(motor int, _, _ float32) (advice []string, err error) {
	if s := &d.states[motor]; s.mode == modeFault && s.fault.advice != "" {
		advice = append(advice, s.fault.advice)
		s.notice = ""
	}
	return advice, nil
}

// Notice implements bus.Noticer.
func (d *Driver) Notice(motor int) string {
	s := &d.states[motor]
	text := s.notice
	s.notice = ""
	return text
}

// RollCall asks for a reading.
var RollCall = &canbus.RollCall{
	Formats: can.FD, MinID: 1, MaxID: MaxID, Ask: query,
	Answer: func(f can.Frame) int {
		if r := collect(&f, actionReply); !r.has(regMode) {
			return -1
		}
		return sender(&f)
	},
}
