package lite3

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/interlock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// How the emulator behaves. The extra bytes and the gap's length have been seen on a robot; the rest are made up.
const (
	// extraBytes follow each state.
	extraBytes = 32
	// States come at the slow pace unless commands do.
	fastPeriod, slowPeriod = 2 * time.Millisecond, 100 * time.Millisecond
	// GapTime is how long the states pause, once in each GapPeriod.
	GapTime, GapPeriod = 150 * time.Millisecond, 30 * time.Second
	// A homing swings the hips out and back, by this much and for this long.
	swingRad, swingTime = 0.15, 5 * time.Second

	// otherCode stands for the datagrams that a robot sends beside its states.
	otherCode Code = 0x0902
)

// Emulator is a robot as a port.Station. It obeys commands only once it has been homed and control has been taken.
type Emulator struct {
	motors *factory.Motors

	started, homing, homed, taken bool
	start, homingStart            time.Duration
	obeyed, fastUntil             time.Duration
	lastState, nextOther          time.Duration

	command hal.Command
	state   State
	out     []byte
}

// NewEmulator starts limp, and not homed.
func NewEmulator(motors *factory.Motors) *Emulator {
	return &Emulator{motors: motors, out: make([]byte, 0, stateSize+extraBytes)}
}

// Receive implements port.Station. Nothing is ever answered.
func (e *Emulator) Receive(now time.Duration, datagram []byte, _ func([]byte)) {
	var motors Command
	code := CodeOf(datagram)
	switch {
	case code == CodeHome:
		e.homing, e.homingStart = true, now
		e.homed, e.taken = false, false
	case code == CodeTake && e.homed:
		e.taken, e.obeyed = true, now
	case code == CodeGiveBack && e.taken:
		e.resume()
	case ParseCommand(datagram, &motors):
		e.fastUntil = now + robotTimeout
		if e.taken {
			e.obeyed = now
			e.obey(&motors)
		}
	}
}

func (e *Emulator) obey(motors *Command) {
	c := &e.command
	for i, m := range motors {
		c.Position[i], c.Velocity[i], c.Torque[i], c.Kp[i], c.Kd[i] = m.Position, m.Velocity, m.Torque, m.Kp, m.Kd
	}
	e.motors.Follow(c)
}

// resume is the robot's own controller taking over, which damps.
func (e *Emulator) resume() {
	e.taken = false
	e.command = interlock.Damping(e.motors.Description)
	e.motors.Follow(&e.command)
}

// Tick implements port.Station.
func (e *Emulator) Tick(now time.Duration, send func([]byte)) {
	if !e.started {
		e.started, e.start = true, now
	}
	if e.homing {
		e.home(now - e.homingStart)
	}
	if silence := now - e.obeyed; e.taken && silence >= robotTimeout {
		if e.motors.Drive() == hal.Active {
			e.motors.Trip(silence)
		}
		e.resume()
	}
	if now >= e.nextOther {
		e.nextOther = now + slowPeriod
		other, _ := begin(e.out, otherCode, stateSize)
		send(other)
	}

	pace := slowPeriod
	if now < e.fastUntil {
		pace = fastPeriod
	}
	uptime := now - e.start
	inGap := uptime%GapPeriod >= GapPeriod-GapTime
	if now-e.lastState < pace || inGap {
		return
	}
	if sensed := e.motors.Sense(); sensed != nil {
		e.lastState = now
		e.measure(uptime, sensed)
		send(AppendState(e.out, &e.state, extraBytes))
	}
}

func (e *Emulator) home(elapsed time.Duration) {
	if elapsed >= swingTime {
		e.homing, e.homed = false, true
		e.resume()
		return
	}
	var motors Command
	for i, j := range e.motors.Description.Joints {
		motors[i] = MotorCommand{Position: j.Rest, Kp: j.StandKp, Kd: j.StandKd}
	}
	swing := swingRad * float32(math.Sin(math.Pi*elapsed.Seconds()/swingTime.Seconds()))
	for leg, outward := range [...]float32{-1, 1, -1, 1} {
		motors[3*leg].Position += outward * swing
	}
	e.obey(&motors)
}

func (e *Emulator) measure(uptime time.Duration, sensed *hal.State) {
	s := &e.state
	s.Tick, s.IMUTime = uint32(uptime.Milliseconds()), int32(uptime.Milliseconds())
	s.Gyro, s.Acceleration = sensed.Gyro, sensed.Acceleration
	for i, angle := range bus.Angles(sensed.Quaternion) {
		s.Degrees[i] = angle * (180 / math.Pi)
	}
	for i := range s.Motors {
		s.Motors[i] = MotorState{sensed.Position[i], sensed.Velocity[i], sensed.Torque[i], sensed.Temperature[i]}
	}
	for foot := range e.motors.Description.Feet {
		s.Forces[factory.LegOf(e.motors.Description, foot)][2] = float64(sensed.FootForce[foot])
	}
}
