package unitreeudp

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/unitree"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// trailer follows each state, since the maker's library accepts longer datagrams and a driver must too.
const trailer = "\xA5 more bytes"

// Emulator is a robot in low-level mode, as a port.Station. It answers only good commands, and keeps the last one
// for ever. The only motor error that it can report is heat, so that stands for any error.
type Emulator struct {
	// Remote is the handset. The plant's emergency stop presses its stop.
	Remote factory.Remote

	settings Settings
	motors   *factory.Motors
	command  hal.Command
	state    State
	out      []byte
}

// NewEmulator starts limp, with the remote on.
func NewEmulator(s Settings, motors *factory.Motors) *Emulator {
	return &Emulator{
		Remote: factory.Remote{Present: true}, settings: s, motors: motors,
		out: make([]byte, 0, s.Layout.StateSize+len(trailer)),
	}
}

// Receive implements port.Station. The answer holds what was measured before the command took effect.
func (e *Emulator) Receive(now time.Duration, datagram []byte, send func([]byte)) {
	var motors Command
	if !e.settings.Layout.ParseCommand(datagram, &motors, e.settings.MaskedCRC) {
		return
	}
	if sensed := e.motors.Sense(); sensed != nil {
		e.measure(now, sensed)
		answer := e.settings.Layout.AppendState(e.out, &e.state)
		send(append(answer, trailer...))
	}
	c := &e.command
	for i, m := range motors {
		if m.Mode != ModeServo {
			m = MotorCommand{Kd: e.motors.Description.Joints[i].DampKd}
		}
		c.Position[i], c.Velocity[i], c.Torque[i], c.Kp[i], c.Kd[i] = m.Position, m.Velocity, m.Torque, m.Kp, m.Kd
	}
	e.motors.Follow(c)
}

// Tick implements port.Station. The robot does nothing by itself.
func (*Emulator) Tick(time.Duration, func([]byte)) {}

func (e *Emulator) measure(now time.Duration, sensed *hal.State) {
	s := &e.state
	s.Quaternion, s.Gyro, s.Acceleration = sensed.Quaternion, sensed.Gyro, sensed.Acceleration
	s.Angles = bus.Angles(sensed.Quaternion)
	s.IMUCelsius = 79 // as on a healthy Go2
	s.Tick = uint32(now.Milliseconds())
	if e.settings.Layout != Go1 {
		s.Tick = uint32(now.Microseconds())
	}
	for i := range s.Motors {
		s.Motors[i] = MotorState{
			Mode: ModeServo, Position: sensed.Position[i], Velocity: sensed.Velocity[i], Torque: sensed.Torque[i],
			Celsius: int8(clamp(sensed.Temperature[i], math.MinInt8, math.MaxInt8)),
		}
		if status := sensed.Motor[i]; status != hal.MotorOK && status != hal.MotorSilent {
			s.Motors[i].Mode = ModeOverheated
		}
	}
	for foot := range e.motors.Description.Feet {
		s.FootForce[factory.LegOf(e.motors.Description, foot)] = int16(signedCount(sensed.FootForce[foot]))
	}
	// The cells differ by a count, so that their sum is as near to the plant's voltage as it can be.
	counts := unsignedCount(sensed.Voltage*1000/millivoltsPerCount + 0.5)
	cells := uint16(len(s.CellMillivolts))
	for i := range cells {
		s.CellMillivolts[i] = (counts + i) / cells * millivoltsPerCount
	}
	s.ChargePercent, s.Milliamps = 80, -2000
	remote := e.Remote
	if sensed.Faults&hal.FaultEmergencyStop != 0 {
		remote = factory.Remote{Present: true, Held: factory.Stop}
	}
	unitree.PutRemote(s.Remote[:], remote)
}
