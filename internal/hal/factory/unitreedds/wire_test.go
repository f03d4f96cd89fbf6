package unitreedds

import (
	"bytes"
	"slices"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
)

const vectorFile = "unitree_dds.json"

const withWheels = factory.Joints + factory.Legs

func TestCommandVectors(t *testing.T) {
	type vector struct {
		Name    string
		Motors  [][6]float32 `json:"mode_q_dq_tau_kp_kd"`
		Payload bustest.Hex  `json:"payload_hex"`
	}
	for _, v := range bustest.Vectors[vector](t, vectorFile, "low_cmd") {
		var want, got hal.Command
		joints := factory.Joints
		for i, m := range v.Motors {
			want.Position[i], want.Velocity[i], want.Torque[i], want.Kp[i], want.Kd[i] = m[1], m[2], m[3], m[4], m[5]
			if m[5] != 0 {
				joints = i + 1
			}
		}
		bustest.Same(t, v.Name, new(commandPayload).encodeJoints(&want, joints, uint8(v.Motors[0][0])), v.Payload)
		if !decodeCommand(v.Payload, &got) || got != want {
			t.Errorf("%s reads as %+v", v.Name, got)
		}
	}
}

type stateVector struct {
	Name          string
	Quaternion    [4]float32
	Gyro, Acc     [3]float32
	Motors        [][8]float32 `json:"mode_q_dq_tau_temperature_lost_error_rate"`
	BatteryStatus uint8        `json:"battery_status"`
	Charge, Flags uint8
	FootForce     [4]float32 `json:"foot_force"`
	Volts         float32
	Buttons       uint16
	Sticks        [5]float32  `json:"lx_rx_ry_l2_ly"`
	Payload       bustest.Hex `json:"payload_hex"`
}

func TestStateVectors(t *testing.T) {
	for _, v := range bustest.Vectors[stateVector](t, vectorFile, "low_state") {
		want := factory.Report{State: hal.State{
			Has:        hal.HasTorque | hal.HasTemperature | hal.HasAcceleration | hal.HasFootForce | hal.HasVoltage,
			Quaternion: v.Quaternion, Gyro: v.Gyro, Acceleration: v.Acc, Voltage: v.Volts,
		}}
		s := &want.State
		copy(s.FootForce[:], v.FootForce[:])
		for i, m := range v.Motors {
			s.Position[i], s.Velocity[i], s.Torque[i], s.Temperature[i] = m[1], m[2], m[3], m[4]
			if m[6] == 0x10 {
				s.Motor[i] = hal.MotorTooHot
			} else if v.Flags&0x80 != 0 {
				s.Motor[i] = hal.MotorSilent
			}
		}
		if v.Buttons != 0 {
			sticks := [3]float32{v.Sticks[4], -v.Sticks[0], -v.Sticks[1]}
			want.Remote = factory.Remote{Present: true, Held: factory.Stop, Sticks: sticks}
		}
		var got factory.Report
		b, sound := decodeState(v.Payload, len(v.Motors), &got)
		if !sound || got != want || b != (board{v.Flags, v.BatteryStatus, v.Charge}) {
			t.Errorf("%s: sound %t, %+v\n got %+v\nwant %+v", v.Name, sound, b, got, want)
		}
	}
}

// The checksum must cover each byte of a field, and none of the padding, which may hold anything.
func TestWhatAStatesChecksumCovers(t *testing.T) {
	padding := []int{22, 23, 78, 79, 1141, 1142, 1143, 1150, 1151}
	for i := range slots {
		padding = append(padding, 109+48*i, 110+48*i, 111+48*i)
		if i > 0 {
			padding = append(padding, 77+48*i, 78+48*i, 79+48*i)
		}
	}
	payload := bustest.Vectors[stateVector](t, vectorFile, "low_state")[0].Payload
	for at := range stateSize {
		changed := bytes.Clone(payload)
		changed[cdr.HeaderSize+at] ^= 0x10
		_, sound := decodeState(changed, factory.Joints, new(factory.Report))
		if sound != slices.Contains(padding, at) {
			t.Errorf("with byte %d changed, sound is %t", at, sound)
		}
	}
}

func TestCallVectors(t *testing.T) {
	type vector struct {
		Service, Parameter, Data string
		ID, API                  int64
		Code                     int32
		Payload                  bustest.Hex `json:"payload_hex"`
	}
	known := map[api]bool{askController: true, startController: true, stopController: true, lieDown: true}
	check := func(v vector, ours []byte, read call, err error) {
		t.Helper()
		bustest.Same(t, v.Service, ours, v.Payload)
		if err != nil || read.id != v.ID || read.api != v.API || read.code != v.Code ||
			string(read.text) != v.Parameter+v.Data {
			t.Errorf("%+v reads as %+v, %v", v, read, err)
		}
	}
	for _, v := range bustest.Vectors[vector](t, vectorFile, "request") {
		read, err := decodeRequest(v.Payload)
		check(v, call{id: v.ID, api: v.API, text: []byte(v.Parameter)}.request(nil), read, err)
		for a := range known {
			if topic, _ := a.service.topics(); a.number == v.API && topic.Name == "rt/api/"+v.Service+"/request" {
				delete(known, a)
			}
		}
	}
	if len(known) > 0 {
		t.Errorf("Unitree's SDK never sent %v", known)
	}
	for _, v := range bustest.Vectors[vector](t, vectorFile, "response") {
		read, err := decodeResponse(v.Payload)
		check(v, call{v.ID, v.API, v.Code, []byte(v.Data)}.response(nil), read, err)
	}
}

// Trot does not subscribe to the map, so this holds only package cdr to it.
func TestHeightMapVectors(t *testing.T) {
	type vector struct {
		Stamp         float64
		Frame         string
		Resolution    float32
		Width, Height uint32
		Origin        [2]float32 `json:"origin_xy"`
		Data          []float32
		Payload       bustest.Hex `json:"payload_hex"`
	}
	for _, v := range bustest.Vectors[vector](t, vectorFile, "height_map") {
		d := cdr.Decode(v.Payload)
		same := d.Float64() == v.Stamp && string(d.Text()) == v.Frame && d.Float32() == v.Resolution &&
			d.Uint32() == v.Width && d.Uint32() == v.Height && [2]float32{d.Float32(), d.Float32()} == v.Origin &&
			d.Count(4) == len(v.Data)
		for _, height := range v.Data {
			same = same && d.Float32() == height
		}
		if !same || d.Err() != nil {
			t.Errorf("the map differs: %v", d.Err())
		}
	}
}

// blankState is as from Unitree's simulator, which leaves the checksum at zero.
func blankState() []byte { return append(header[:], make([]byte, stateSize)...) }

func TestASimulatorsStateHasNoVoltage(t *testing.T) {
	var r factory.Report
	b, sound := decodeState(blankState(), factory.Joints, &r)
	if !sound || b.hasBattery() || r.State.Has&hal.HasVoltage != 0 || r.Remote.Present {
		t.Errorf("sound %t, %+v, %+v", sound, b, r)
	}
}

func TestEveryErrorBitIsAnError(t *testing.T) {
	for bit := range 32 {
		status := motorStatus(1 << bit)
		if status == hal.MotorOK || motorStatus(errorBits(status)) != status {
			t.Errorf("bit %d gives %q", bit, status)
		}
	}
}

func FuzzState(f *testing.F) {
	f.Add(blankState())
	f.Add(blankState()[:stateSize])
	f.Fuzz(func(t *testing.T, payload []byte) {
		var r factory.Report
		_, sound := decodeState(payload, withWheels, &r)
		if sound && len(payload) < cdr.HeaderSize+stateSize || !sound && r != (factory.Report{}) {
			t.Errorf("%d bytes give %+v, sound %t", len(payload), r, sound)
		}
	})
}

func FuzzCommand(f *testing.F) {
	f.Add(new(commandPayload).encodeJoints(&hal.Command{Kd: [hal.MaxJoints]float32{3}}, withWheels, DriveMode))
	f.Fuzz(func(t *testing.T, payload []byte) {
		var c hal.Command
		decodeCommand(payload, &c)
		// A fuzzer does not find checksums, so it is given one.
		b := body(payload, commandSize)
		if b == nil {
			return
		}
		b = bytes.Clone(b)
		le.PutUint32(b[commandSize-crcSize:], commandCRC(b))
		if !decodeCommand(append(header[:], b...), &c) {
			t.Fatal("a sound command is refused")
		}
		ours := new(commandPayload).encodeJoints(&c, withWheels, DriveMode)
		if switches := ours[cdr.HeaderSize:][740:804]; !bytes.Equal(switches, make([]byte, len(switches))) {
			t.Errorf("the bytes that switch the battery and the motors off are %x", switches)
		}
	})
}

func FuzzCalls(f *testing.F) {
	named := call{id: 1, api: askController.number, text: []byte(`{"name":"mcf"}`)}
	f.Add(named.request(nil))
	f.Add(named.response(nil))
	f.Fuzz(func(t *testing.T, payload []byte) {
		request, err := decodeRequest(payload)
		if err == nil && len(request.text) > len(payload) {
			t.Errorf("%d bytes hold a text of %d", len(payload), len(request.text))
		}
		var h listener
		h.expect(1)
		h.response(switcher, dds.Sample{Payload: payload})
		if n := h.latest(); len(n.controller) > maxName || n.named && n.code != 0 {
			t.Errorf("heard %+v", n)
		}
	})
}
