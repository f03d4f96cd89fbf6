package lite3

import (
	"bytes"
	"testing"

	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
)

const vectors = "lite3.json"

func TestCommandVectors(t *testing.T) {
	type vector struct {
		Name   string
		Motors [Joints][5]float32 `json:"q_dq_tau_kp_kd"`
		Hex    bustest.Hex
	}
	for _, v := range bustest.Vectors[vector](t, vectors, "joint_cmd") {
		var c, parsed Command
		for i, m := range v.Motors {
			c[i] = MotorCommand{m[0], m[1], m[2], m[3], m[4]}
		}
		bustest.Same(t, v.Name, AppendCommand(nil, &c), v.Hex)
		if !ParseCommand(v.Hex, &parsed) || parsed != c {
			t.Errorf("%s reads as %v", v.Name, parsed)
		}
	}
}

func TestStateVectors(t *testing.T) {
	type vector struct {
		Name, Origin string
		Tick         uint32
		IMUTime      int32      `json:"imu_timestamp"`
		Degrees      [3]float32 `json:"rpy_deg"`
		Gyro, Acc    [3]float32
		Motors       [Joints][4]float32 `json:"q_dq_tau_temperature"`
		Forces       [12]float64        `json:"contact_force"`
		Hex          bustest.Hex
	}
	for _, v := range bustest.Vectors[vector](t, vectors, "state") {
		want := State{Tick: v.Tick, IMUTime: v.IMUTime, Degrees: v.Degrees, Gyro: v.Gyro, Acceleration: v.Acc}
		for i, m := range v.Motors {
			want.Motors[i] = MotorState{m[0], m[1], m[2], m[3]}
			want.Forces[i/3][i%3] = v.Forces[i]
		}
		var got State
		if ok := ParseState(v.Hex, &got); ok != (v.Origin == "sdk-decoded") || got != want {
			t.Errorf("%s: %t, %+v; want %+v", v.Name, ok, got, want)
		}
	}
}

func TestOrientationVectors(t *testing.T) {
	type vector struct {
		Degrees    [3]float32 `json:"rpy_deg"`
		Quaternion []float32
	}
	for _, v := range bustest.Vectors[vector](t, vectors, "orientation") {
		got := (&State{Degrees: v.Degrees}).Quaternion()
		bustest.Near(t, got[:], v.Quaternion, 1e-6)
	}
}

// What is accepted must survive being written and read again.
func FuzzDatagram(f *testing.F) {
	f.Add(AppendState(nil, &State{Tick: 1}, 32))
	f.Add(AppendCommand(nil, &Command{{Kp: 1}}))
	f.Add(AppendRequest(nil, CodeState))
	f.Fuzz(func(t *testing.T, p []byte) {
		var s State
		if ParseState(p, &s) {
			again := AppendState(nil, &s, 0)
			if !bytes.Equal(again[headerSize:forcesAt-4], p[headerSize:forcesAt-4]) {
				t.Errorf("the state %x became %x", p, again)
			}
		}
		var c Command
		if ParseCommand(p, &c) && !bytes.Equal(AppendCommand(nil, &c)[headerSize:], p[headerSize:commandSize]) {
			t.Errorf("the command %x became %v", p, c)
		}
	})
}
