package moteus

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/hal/motor/canbus/cantest"
	"github.com/trotrt/trot/internal/must"
)

type vector struct {
	Name, Resolution, Line string
	ID                     int
	CANID                  uint32 `json:"can_id"`
	Hex                    bustest.Hex
	Kernel                 bustest.Hex `json:"socketcan_hex"`
	Inputs, Registers      map[string]*float64
	Position, Velocity     float64
	Torque                 float64 `json:"feedforward_torque"`
}

func vectors(t *testing.T, list string) []vector {
	return bustest.Vectors[vector](t, "moteus.json", list)
}

func (v vector) message() *message {
	m := newMessage(v.CANID)
	m.add(v.Hex...)
	return &m
}

var inputs = map[string]int{
	"position": regTargetPosition, "velocity": regTargetVelocity, "feedforward_torque": regFeedForward,
	"kp_scale": regKpScale, "kd_scale": regKdScale, "maximum_torque": regMaxTorque, "stop_position": regStopAt,
	"watchdog_timeout": regWatchdog, "accel_limit": regAccelerationLimit,
}

func orNaN(v *float64) float64 {
	if v == nil {
		return math.NaN()
	}
	return *v
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance || math.IsNaN(got) && math.IsNaN(want)
}

// checkInputs reads the SDK's bytes, and sends each value again by itself. The SDK truncates where we round.
func checkInputs(t *testing.T, v vector) {
	theirs := collect(&v.message().Frame, actionWrite)
	for name, input := range v.Inputs {
		register, want, f, tolerance := inputs[name], orNaN(input), asFloat, 0.0
		if v.Resolution == "int16" {
			f, tolerance = asInt16, 1.001*unit(register, asInt16)
		}
		m := newMessage(1)
		m.write(f, register, want)
		ours := collect(&m.Frame, actionWrite)
		saturated := f == asInt16 && math.Abs(want) > math.MaxInt16*unit(register, f)
		got := theirs.values[register]
		if !near(ours.values[register], got, tolerance) || !saturated && !near(got, want, tolerance+1e-6) {
			t.Errorf("%x: %s is %g, ours %g, want %g", v.Hex, name, got, ours.values[register], want)
		}
	}
}

// remake builds a command with the SDK's grouping.
func remake(v vector) can.Frame {
	m := newMessage(uint32(v.ID))
	switch {
	case strings.HasPrefix(v.Name, "stop"):
		m.write(asInt8, regMode, modeStopped)
	case strings.HasPrefix(v.Name, "set output"):
		m.write(asFloat, 0x130, 0)
	case v.Inputs != nil:
		m.write(asInt8, regMode, modePosition)
		written, f := collect(&v.message().Frame, actionWrite), asFloat
		if v.Resolution == "int16" {
			f = asInt16
		}
		m.write(f, regTargetPosition, written.values[regTargetPosition:regWatchdog+1]...)
	}
	if !strings.HasSuffix(v.Name, "query") {
		return m.padded()
	}
	m.ID, m.Extended = m.ID|wantsReply, true
	if v.Resolution == "int16" {
		m.begin(actionRead, asInt16, regMode, 4)
	} else {
		m.begin(actionRead, asInt8, regMode, 1)
		m.begin(actionRead, asFloat, regPosition, 3)
	}
	m.begin(actionRead, asInt8, regVoltage, 3)
	return m.padded()
}

func TestTheSDKsCommands(t *testing.T) {
	for _, v := range vectors(t, "commands") {
		checkInputs(t, v)
		if got := remake(v); got != v.message().padded() {
			t.Errorf("%s: got %x %x, want %x", v.Name, got.ID, got.Payload(), v.Hex)
		}
		cantest.Carries(t, can.Fdcanusb.ToBus, v.message().padded(), []byte(v.Line))
	}
	for _, v := range vectors(t, "manual_commands") {
		v.Resolution = "int16"
		v.Inputs = map[string]*float64{
			"position": &v.Position, "velocity": &v.Velocity, "feedforward_torque": &v.Torque,
		}
		checkInputs(t, v)
	}
}

// The stored gains make a kp or kd of 1 a scale of 1.
var settings = Settings{
	Gains: []Gains{{revolution, revolution}, {revolution, revolution}}, Timeout: 100 * time.Millisecond,
}

func TestTheDriversCommandSetsWhatTheSDKsDoes(t *testing.T) {
	for _, v := range vectors(t, "no_acceleration_limit") {
		checkInputs(t, v)
		record := can.SocketCAN.ToBus.Append(nil, v.message().padded())
		bustest.Same(t, "for the kernel", record[2:len(record)-4], v.Kernel)

		input := func(name string) float32 { return float32(orNaN(v.Inputs[name])) }
		d := NewDriver([]bus.Motor{{ID: v.ID}}, settings)
		d.LimitTorque(0, input("maximum_torque"))
		f := d.position(0, bus.Target{
			Position: input("position") * revolution, Kp: input("kp_scale"), Kd: input("kd_scale"),
		})
		ours, theirs := collect(&f, actionWrite), collect(&v.message().Frame, actionWrite)
		for register, want := range theirs.values {
			if theirs.has(register) && !(ours.has(register) && near(ours.values[register], want, 1e-4)) {
				t.Errorf("register %#x is %g, want %g", register, ours.values[register], want)
			}
		}
		if f.ID != v.CANID || f.Size != 48 || ours.values[regVelocityLimit] >= 0 {
			t.Errorf("sent %x %x", f.ID, f.Payload())
		}
	}
}

func TestTheMakersReplies(t *testing.T) {
	statuses := []hal.MotorStatus{hal.MotorOK, hal.MotorOK, hal.MotorOther, hal.MotorEncoder}
	for i, v := range vectors(t, "replies") {
		v.CANID = 0x100
		f := v.message().padded()
		got := collect(&f, actionReply)
		for name, want := range v.Registers {
			if register := must.Get(strconv.ParseInt(name, 0, 32)); !near(got.values[register], orNaN(want), 1e-9) {
				t.Errorf("%s: register %s is %g", v.Name, name, got.values[register])
			}
		}
		motor, r := NewDriver(bustest.Motors, settings).Decode(f)
		if motor != 0 || r.Status != statuses[i] || !near(float64(r.Velocity), revolution**v.Registers["0x002"], 1e-6) {
			t.Errorf("%s: motor %d with %+v", v.Name, motor, r)
		}
	}
}

func TestTheFactorysAccelerationLimitHoldsATargetBack(t *testing.T) {
	m := NewMotors(bustest.Bench(t).Shafts(bustest.Motors), settings.Gains)[0]
	plain := commandTo(1, modePosition)
	plain.write(asFloat, regTargetPosition, 0.2/revolution)
	m.Hear(0, plain.padded())
	if m.target*revolution > 0.02 {
		t.Errorf("with the limit, the target is at once %g rev", m.target)
	}
	m.Hear(0, NewDriver(bustest.Motors, settings).position(0, bus.Target{Position: 0.2, Kp: 1}))
	if !near(m.target*revolution, 0.2, 1e-6) {
		t.Errorf("the driver's target is held back to %g rev", m.target)
	}
}

func FuzzBus(f *testing.F) {
	cantest.Fuzz(f, func() canbus.Protocol { return NewDriver(bustest.Motors, settings) },
		func(shafts []*bus.Shaft) []*Motor { return NewMotors(shafts, settings.Gains) })
}
