package feetech

import (
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/hal/port"
)

const vectors = "feetech_sts.json"

func TestTheMakersPackets(t *testing.T) { bustest.ServoPackets(t, framing{}, vectors) }

func TestTheMakersGoals(t *testing.T) {
	for _, v := range bustest.Vectors[struct {
		Name   string
		Values []float32
		Params bustest.Hex
	}](t, vectors, "instructions") {
		if v.Name == "12 x goal" {
			got := []byte{byte(regGoal.Address), byte(regGoal.Size)}
			for i, goal := range v.Values {
				got = append(got, byte(i+1), byte(unsigned(goal)), byte(unsigned(goal)>>8))
			}
			bustest.Same(t, v.Name, got, v.Params)
		}
	}
}

func TestTheMakersStates(t *testing.T) {
	type group struct {
		Hex    bustest.Hex
		Status []int
		Values [][5]float32 `json:"position_speed_load_volt_temp"`
	}
	settings := make([]byte, identity.Size)
	identity.In(settings).Put(regOptions, fineSpeed)
	for _, v := range bustest.Vectors[group](t, vectors, "group_replies") {
		frames := bustest.Frames(framing{}.Split, v.Hex, 5)
		for i, want := range v.Values {
			id, status, data, _ := family{}.Reply(frames[i])
			r := family{}.Reading(settings, status, data)
			got := []float32{
				float32(id), r.Position/servo.Count + 2048, r.Velocity / servo.Count, r.Voltage * 10, r.Temperature,
			}
			bustest.Near(t, got, []float32{float32(i + 1), want[0], want[1], want[3], want[4]}, 0.001)
			if int(status) != v.Status[i] || (r.Status == hal.MotorOK) != (status == 0) {
				t.Errorf("%x: status %#x is %v", frames[i], status, r.Status)
			}
		}
	}
}

func TestResynchronises(t *testing.T) {
	bustest.Resynchronises(t, framing{}.Split, framing{}.Append(nil, 1, 0, []byte{0xFF, 0xFF, 3, 0x80, 0, 0, 120, 30}))
}

func FuzzBus(f *testing.F) {
	bustest.Fuzz(f,
		func() bus.Protocol { return NewDriver(bustest.Motors, servo.Gains{P: 32}) },
		func(s []*bus.Shaft) port.Device { return NewEmulator(s) })
}

func TestTheMakersAccelerationAndSettingsRequests(t *testing.T) {
	var r bus.Round
	d := NewDriver(bustest.Motors, servo.Gains{})
	d.Poll(&r, 0)
	for range 4 {
		d.Command(&r, hal.Active, make([]bus.Target, len(bustest.Motors)))
	}
	bustest.SendsAll(t, "feetech", r.Out)
}
