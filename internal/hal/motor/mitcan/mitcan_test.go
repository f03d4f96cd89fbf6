package mitcan

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/port"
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
		f := commandFrame(1, v.ranges().encodeCommand(bus.Target{Position: c[0], Velocity: c[1], Kp: c[2], Kd: c[3], Torque: c[4]}))
		bustest.Same(t, v.Name, f.data[:], v.Hex)
		if got := v.ranges().decodeCommand(binary.BigEndian.Uint64(v.Hex)); v.Reads != nil {
			bustest.Near(t, []float32{got.Position, got.Velocity, got.Kp, got.Kd, got.Torque}, v.Reads, 2e-5)
		}
	}
	for i, v := range vectors(t, "special") {
		f := commandFrame(1, []uint64{enable, disable, setZero}[i])
		bustest.Same(t, v.Name, f.data[:], v.Hex)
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

func TestSlcanLines(t *testing.T) {
	for _, v := range bustest.Vectors[struct {
		ID       int
		Extended bool
		Data     bustest.Hex
		Line     string
	}](t, "mit_can.json", "slcan") {
		want := frame{id: v.ID, size: len(v.Data)}
		copy(want.data[:], v.Data)
		lines := bustest.Frames(splitFrame, []byte(v.Line), 3)
		if v.Extended {
			if lines != nil {
				t.Errorf("%q is not skipped", v.Line)
			}
			continue
		}
		bustest.Same(t, v.Line, want.append(nil), []byte(v.Line))
		if got := (frame{}); len(lines) != 1 || !got.decode(lines[0]) || got != want {
			t.Errorf("%q gives %q and %+v", v.Line, lines, got)
		}
	}
}

func TestWhatAdaptersAdd(t *testing.T) {
	lines := bustest.Frames(splitFrame, []byte("\r\az\rV1013\rt0001ab\rt0001AB12F4\rt0009AB\rt0002AB\r"), 1)
	if len(lines) != 2 {
		t.Errorf("want one in lower case and one with a timestamp, got %q", lines)
	}
}

func TestNoTargetReadsAsAnotherCommand(t *testing.T) {
	r := Ranges{12.5, 30, 10}
	for torque := float32(9.9); torque < 10.1; torque += 0.001 {
		if word := r.encodeCommand(bus.Target{Position: 99, Velocity: 99, Kp: 999, Kd: 9, Torque: torque}); word >= clearError && word <= setZero {
			t.Fatalf("a torque of %g gives %x", torque, word)
		}
	}
}

func TestResynchronises(t *testing.T) {
	f := commandFrame(1, 0x0123456789ABCDEF)
	bustest.Resynchronises(t, splitFrame, f.append(nil))
	bustest.Resynchronises(t, splitLine, f.append(nil))
}

func FuzzBus(f *testing.F) {
	s := Settings{Damiao, []Ranges{{12.5, 30, 10}, {12.5, 8, 28}}, 1}
	bustest.Fuzz(f, func() bus.Protocol { return NewDriver(bustest.Motors, s) }, func(shafts []*bus.Shaft) port.Device { return NewEmulator(shafts, s) })
}
