package dynamixel

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/hal/port"
)

const vectors = "dynamixel2.json"

var ownGains = servo.Gains{P: -1, I: -1, D: -1}

func TestTheMakersPackets(t *testing.T) { bustest.ServoPackets(t, framing{}, vectors) }

func TestTheMakersStates(t *testing.T) {
	type group struct {
		Name   string
		Hex    bustest.Hex
		Values [][3]float32 `json:"current_velocity_position"`
	}
	for _, v := range bustest.Vectors[group](t, vectors, "group_replies") {
		if strings.HasPrefix(v.Name, "fast") {
			continue // the driver never asks for one: older firmware lacks it
		}
		frames := bustest.Frames(framing{}.Split, v.Hex, 7)
		for i, want := range v.Values {
			id, status, data, _ := family{}.Reply(frames[i])
			r := family{}.Reading(nil, status, append(data, make([]byte, state.Size-len(data))...))
			got := []float32{float32(id), r.Velocity / 0.0239691, r.Position/servo.Count + 2048}
			bustest.Near(t, got, []float32{float32(i + 1), want[1], want[2]}, 0.001)
		}
	}
}

func TestTheMakersErrors(t *testing.T) {
	for _, v := range bustest.Vectors[struct {
		Hex   bustest.Hex
		Alert bool
		Error byte
	}](t, vectors, "errors") {
		_, status, _, ok := family{}.Reply(v.Hex)
		r := family{}.Reading(nil, status, make([]byte, state.Size))
		decoded := ok && status&^alertBit == v.Error && (status&alertBit != 0) == v.Alert
		if !decoded || (r.Status == hal.MotorOK) != (v.Error == 0) {
			t.Errorf("%x: status %#x, %v", v.Hex, status, r.Status)
		}
	}
}

func TestTheDriverSendsTheMakersBytes(t *testing.T) {
	var motors []bus.Motor
	for id := range 12 {
		motors = append(motors, bus.Motor{ID: id + 1})
	}
	var r bus.Round
	d := NewDriver(motors, ownGains)
	d.Poll(&r, 0)
	d.Command(&r, hal.Active, make([]bus.Target, 12))
	found := 0
	for _, v := range bustest.Vectors[struct{ Hex bustest.Hex }](t, vectors, "instructions") {
		if bytes.Contains(r.Out, v.Hex) {
			found++
		}
	}
	if found != 3 {
		t.Errorf("found %d of the sync read, the centre goals and torque on in %x", found, r.Out)
	}
}

func TestStuffingIsUndone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		params := make([]byte, random.IntN(20))
		for i := range params {
			params[i] = []byte{0xFF, 0xFF, 0xFD, 0}[random.IntN(4)]
		}
		frame := framing{}.Append(nil, 1, servo.Write, params)
		if bytes.Contains(frame[1:len(frame)-2], []byte(header)) {
			t.Fatalf("%x holds a header", frame)
		}
		_, _, got := framing{}.Open(slices.Clone(frame))
		bustest.Same(t, "unstuffed", got, params)
	}
}

func TestTheEmulatorAnswersAsTheManualDoes(t *testing.T) {
	e := NewEmulator(bustest.Bench(t).Shafts(bustest.Motors))
	ask := func(instruction byte, params ...byte) []byte {
		return e.Receive(0, framing{}.Append(nil, 1, instruction, params), nil)
	}
	bustest.Same(t, "ping", ask(servo.Ping), []byte("\xFF\xFF\xFD\x00\x01\x07\x00\x55\x00\x06\x04\x26\x65\x5D"))
	bustest.Same(t, "write", ask(servo.Write, 64, 0, 1), []byte("\xFF\xFF\xFD\x00\x01\x04\x00\x55\x00\xA1\x0C"))
	ask(servo.Write, 11, 0, 1)
	_, _, data, _ := family{}.Reply(ask(servo.Read, 11, 0, 1, 0))
	bustest.Same(t, "the mode, written with torque on", data, []byte{positionMode})
}

func TestResynchronises(t *testing.T) {
	stuffed := framing{}.Append(nil, 1, statusInstruction, []byte{0, 0xFF, 0xFF, 0xFD, 7})
	bustest.Resynchronises(t, framing{}.Split, stuffed)
}

func FuzzBus(f *testing.F) {
	bustest.Fuzz(f,
		func() bus.Protocol { return NewDriver(bustest.Motors, ownGains) },
		func(s []*bus.Shaft) port.Device { return NewEmulator(s) })
}

func TestTheMakersRebootAndSettingsRequests(t *testing.T) {
	d, e := NewDriver(bustest.Motors, ownGains), NewEmulator(bustest.Bench(t).Shafts(bustest.Motors))
	e.Servos[0].Put(regError, uint32(alarms.Bits(hal.MotorOverload)))
	poll := func(r *bus.Round) { d.Poll(r, 0) }
	sent := slices.Concat(bustest.Converse(d, e, poll), bustest.Converse(d, e, poll))
	d.Clear()
	sent = append(sent, bustest.Converse(d, e, func(r *bus.Round) { d.Command(r, hal.Limp, nil) })...)
	bustest.SendsAll(t, "dynamixel", sent)
}
