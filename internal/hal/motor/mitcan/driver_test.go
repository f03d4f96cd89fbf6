package mitcan

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/hal/motor/canbus/cantest"
	"github.com/trotrt/trot/internal/hal/port"
)

// stillPlant is a robot that stays at zero.
type stillPlant struct{ hal.Robot }

func (stillPlant) Read(s *hal.State) error { *s = hal.State{}; return nil }

func (stillPlant) Write(*hal.Command) error { return nil }

// burstMeter keeps the size of the longest burst that an adapter was sent.
type burstMeter struct {
	port.Device
	longest int
}

func (b *burstMeter) Due() time.Duration { return port.Due(b.Device) }

func (b *burstMeter) Receive(now time.Duration, in, reply []byte) []byte {
	b.longest = max(b.longest, len(in))
	return b.Device.Receive(now, in, reply)
}

func TestAFullBusFitsTheAdaptersBuffer(t *testing.T) {
	const count = 15
	d := &hal.Description{Joints: make([]hal.Joint, count)}
	var motors []bus.Motor
	for i := range count {
		motors = append(motors, bus.Motor{Joint: i, ID: i + 1, Gear: 1})
	}
	settings := Settings{Dialect: Damiao, Ranges: slices.Repeat([]Ranges{{12.5, 30, 10}}, count)}
	shafts := bus.NewBench(stillPlant{}, d).Shafts(motors)
	adapter := &burstMeter{Device: can.NewEmulator(can.Slcan, NewMotors(shafts, settings))}
	var clk clock.Virtual
	line := bus.Bus{
		Dial: port.NewCable(&clk, adapter, can.Slcan.Baud).Dial, Baud: can.Slcan.Baud,
		Protocol: canbus.NewLink(NewDriver(motors, settings), count, can.Slcan), Motors: motors,
	}
	r, err := bus.Open(&clk, bus.Config{
		Description: d, Period: 20 * time.Millisecond, Buses: []bus.Bus{line}, IMU: levelIMU{}, Inspect: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	var s hal.State
	for _, drive := range []hal.Drive{hal.Limp, hal.Damp, hal.Damp} {
		if r.Write(&hal.Command{Drive: drive}) != nil || r.Read(&s) != nil || s.LinkErrors != 0 {
			t.Fatalf("%d replies were lost", s.LinkErrors)
		}
	}
	if adapter.longest > 6*22+len(can.Slcan.Start(can.Standard)) {
		t.Errorf("the adapter was sent %d bytes at once", adapter.longest)
	}
}

type levelIMU struct{}

func (levelIMU) Latest(s *bus.Sample) error {
	*s = bus.Sample{Quaternion: [4]float32{1}}
	return nil
}

func (levelIMU) Close() error { return nil }

func TestARegistersValueIsNoReading(t *testing.T) {
	s := Settings{Dialect: Damiao, Ranges: []Ranges{{12.5, 30, 10}, {12.5, 30, 10}}}
	d := canbus.NewLink(NewDriver(bustest.Motors, s), 2, can.Slcan)
	for range 20 { // until it has given up asking
		d.Poll(new(bus.Round), 0)
		d.Decode([]byte("t0118017FFF7FF7FF1E1E\r"))
	}
	for _, line := range []string{"t011801003309D0070000\r", "t011801005509D0070000\r", "t7FF80100CC0000000000\r"} {
		if _, r := d.Decode([]byte(line)); r != nil {
			t.Errorf("%q reads as %+v", line, r)
		}
	}
}

func TestTheMakersRegisterRequests(t *testing.T) {
	settings := Settings{Damiao, []Ranges{{12.5, 30, 10}, {12.5, 30, 10}}, 100 * time.Millisecond}
	d, motors := NewDriver(bustest.Motors, settings), NewMotors(bustest.Bench(t).Shafts(bustest.Motors), settings)
	var sent []can.Frame
	poll := func(d *Driver) {
		talk := cantest.NewTalk(d, motors)
		for range len(registers) {
			sent = append(sent, talk.Poll()...)
		}
	}
	poll(d)
	motors[0].Mode = 2 // such a motor is asked for bare readings
	poll(NewDriver(bustest.Motors, settings))
	motors[0].Mode = mitMode

	for _, v := range bustest.Vectors[struct {
		Name     string
		Register byte
		Hex      bustest.Hex
		Reply    bustest.Hex `json:"reply_hex"`
		Value    float32
	}](t, "corrections.json", "damiao") {
		request := cantest.Frame(registerID, can.Standard, v.Hex)
		if v.Hex[2] == writeRegister { // the driver changes no setting
			motors[0].Timeout = 0
			motors[0].Hear(0, request)
			ours := access{1, writeRegister, regTimeout, 2000}.frame(registerID)
			if ours != request || motors[0].Timeout != settings.Timeout {
				t.Errorf("%s: made %+v, and set %v", v.Name, ours, motors[0].Timeout)
			}
			continue
		}
		if !slices.Contains(sent, request) {
			t.Errorf("%s: never sent", v.Name)
		}
		if v.Reply == nil {
			continue
		}
		reply, _ := motors[0].Hear(0, request)
		bustest.Same(t, v.Name, reply.Payload(), v.Reply)
		got, _ := d.states[0].value(v.Register)
		if v.Register >= regPositionRange && got != math.Float32bits(v.Value) ||
			v.Register < regPositionRange && got != uint32(v.Value) {
			t.Errorf("%s: the driver read %#x, want %g", v.Name, got, v.Value)
		}
	}
}
