package servo

import (
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	// packetGap is the pause after which a servo drops a packet that it has begun.
	packetGap = 1500 * time.Microsecond
	// maxHeld bounds the replies that wait, in bytes. It is what a serial port holds.
	maxHeld = 4096
	// maxRead bounds a reply's data, so that the reply fits in a packet of either family.
	maxRead = 128
)

// Servo is one emulated servo.
type Servo struct {
	*bus.Shaft
	Table
	// Heard is when the last packet came, for any servo.
	Heard time.Duration
	// Awake is when it has started up. Until then it hears nothing.
	Awake time.Duration
	// Status is that of its latest reading.
	Status hal.MotorStatus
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
	// Reboot obeys that instruction, once it has been answered.
	Reboot(s *Servo, now time.Duration)
	// ReplyDelay is how long it waits before each reply.
	ReplyDelay(s *Servo) time.Duration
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
	// held is replies that wait out the servos' delays, until due.
	held []byte
	due  time.Duration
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
	return e.release(now, out)
}

func (e *Emulator) release(now time.Duration, out []byte) []byte {
	if now >= e.due {
		out, e.held = append(out, e.held...), e.held[:0]
	}
	return out
}

// Receive obeys ping, read, write, reboot, sync read and sync write.
func (e *Emulator) Receive(now time.Duration, in, reply []byte) []byte {
	if now-e.heard > packetGap {
		e.stream.Reset()
	}
	e.heard = now
	reply = e.release(now, reply)
	e.stream.Feed(in, e.model.Split, func(frame []byte) {
		for _, s := range e.Servos {
			s.Heard = now
		}
		id, instruction, params := e.model.Open(frame)
		e.obey(now, id, instruction, params)
	})
	return e.release(now, reply)
}

func (e *Emulator) obey(now time.Duration, id, instruction byte, params []byte) {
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
		e.answer(now, id, e.model.Greeting())
	case Read:
		e.answer(now, id, reg)
	case Write:
		e.store(now, id, reg.Address, params)
		e.answer(now, id, Register{})
	case Reboot:
		if s := e.answer(now, id, Register{}); s != nil {
			e.model.Reboot(s, now)
		}
	case SyncRead:
		// Each waits for the reply of the one before it.
		for len(params) > 0 && e.answer(now, params[0], reg) != nil {
			params = params[1:]
		}
	case SyncWrite:
		for ; len(params) > reg.Size; params = params[1+reg.Size:] {
			e.store(now, params[0], reg.Address, params[1:1+reg.Size])
		}
	}
}

func (e *Emulator) store(now time.Duration, id byte, address int, data []byte) {
	for _, s := range e.Servos {
		if (int(id) == s.ID || id == Broadcast) && now >= s.Awake && address+len(data) <= len(s.Bytes) {
			e.model.Store(s, address, data)
		}
	}
}

// answer gives the servo that does, or nil.
func (e *Emulator) answer(now time.Duration, id byte, reg Register) *Servo {
	i := slices.IndexFunc(e.Servos, func(s *Servo) bool { return s.ID == int(id) })
	if i < 0 || reg.Size > maxRead || reg.Address+reg.Size > len(e.Servos[i].Bytes) {
		return nil
	}
	s := e.Servos[i]
	reading, ok := s.Sense(now)
	if !ok || now < s.Awake || len(e.held) > maxHeld {
		return nil
	}
	s.Status = reading.Status
	e.model.Sense(s, reading)
	e.held = e.model.Answer(e.held, s, s.Bytes[reg.Address:][:reg.Size])
	e.due = max(e.due, now) + e.model.ReplyDelay(s)
	return s
}
