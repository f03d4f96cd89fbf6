package unitreedds

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/floats"
	"github.com/trotrt/trot/internal/hal/factory/unitree"
)

// maxWaiting bounds the requests that wait for the emulator's next tick.
const maxWaiting = 16

// Emulator is a Go2 or a B2 as it is shipped, and a port.Station. It stands up when it is switched on, obeys
// commands from anyone, and keeps the last for ever. Its states have the oddities of a healthy robot's.
type Emulator struct {
	// Remote is the handset, which starts switched off.
	Remote factory.Remote

	motors      *factory.Motors
	participant *dds.Participant
	states      *dds.Writer
	commands    *dds.Writer
	requests    [services]*dds.Reader
	responses   [services]*dds.Writer
	controller  controller
	cable       *cable       // in virtual time
	send        func([]byte) // through that

	nextState, commanded time.Duration
	answers              int
	state                [cdr.HeaderSize + stateSize]byte
	command              commandPayload

	mu   sync.Mutex // guards mail, which in real time comes from the participant's goroutine
	mail mail
}

// mail is what has arrived since the last tick.
type mail struct {
	command    hal.Command
	commanded  bool
	requests   []waiting
	otherRobot bool
}

type waiting struct {
	service service
	call
}

// NewEmulator is on no network until it ticks as a Station, or is served.
func NewEmulator(motors *factory.Motors, s Settings) *Emulator {
	p := dds.New(dds.Config{Domain: s.Domain})
	e := &Emulator{motors: motors, participant: p, controller: controller{joints: motors.Description.Joints}}
	e.states, e.commands = p.NewWriter(stateTopic), p.NewWriter(commandTopic)
	p.NewReader(commandTopic, e.hearCommand)
	p.NewReader(stateTopic, func(dds.Sample) { e.post(func(m *mail) { m.otherRobot = true }) })
	for s := range services {
		requests, responses := s.topics()
		e.responses[s] = p.NewWriter(responses)
		e.requests[s] = p.NewReader(requests, func(sample dds.Sample) { e.hearRequest(s, sample) })
	}
	return e
}

func (e *Emulator) post(change func(*mail)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.mail)
}

func (e *Emulator) hearCommand(s dds.Sample) {
	e.post(func(m *mail) {
		if decodeCommand(s.Payload, &m.command) {
			m.commanded = true
		}
	})
}

func (e *Emulator) hearRequest(to service, s dds.Sample) {
	request, err := decodeRequest(s.Payload)
	request.text = slices.Clone(request.text)
	e.post(func(m *mail) {
		if err == nil && len(m.requests) < maxWaiting {
			m.requests = append(m.requests, waiting{to, request})
		}
	})
}

// Receive implements port.Station.
func (e *Emulator) Receive(now time.Duration, datagram []byte, send func([]byte)) {
	e.plugIn(send)
	e.participant.Receive(datagram, now)
}

// Tick implements port.Station.
func (e *Emulator) Tick(now time.Duration, send func([]byte)) {
	e.plugIn(send)
	e.cable.advance(now)
	e.step(now)
}

func (e *Emulator) plugIn(send func([]byte)) {
	e.send = send
	if e.cable != nil {
		return
	}
	e.cable = &cable{address: Address, send: func(datagram []byte) error {
		e.send(datagram)
		return nil
	}}
	_ = e.participant.Join(e.cable) // a cable always opens, and the domain has been checked
}

// step does what has fallen due. What it writes may be lost, as on any network.
func (e *Emulator) step(now time.Duration) {
	var requests []waiting
	e.post(func(m *mail) {
		if m.commanded {
			e.commanded = now
			e.motors.Follow(&m.command)
		}
		requests = m.requests
		m.requests, m.commanded = nil, false
	})
	for _, r := range requests {
		answer := e.controller.answer(now, r)
		// Every fourth answer is lost, the first among them.
		e.answers++
		if e.answers%4 != 1 {
			_ = e.responses[r.service].Write(answer.response(nil))
		}
	}

	if now < e.nextState {
		return
	}
	e.nextState = now - now%period + period
	s := e.motors.Sense()
	if s == nil {
		return
	}
	if own, running := e.controller.next(now, s); own != nil {
		e.commanded = now
		e.motors.Follow(own)
		if running {
			_ = e.commands.Write(e.command.encodeJoints(own, len(e.controller.joints), DriveMode))
		}
	}
	_ = e.states.Write(e.encodeState(now, s))
}

func (e *Emulator) encodeState(now time.Duration, s *hal.State) []byte {
	clear(e.state[:])
	copy(e.state[:], header[:])
	b := e.state[cdr.HeaderSize:]
	b[0], b[1] = 0xFE, 0xEF
	// The negative of a quaternion is the same attitude, and a real robot sends either.
	q := s.Quaternion
	floats.Put(b[quaternionAt:], -q[0], -q[1], -q[2], -q[3])
	floats.Put(b[gyroAt:], s.Gyro[:]...)
	floats.Put(b[accelerationAt:], s.Acceleration[:]...)
	b[imuHeatAt] = 79 // °C, which is normal for a real robot
	d := e.motors.Description
	for i := range d.Joints {
		m := b[stateSlotsAt+stateSlotSize*i:]
		floats.Put(m, s.Position[i], s.Velocity[i], 0, s.Torque[i])
		m[heatAt] = byte(int8(saturate(s.Temperature[i], math.MaxInt8)))
		le.PutUint32(m[lostAt:], uint32(5+i%8)) // a healthy robot counts 5 to 12 lost packets for each motor
		le.PutUint32(m[errorsAt:], errorBits(s.Motor[i]))
	}
	for i := range d.Feet {
		leg := factory.LegOf(d, i)
		le.PutUint16(b[footForceAt+2*leg:], uint16(int16(saturate(s.FootForce[i], math.MaxInt16))))
	}
	b[batteryStatusAt], b[chargeAt] = 8, 63 // discharging, and in percent
	le.PutUint32(b[tickAt:], uint32(now.Milliseconds()))
	floats.Put(b[voltsAt:], s.Voltage)

	remote := e.Remote
	if s.Faults&hal.FaultEmergencyStop != 0 {
		remote = factory.Remote{Present: true, Held: factory.Stop}
	}
	unitree.PutRemote(b[remoteAt:], remote)
	b[flagsAt] = flagNotCharging
	if !remote.Present {
		b[flagsAt] |= flagNoRemote
	}
	if now-e.commanded > hal.WatchdogTimeout {
		b[flagsAt] |= flagNoCommands
	}
	le.PutUint32(b[stateSize-crcSize:], stateCRC(b))
	return e.state[:]
}

// saturate takes NaN to the bound too.
func saturate(v, bound float32) float32 {
	if v < bound {
		return max(v, -bound)
	}
	return bound
}

func errorBits(status hal.MotorStatus) uint32 {
	if status == hal.MotorOK {
		return 0
	}
	for _, e := range motorErrors {
		if e.status == status && status != hal.MotorOther {
			return e.bits
		}
	}
	return 0x40 // which the app has no name for
}
