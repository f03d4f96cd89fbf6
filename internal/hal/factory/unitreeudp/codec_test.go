package unitreeudp

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/hal/factory/floats"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
)

var vectorFiles = []string{"unitree_udp.json", "unitree_go1.json"}

func layoutNamed(name string) *Layout {
	return Layouts[slices.IndexFunc(Layouts, func(l *Layout) bool { return l.Name == cmp.Or(name, "go1") })]
}

func TestCommandVectors(t *testing.T) {
	type vector struct {
		Name, Layout string
		Motors       [][6]float32 `json:"mode_q_dq_tau_kp_kd"`
		Hex          bustest.Hex
		Masked       bustest.Hex `json:"free_dog_sdk_masked_crc"`
	}
	for _, file := range vectorFiles {
		for _, v := range bustest.Vectors[vector](t, file, "low_cmd") {
			layout := layoutNamed(v.Layout)
			c := Command(slices.Repeat([]MotorCommand{Idle}, Joints))
			for i, m := range v.Motors {
				c[i] = MotorCommand{uint8(m[0]), m[1], m[2], m[3], m[4], m[5]}
			}
			var theirs Command
			if !layout.ParseCommand(v.Hex, &theirs, false) {
				t.Errorf("%s is refused", v.Name)
			}
			if strings.HasPrefix(v.Name, "overflow") {
				// We must not send these bytes. They are what the wrapped values give.
				if theirs[0].Torque != -56 || bytes.Equal(layout.AppendCommand(nil, &c, false), v.Hex) {
					t.Errorf("%s reads as %+v", v.Name, theirs[0])
				}
				c = theirs
			}
			bustest.Same(t, v.Name, layout.AppendCommand(nil, &c, false), v.Hex)
			if v.Masked != nil {
				bustest.Same(t, v.Name+", masked", le.AppendUint32(nil, commandCRC(v.Hex, true)), v.Masked)
			}
		}
	}
}

func TestValuesBeyondTheWireAreClamped(t *testing.T) {
	const most = float32(math.MaxInt16) / torqueScale
	nan := float32(math.NaN())
	sent := Command{{Torque: 200, Kp: 2100, Kd: 4100}, {Torque: -1e30, Kp: -1, Kd: -1}, {Torque: nan, Kp: nan, Kd: nan}}
	want := Command{{Torque: most, Kp: MaxKp, Kd: MaxKd}, {Torque: -128}}
	var got Command
	if !A1.ParseCommand(A1.AppendCommand(nil, &sent, false), &got, false) || got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheTwoCRCsExcludeEachOther(t *testing.T) {
	var c Command
	plain, masked := Go1.AppendCommand(nil, &c, false), Go1.AppendCommand(nil, &c, true)
	if Go1.ParseCommand(plain, &c, true) || Go1.ParseCommand(masked, &c, false) || !Go1.ParseCommand(masked, &c, true) {
		t.Error("a command passes with the other CRC, or fails with its own")
	}
	bustest.Same(t, "the mark of a masked command", masked[20:22], []byte{0x3A, 0xC0})
}

// A byte left over from an earlier use of the buffer could switch a Go1's battery off.
func TestACommandClearsItsBuffer(t *testing.T) {
	dirty := bytes.Repeat([]byte{0xA5}, 1000)
	clean := Go1.AppendCommand(nil, &Command{}, false)
	bustest.Same(t, "command", Go1.AppendCommand(dirty[:0], &Command{}, false), clean)
}

// stateVector has the keys of both files.
type stateVector struct {
	Layout, Origin string
	OK             *bool
	Hex            bustest.Hex

	Quaternion     []float32
	Quat           []float32 `json:"quat_wxyz"`
	Acc, Accel     []float32
	Gyro, RPY      [3]float32
	IMUCelsius     *int8        `json:"imu_temperature"`
	Motors         [][6]float32 `json:"mode_q_dq_ddq_tau_temperature"`
	ShortMotors    [][5]float32 `json:"mode_q_dq_tau_temp"`
	Charge, SOC    uint8
	Milliamps      int32      `json:"current_ma"`
	CellMillivolts [10]uint16 `json:"cell_mv"`
	FootForce      [4]int16   `json:"foot_force"`
	Tick           uint32
	Buttons        uint16
	Sticks         []float32 `json:"lx_rx_ry_l2_ly"`
}

// state takes from got what the vector does not state.
func (v *stateVector) state(got *State) State {
	want := State{
		Quaternion: [4]float32(append(v.Quaternion, v.Quat...)), Acceleration: [3]float32(append(v.Acc, v.Accel...)),
		Gyro: v.Gyro, Angles: v.RPY, IMUCelsius: *cmp.Or(v.IMUCelsius, &got.IMUCelsius),
		ChargePercent: v.Charge + v.SOC, Milliamps: v.Milliamps, CellMillivolts: v.CellMillivolts,
		FootForce: v.FootForce, Tick: v.Tick, Remote: got.Remote,
	}
	for i, m := range v.Motors {
		want.Motors[i] = MotorState{uint8(m[0]), m[1], m[2], m[4], int16(m[3]), int8(m[5])}
	}
	for i, m := range v.ShortMotors {
		want.Motors[i] = MotorState{uint8(m[0]), m[1], m[2], m[3], got.Motors[i].Acceleration, int8(m[4])}
	}
	le.PutUint16(want.Remote[2:], v.Buttons)
	floats.Put(want.Remote[4:], v.Sticks...)
	return want
}

func TestStateVectors(t *testing.T) {
	for _, file := range vectorFiles {
		for i, v := range bustest.Vectors[stateVector](t, file, "low_state") {
			layout := layoutNamed(v.Layout)
			var got, longer, again State
			ok := layout.ParseState(v.Hex, &got)
			if rejected := v.Origin == "sdk-rejected" || v.OK != nil && !*v.OK; ok == rejected {
				t.Errorf("%s, state %d: accepted is %t", file, i, ok)
			}
			if !ok {
				continue
			}
			if want := v.state(&got); got != want {
				t.Errorf("%s, state %d:\n got %+v\nwant %+v", file, i, got, want)
			}
			if !layout.ParseState(append(v.Hex, 1, 2, 3), &longer) || longer != got {
				t.Errorf("%s, state %d is not read from a longer datagram", file, i)
			}
			if !layout.ParseState(layout.AppendState(nil, &got), &again) || again != got {
				t.Errorf("%s, state %d changes when it is written", file, i)
			}
		}
	}
}

// What is accepted must be accepted once it has been written again. mend lets the fuzzer past the CRC.
func FuzzDatagram(f *testing.F) {
	for _, l := range Layouts {
		f.Add(l.AppendState(nil, &State{Tick: 1}), false)
		f.Add(l.AppendCommand(nil, &Command{Idle}, false), true)
	}
	f.Fuzz(func(t *testing.T, p []byte, mend bool) {
		if mend && len(p) >= 4 {
			p = slices.Clone(p)
			le.PutUint32(p[len(p)-4:], checksum(p))
		}
		for _, l := range Layouts {
			var s State
			if l.ParseState(p, &s) && !l.ParseState(l.AppendState(nil, &s), &s) {
				t.Errorf("%s refuses its own form of the state %x", l.Name, p)
			}
			var c Command
			if l.ParseCommand(p, &c, false) && !l.ParseCommand(l.AppendCommand(nil, &c, true), &c, true) {
				t.Errorf("%s refuses its own form of the command %x", l.Name, p)
			}
		}
	})
}
