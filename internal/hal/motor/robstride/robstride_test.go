package robstride

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/hal/motor/canbus/cantest"
)

type vector struct {
	Name, Motor string
	ID          int
	CANID       cantest.ID `json:"can_id"`
	Hex         bustest.Hex
	USB         bustest.Hex `json:"usb_hex"`
	Ranges      [5]float32  `json:"p_v_t_kp_kd_max"`
	Command     [5]float32  `json:"q_dq_kp_kd_tau"`
	Reading     []float32   `json:"q_dq_tau_celsius"`
	Mode        uint32
	Faults      []string
	Value       *float32
}

func (v vector) frame() can.Frame { return cantest.Frame(v.CANID, can.Extended, v.Hex) }

func (v vector) ranges() Ranges {
	return Ranges{v.Ranges[0], v.Ranges[1], v.Ranges[2], v.Ranges[3], v.Ranges[4]}
}

func (v vector) target() bus.Target {
	c := v.Command
	return bus.Target{Position: c[0], Velocity: c[1], Kp: c[2], Kd: c[3], Torque: c[4]}
}

func (v vector) status() hal.MotorStatus {
	return map[string]hal.MotorStatus{
		"undervoltage": hal.MotorVoltage, "overvoltage": hal.MotorVoltage, "overcurrent": hal.MotorOvercurrent,
		"heat": hal.MotorTooHot, "encoder": hal.MotorEncoder, "overload": hal.MotorOverload,
		"uncalibrated": hal.MotorOther,
	}[strings.Join(v.Faults, "")]
}

// vectors also checks each on the maker's adapter.
func vectors(t *testing.T, list string) []vector {
	all := bustest.Vectors[vector](t, "robstride.json", list)
	for _, v := range all {
		cantest.Carries(t, can.RobStrideUSB.ToBus, v.frame(), v.USB)
		cantest.Carries(t, can.RobStrideUSB.ToHost, v.frame(), v.USB)
	}
	return all
}

func model(name string) Model {
	return Models[slices.IndexFunc(Models, func(m Model) bool { return m.Name == name })]
}

func TestTheManualsCommands(t *testing.T) {
	for _, v := range vectors(t, "commands") {
		m := model(v.Motor)
		if got := m.encodeTarget(v.ID, v.target()); m.Ranges != v.ranges() || got != v.frame() {
			t.Errorf("%s %s: ranges %v give %x %x", v.Motor, v.Name, m.Ranges, got.ID, got.Payload())
		}
	}
}

func TestTheSDKsCommandsAgreeWithinACount(t *testing.T) {
	counts := func(f can.Frame) []float32 {
		all := []float32{float32(fieldOf(&f))}
		for i := range 4 {
			all = append(all, float32(word(&f, i)))
		}
		return all
	}
	for _, v := range vectors(t, "sdk_commands") {
		r := v.ranges()
		bustest.Near(t, counts(r.encodeTarget(v.ID, v.target())), counts(v.frame()), 1)
	}
}

func TestTheMakersRequests(t *testing.T) {
	wellFormed := []can.Frame{
		RollCall.Ask(1), request(typeEnable, 1, ""), request(typeDisable, 1, ""),
		readRequest(1, paramMode), readRequest(1, paramTimeout), readRequest(1, 0x7029), readRequest(1, 0x701C),
		readRequest(1, 0x7019), readRequest(1, paramTorqueLimit),
		writeRequest(1, paramMode, 0), writeRequest(1, paramTimeout, uint32(100*time.Millisecond/timeoutUnit)),
		writeRequest(1, paramTorqueLimit, math.Float32bits(12)),
		request(typeDisable, 1, clearFaults), request(typeDisable, 1, askVersion),
		readRequest(0x7F, 0x701E), writeRequest(1, paramMode, 1), request(typeDisable, 10, ""),
	}
	for _, v := range vectors(t, "requests") {
		if !slices.Contains(wellFormed, v.frame()) {
			t.Errorf("%s is not made", v.Name)
		}
	}
}

func driverOf(id int, name string) *Driver {
	return NewDriver([]bus.Motor{{ID: id}}, Settings{Models: []Model{model(name)}})
}

func TestTheMakersFeedback(t *testing.T) {
	for _, v := range vectors(t, "replies") {
		d := driverOf(v.ID, v.Motor)
		i, r := d.Decode(v.frame())
		if i != 0 || r == nil || r.Status != v.status() || d.motors[0].disabled != (v.Mode == stateDisabled) {
			t.Fatalf("%s: motor %d with %+v", v.Name, i, r)
		}
		bustest.Near(t, []float32{r.Position, r.Velocity, r.Torque, r.Temperature}, v.Reading, 0.004)
		bustest.Near(t, []float32{r.Velocity}, v.Reading[1:2], 0.002)
	}
}

func TestWhatIsNoReading(t *testing.T) {
	for _, v := range vectors(t, "other_replies") {
		d, f := driverOf(v.ID, "RS02"), v.frame()
		if _, r := d.Decode(f); r != nil || d.motors[0].reported != v.status() {
			t.Errorf("%s reads as %+v, and reports %v", v.Name, r, d.motors[0].reported)
		}
		p := decodeParameter(&f)
		switch {
		case typeOf(&f) == typeFeedback && decodeVersion(&f).String() != "0.2.3.9":
			t.Errorf("the version is %v", decodeVersion(&f))
		case typeOf(&f) != typeRead:
		case p.refused != (v.Value == nil),
			!p.refused && float32(p.value) != *v.Value && math.Float32frombits(p.value) != *v.Value:
			t.Errorf("%s reads as %+v", v.Name, p)
		}
	}
}

var twoRS02 = Settings{Models: []Model{model("RS02"), model("RS02")}, Timeout: 100 * time.Millisecond}

func newTalk(t *testing.T) (*cantest.Talk, []*Motor) {
	motors := NewMotors(bustest.Bench(t).Shafts(bustest.Motors), twoRS02.Models, 0)
	return cantest.NewTalk(NewDriver(bustest.Motors, twoRS02), motors), motors
}

func TestOpeningChangesNothingAndArmingGoesInOrder(t *testing.T) {
	talk, motors := newTalk(t)
	for range 10 {
		talk.Poll()
	}
	if m := motors[0]; m.running || m.Timeout != 0 {
		t.Fatalf("polls alone made the motor %+v", m)
	}
	target, r := bus.Target{Position: 1, Kp: 20, Kd: 1}, &twoRS02.Models[0]
	var got []can.Frame
	for range 3 {
		got = append(got, talk.Command(hal.Active, target)[0], talk.Poll()[0])
	}
	want := []can.Frame{
		writeRequest(1, paramTimeout, 2000), r.encodeTarget(1, bus.Target{Kd: 1}), readRequest(1, paramTimeout),
		request(typeEnable, 1, ""), r.encodeTarget(1, target), r.encodeTarget(1, target),
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("frame %d is %x %x", i, got[i].ID, got[i].Payload())
		}
	}
}

func TestAMotorLeftRunningIsNotAskedItsVersion(t *testing.T) {
	talk, motors := newTalk(t)
	motors[0].running = true
	for range 10 {
		talk.Poll()
	}
	if !motors[0].running {
		t.Error("opening disabled it, and so dropped the robot")
	}
}

// A queue that has stalled ends in such a flood.
func TestAFloodOfAnswersToPingsDisablesNoMotor(t *testing.T) {
	d := NewDriver(bustest.Motors, twoRS02)
	talk := cantest.NewTalk(d, NewMotors(bustest.Bench(t).Shafts(bustest.Motors), twoRS02.Models, 0))
	for range 10 {
		talk.Poll()
	}
	for range 10 {
		d.Decode(newFrame(typePing, 1, pingedID))
	}
	if sent := talk.Poll(); slices.Contains(sent, request(typeDisable, 1, "")) {
		t.Error("it was taken for a motor that ignores targets")
	}
}

func FuzzBus(f *testing.F) {
	cantest.Fuzz(f, func() canbus.Protocol { return NewDriver(bustest.Motors, twoRS02) },
		func(shafts []*bus.Shaft) []*Motor { return NewMotors(shafts, twoRS02.Models, 0) })
}
