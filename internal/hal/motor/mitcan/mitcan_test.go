package mitcan

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/hal/motor/canbus/cantest"
)

type vector struct {
	Name      string
	Hex       bustest.Hex
	Reference bustest.Hex `json:"hex_by_reference_formula"`
	Ranges    [3]float32  `json:"pmax_vmax_tmax"`
	Command   [5]float32  `json:"q_dq_kp_kd_tau"`
	Reads     []float32   `json:"mit_firmware_reads"`
	Reply     []float32   `json:"q_dq_tau"`
}

func (v vector) ranges() Ranges { return Ranges{v.Ranges[0], v.Ranges[1], v.Ranges[2]} }

func vectors(t *testing.T, list string) []vector {
	return bustest.Vectors[vector](t, "mit_can.json", list)
}

func TestTheMakersCommands(t *testing.T) {
	for _, v := range slices.Concat(vectors(t, "commands"), vectors(t, "cubemars_commands")) {
		if v.Reference != nil {
			v.Hex = v.Reference
		}
		c := v.Command
		target := bus.Target{Position: c[0], Velocity: c[1], Kp: c[2], Kd: c[3], Torque: c[4]}
		f := commandFrame(1, v.ranges().encodeCommand(target))
		bustest.Same(t, v.Name, f.Payload(), v.Hex)
		if v.Reads != nil {
			got := v.ranges().decodeCommand(binary.BigEndian.Uint64(v.Hex))
			bustest.Near(t, []float32{got.Position, got.Velocity, got.Kp, got.Kd, got.Torque}, v.Reads, 2e-5)
		}
	}
	for i, v := range vectors(t, "special") {
		f := commandFrame(1, []uint64{enable, disable, setZero}[i])
		bustest.Same(t, v.Name, f.Payload(), v.Hex)
	}
}

func TestTheMakersReplies(t *testing.T) {
	for _, v := range vectors(t, "replies") {
		f := commandFrame(0, binary.BigEndian.Uint64(v.Hex))
		r := Damiao.decodeReply(&f, v.ranges())
		bustest.Near(t, []float32{r.Position, r.Velocity, r.Torque}, v.Reply, 2e-5)
		if id := Damiao.sender(&f); id != 1 {
			t.Errorf("%x is from %d", v.Hex, id)
		}
	}
}

func TestNoTargetReadsAsAnotherCommand(t *testing.T) {
	r := Ranges{12.5, 30, 10}
	for torque := float32(9.9); torque < 10.1; torque += 0.001 {
		word := r.encodeCommand(bus.Target{Position: 99, Velocity: 99, Kp: 999, Kd: 9, Torque: torque})
		if word >= clearError && word <= setZero {
			t.Fatalf("a torque of %g gives %x", torque, word)
		}
	}
}

func FuzzBus(f *testing.F) {
	s := Settings{Damiao, []Ranges{{12.5, 30, 10}, {12.5, 8, 28}}, 1}
	cantest.Fuzz(f, func() canbus.Protocol { return NewDriver(bustest.Motors, s) },
		func(shafts []*bus.Shaft) []*Motor { return NewMotors(shafts, s) })
}
