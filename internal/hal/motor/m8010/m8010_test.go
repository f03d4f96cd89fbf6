package m8010

import (
	"math"
	"testing"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/port"
)

type vector struct {
	Name               string
	Hex                bustest.Hex
	OK                 bool
	ID, Mode, Error    int
	Tau, Dq, Q, Kp, Kd float32
	Temperature        float32 `json:"temp_c"`
}

func TestTheMakersCommands(t *testing.T) {
	for _, v := range bustest.Vectors[vector](t, "unitree_m8010.json", "commands") {
		want := bus.Target{Position: v.Q, Velocity: v.Dq, Kp: v.Kp, Kd: v.Kd, Torque: v.Tau}
		bustest.Same(t, v.Name, appendCommand(nil, v.ID, v.Mode, want), v.Hex)
		id, mode, got := decodeCommand(v.Hex)
		if splitCommand(v.Hex) != commandSize || id != v.ID || mode != v.Mode {
			t.Errorf("%s: id %d, mode %d", v.Name, id, mode)
		}
		if v.Name == "random" {
			bustest.Near(t, []float32{got.Position, got.Kp, got.Kd, got.Torque, got.Velocity / 8},
				[]float32{v.Q, v.Kp, v.Kd, v.Tau, v.Dq / 8}, 0.004)
		}
	}
}

func TestTheMakersReplies(t *testing.T) {
	for _, v := range bustest.Vectors[vector](t, "unitree_m8010.json", "replies") {
		if (splitReply(v.Hex) == replySize) != v.OK {
			t.Errorf("%x: want ok %t", v.Hex, v.OK)
		}
		if v.OK {
			id, r := decodeReply(v.Hex)
			bustest.Near(t, []float32{float32(id), r.Position, r.Velocity, r.Torque, r.Temperature, float32(r.Status)},
				[]float32{float32(v.ID), v.Q, v.Dq, v.Tau, v.Temperature, float32(statuses[v.Error])}, 0)
		}
	}
}

func TestNaNIsSentAsZero(t *testing.T) {
	nan := float32(math.NaN())
	allNaN := bus.Target{Position: nan, Velocity: nan, Kp: nan, Kd: nan, Torque: nan}
	bustest.Same(t, "NaN", appendCommand(nil, 1, closedLoop, allNaN), appendCommand(nil, 1, closedLoop, bus.Target{}))
}

func TestABroadcastIsObeyedAndNotAnswered(t *testing.T) {
	bench := bustest.Bench(t)
	damp := appendCommand(nil, broadcast, closedLoop, bus.Target{Kd: 0.05})
	reply := NewEmulator(bench.Shafts(bustest.Motors)).Receive(0, damp, nil)
	if len(reply) != 0 || !bench.Safe() {
		t.Errorf("reply %x, safe %t", reply, bench.Safe())
	}
}

func TestResynchronises(t *testing.T) {
	bustest.Resynchronises(t, splitReply, appendReply(nil, 1, closedLoop, bus.Reading{Position: -3}))
	bustest.Resynchronises(t, splitCommand, appendCommand(nil, 1, closedLoop, bus.Target{Position: -3}))
}

func FuzzBus(f *testing.F) {
	bustest.Fuzz(f,
		func() bus.Protocol { return NewDriver(bustest.Motors) },
		func(s []*bus.Shaft) port.Device { return NewEmulator(s) })
}
