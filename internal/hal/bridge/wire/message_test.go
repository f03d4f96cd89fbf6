package wire

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
)

type vector struct {
	Name, Text, Hex string
	Kind            Kind
	Seq             uint16
	Joints          int
	Values          []float64
}

func (v vector) bytes() []byte {
	b, _ := hex.DecodeString(v.Hex)
	return b
}

func vectors(t testing.TB) []vector {
	var file struct{ Frames []vector }
	text, err := os.ReadFile("testdata/vectors.json")
	if err != nil || json.Unmarshal(text, &file) != nil || len(file.Frames) == 0 {
		t.Fatal("no vectors:", err)
	}
	return file.Frames
}

// flat lists the numbers in its arguments.
func flat(items ...any) (values []float64) {
	for _, item := range items {
		switch v := reflect.ValueOf(item); v.Kind() {
		case reflect.Array, reflect.Slice:
			for i := range v.Len() {
				values = append(values, v.Index(i).Float())
			}
		case reflect.Bool:
			values = append(values, float64(flag(v.Bool())))
		default:
			values = append(values, v.Convert(reflect.TypeFor[float64]()).Float())
		}
	}
	return values
}

// recode decodes a frame into its fields in wire order, and encodes it again.
func recode(f Frame, n int) (values []float64, text string, payload []byte, err error) {
	switch f.Kind {
	case KindInfo:
		var m Info
		err = m.Decode(f.Payload)
		return flat(m.Version, m.Signals, m.Watchdog.Milliseconds()), m.Name, m.Append(nil), err
	case KindAccept:
		var m Accept
		err = m.Decode(f.Payload)
		return flat(m.Request, m.LinkErrors), "", m.Append(nil), err
	case KindRefusal:
		var m Refusal
		err = m.Decode(f.Payload)
		return flat(m.Reason, m.Joint, m.Value, m.Min, m.Max), m.Text, m.Append(nil), err
	case KindConfigure:
		var m Configure
		err = m.Decode(f.Payload)
		values = flat(m.Version, len(m.Joints), m.Mounting)
		for _, j := range m.Joints {
			values = append(values, flat(j.Name, j.Min, j.Max, j.MaxVelocity, j.MaxTorque, j.MaxKp, j.MaxKd,
				j.DampKd, j.Rest, j.Gear, j.Zero, j.Model, j.Bus, j.ID, j.Reversed)...)
		}
		return values, "", m.Append(nil), err
	case KindCommand:
		var m Command
		err = m.Decode(f.Payload, n)
		values = flat(byte(m.Drive)+flag(m.Arm), m.Request)
		for i := range n {
			values = append(values, flat(m.Position[i], m.Velocity[i], m.Kp[i], m.Kd[i], m.Torque[i])...)
		}
		return values, "", m.Append(nil, n), err
	case KindState:
		var s hal.State
		err = DecodeState(f.Payload, &s, n)
		values = flat(s.Armed, s.Faults, s.Has, s.Age.Microseconds()/10, s.LinkErrors, s.Quaternion, s.Gyro)
		for i := range n {
			values = append(values, flat(s.Position[i], s.Velocity[i], s.Motor[i])...)
		}
		optional := []any{s.Torque[:n], s.Temperature[:n], s.Acceleration, s.LinearVelocity, s.FootForce, s.Voltage}
		for bit, field := range optional {
			if s.Has>>bit&1 != 0 {
				values = append(values, flat(field)...)
			}
		}
		return values, "", AppendState(nil, &s, n), err
	}
	return nil, "", nil, nil
}

func TestVectors(t *testing.T) {
	for _, v := range vectors(t) {
		f := parse(new(Parser), v.bytes())[0]
		values, text, payload, err := recode(f, v.Joints)
		if err != nil || f.Kind != v.Kind || f.Seq != v.Seq || text != v.Text || !slices.Equal(values, v.Values) {
			t.Errorf("%s: decoded %v %q, %v", v.Name, values, text, err)
		}
		if got := (Frame{v.Kind, v.Seq, payload}).Append(nil); !bytes.Equal(got, v.bytes()) {
			t.Errorf("%s: encoded %x", v.Name, got)
		}
		for n := range len(payload) - len(text) {
			if _, _, _, err := recode(Frame{Kind: f.Kind, Payload: payload[:n]}, v.Joints); err == nil {
				t.Errorf("%s: took the first %d bytes", v.Name, n)
			}
		}
		tooLong := Frame{Kind: f.Kind, Payload: append(payload, 0)}
		if _, _, _, err := recode(tooLong, v.Joints); err == nil && payload != nil && text == "" {
			t.Errorf("%s: took a byte too many", v.Name)
		}
	}
}

func TestOtherVersionsGiveTheirNumber(t *testing.T) {
	var info Info
	var config Configure
	later := []byte{2, 9}
	if info.Decode(later) != nil || config.Decode(later) != nil || info.Version != 2 || config.Version != 2 {
		t.Errorf("%+v %+v", info, config)
	}
}

func TestARoughClockIsNoSignal(t *testing.T) {
	sent := Info{Version: Version, Signals: hal.HasVoltage, RoughClock: true}
	var got Info
	if err := got.Decode(sent.Append(nil)); err != nil || got != sent {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBounds(t *testing.T) {
	if n := len((&Configure{Joints: make([]Joint, hal.MaxJoints)}).Append(nil)); n > MaxPayload {
		t.Errorf("a configuration takes %d bytes", n)
	}
	if n := len((&Info{Name: strings.Repeat("x", 5000)}).Append(nil)); n != 4+maxText {
		t.Errorf("an info takes %d bytes", n)
	}
	if new(Command).Decode([]byte{4, 0}, 0) == nil || (&Command{Arm: true}).Append(nil, 0)[0] != 0 {
		t.Error("an unknown drive was taken, or Limp asks to arm")
	}
	if NameHash("123456789") != 0xCBF43926 {
		t.Error("NameHash is not CRC-32")
	}
	// At 921600 baud, 4 ms hold 368 bytes.
	if read, write := CycleSize(12, 63); read != 203 || write != 156 {
		t.Errorf("a cycle takes %d + %d bytes", read, write)
	}
	ages := map[time.Duration]time.Duration{-time.Hour: 0, 0: 0, 1: 10e3, 10e3: 10e3, time.Hour: maxAge}
	for age, want := range ages {
		var s hal.State
		if DecodeState(AppendState(nil, &hal.State{Age: age}, 0), &s, 0) != nil || s.Age != want {
			t.Errorf("age %v became %v", age, s.Age)
		}
	}
}

func TestCommandsRoundTowardZeroAndKeepNaN(t *testing.T) {
	inf := float32(math.Inf(1))
	rounded := map[float32]float32{23.7: 23.6875, -23.7: -23.6875, 0.3: 0.2998046875, 1e9: 65504, 5e-8: 0, inf: inf}
	for v, want := range rounded {
		var c Command
		c.Torque[0], c.Kp[0], c.Position[0] = v, inf-inf, inf-inf
		err := c.Decode(c.Append(nil, 1), 1)
		keptNaN := math.IsNaN(float64(c.Kp[0])) && math.IsNaN(float64(c.Position[0]))
		if err != nil || c.Torque[0] != want || !keptNaN {
			t.Errorf("%g became %g; NaN became %g and %g", v, c.Torque[0], c.Kp[0], c.Position[0])
		}
	}
}
