package servo

import (
	"slices"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// packetGap is the pause after which a servo drops a packet that it has begun.
const packetGap = 1500 * time.Microsecond

// Servo is one emulated servo.
type Servo struct {
	*bus.Shaft
	Table
	// Heard is when the last packet came, for any servo.
	Heard time.Duration
}

// Model is how one make of servo behaves.
type Model interface {
	Framing
	// PowerOn fills in the table and sets the shaft going.
	PowerOn(s *Servo)
	// Sense puts a reading into the table.
	Sense(s *Servo, r bus.Reading)
	// Store obeys a write that lies within the table.
	Store(s *Servo, address int, data []byte)
	// Tick lets time pass.
	Tick(s *Servo, now time.Duration)
	// Greeting is what the reply to a ping holds.
	Greeting() Register
	// Answer encodes a reply.
	Answer(dst []byte, s *Servo, data []byte) []byte
}

// Emulator is a chain of servos. It implements port.Device.
type Emulator struct {
	// Servos are in the order of their shafts.
	Servos []*Servo

	model  Model
	stream bus.Stream
	heard  time.Duration
}

// NewEmulator switches the servos on, with their torque off.
func NewEmulator(model Model, shafts []*bus.Shaft) *Emulator {
	e := &Emulator{model: model}
	for _, shaft := range shafts {
		s := &Servo{Shaft: shaft, Table: Table{Bytes: make([]byte, 256)}}
		model.PowerOn(s)
		e.Servos = append(e.Servos, s)
	}
	return e
}

// Tick implements port.Device.
func (e *Emulator) Tick(now time.Duration, out []byte) []byte {
	for _, s := range e.Servos {
		e.model.Tick(s, now)
	}
	return out
}

// Receive obeys ping, read, write, sync read and sync write.
func (e *Emulator) Receive(now time.Duration, in, reply []byte) []byte {
	if now-e.heard > packetGap {
		e.stream.Reset()
	}
	e.heard = now
	e.stream.Feed(in, e.model.Split, func(frame []byte) {
		for _, s := range e.Servos {
			s.Heard = now
		}
		id, instruction, params := e.model.Open(frame)
		reply = e.obey(now, id, instruction, params, reply)
	})
	return reply
}

func (e *Emulator) obey(now time.Duration, id, instruction byte, params, reply []byte) []byte {
	size := e.model.AddressSize()
	var reg Register
	if len(params) >= size {
		reg.Address, params = int(little(params[:size])), params[size:]
	}
	if instruction != Write && len(params) >= size {
		reg.Size, params = int(little(params[:size])), params[size:]
	}
	switch instruction {
	case Ping:
		reply, _ = e.answer(now, id, e.model.Greeting(), reply)
	case Read:
		reply, _ = e.answer(now, id, reg, reply)
	case Write:
		e.store(id, reg.Address, params)
		reply, _ = e.answer(now, id, Register{}, reply)
	case SyncRead:
		// Each waits for the reply of the one before it.
		for ok := true; ok && len(params) > 0; params = params[1:] {
			reply, ok = e.answer(now, params[0], reg, reply)
		}
	case SyncWrite:
		for ; len(params) > reg.Size; params = params[1+reg.Size:] {
			e.store(params[0], reg.Address, params[1:1+reg.Size])
		}
	}
	return reply
}

func (e *Emulator) store(id byte, address int, data []byte) {
	for _, s := range e.Servos {
		if (int(id) == s.ID || id == Broadcast) && address+len(data) <= len(s.Bytes) {
			e.model.Store(s, address, data)
		}
	}
}

func (e *Emulator) answer(now time.Duration, id byte, reg Register, reply []byte) ([]byte, bool) {
	i := slices.IndexFunc(e.Servos, func(s *Servo) bool { return s.ID == int(id) })
	if i < 0 || reg.Size > 128 || reg.Address+reg.Size > len(e.Servos[i].Bytes) {
		return reply, false
	}
	s := e.Servos[i]
	reading, ok := s.Sense(now)
	if !ok {
		return reply, false
	}
	e.model.Sense(s, reading)
	return e.model.Answer(reply, s, s.Bytes[reg.Address:][:reg.Size]), true
}
