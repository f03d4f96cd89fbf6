package witmotion

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/port"
)

func TestTheMakersFrames(t *testing.T) {
	names, units := []string{"acc", "gyro", "angle"}, []float32{9.80665, math.Pi / 180, math.Pi / 180}
	for _, v := range bustest.Vectors[struct {
		Hex    bustest.Hex
		Values map[string]float32
	}](t, "imu_serial.json", "witmotion_frames") {
		kind, got := decodeFrame(v.Hex)
		if _, quaternion := v.Values["q1"]; splitFrame(v.Hex) != frameSize || quaternion != (kind < 0) {
			t.Errorf("%x is of kind %d", v.Hex, kind)
		} else if !quaternion {
			n, u := names[kind], units[kind]
			want := []float32{v.Values[n+"X"], v.Values[n+"Y"], v.Values[n+"Z"]}
			bustest.Near(t, []float32{got[0] / u, got[1] / u, got[2] / u}, want, 0.001)
			bustest.Same(t, n, appendFrame(nil, kind, got)[:8], v.Hex[:8])
		}
	}
}

func TestTheMakersWrites(t *testing.T) {
	for _, v := range bustest.Vectors[struct {
		Name     string
		Register byte
		Value    uint16
		Hex      bustest.Hex
	}](t, "imu_serial.json", "witmotion_writes") {
		bustest.Same(t, v.Name, appendWrite(nil, v.Register, v.Value), v.Hex)
	}
}

// tuned is an IMU that makes sense only at its own baud rate.
type tuned struct {
	*Emulator
	baud, hostBaud, heard int
}

func (d *tuned) Receive(now time.Duration, in, reply []byte) []byte {
	d.heard += len(in)
	if d.baud != d.hostBaud {
		return reply
	}
	if d.unlocked && string(in) == "\xFF\xAA\x04\x06\x00" {
		d.baud = 115200
	}
	return d.Emulator.Receive(now, in, reply)
}

func (d *tuned) Tick(now time.Duration, out []byte) []byte {
	if d.baud != d.hostBaud {
		return append(out, 0x80)
	}
	return d.Emulator.Tick(now, out)
}

func TestOpenSetsUpFromAnyRate(t *testing.T) {
	for _, c := range []struct {
		baud                int
		period              time.Duration
		listenOnly, written bool
	}{
		{Baud, samplePeriod, false, true},
		{Baud, 2 * samplePeriod, false, true},
		{FactoryBaud, 20 * samplePeriod, false, true},
		{FactoryBaud, 20 * samplePeriod, true, false},
	} {
		var clk clock.Virtual
		d := &tuned{Emulator: NewEmulator(bustest.Bench(t), bus.Mounting{}), baud: c.baud}
		d.period = c.period
		cable := port.NewCable(&clk, d, Baud)
		u, err := Open(&clk, Config{Dial: func(baud int) port.Dialer {
			return func() (port.Conn, error) { d.hostBaud = baud; return cable.Dial() }
		}, Baud: Baud, ListenOnly: c.listenOnly, Warn: func(w string) { t.Errorf("%+v: %s", c, w) }})
		if err != nil {
			t.Fatal(err)
		}
		clk.SleepUntil(clk.Now() + 200*time.Millisecond)
		var s bus.Sample
		err = u.Latest(&s)
		if (err != nil) != c.listenOnly || (d.heard > 0) != c.written || err == nil && d.period != samplePeriod {
			t.Errorf("%+v: %v, after %d bytes written and with a period of %v", c, err, d.heard, d.period)
		}
	}
}

// body is a plant whose state the test sets.
type body struct {
	hal.Robot
	state hal.State
}

func (b *body) Read(s *hal.State) error {
	*s = b.state
	return nil
}

func connect(t *testing.T, clk *clock.Virtual, e *Emulator) (u *IMU, warnings string) {
	cable := port.NewCable(clk, e, Baud)
	u, err := Open(clk, Config{
		Dial: func(int) port.Dialer { return cable.Dial }, Baud: Baud, Warn: func(w string) { warnings += w },
	})
	if err != nil {
		t.Fatal(err)
	}
	return u, warnings
}

func TestAnIMUSavedAt200HzLosesItsDelayAndItsMagnetometer(t *testing.T) {
	var clk clock.Virtual
	plant := &body{state: hal.State{Quaternion: [4]float32{1}}}
	u, warnings := connect(t, &clk, NewEmulator(bus.NewBench(plant, &hal.Description{}), bus.Mounting{}))
	plant.state.Gyro[0] = 1
	clk.SleepUntil(clk.Now() + 2*samplePeriod)
	var s bus.Sample
	if err := u.Latest(&s); err != nil || warnings != "" {
		t.Fatal(err, warnings)
	}
	bustest.Near(t, s.Gyro[:], []float32{1, 0, 0}, 0.01)
	bustest.Near(t, s.Quaternion[:], []float32{1, 0, 0, 0}, 0.01)
}

func TestARateThatMustBeSavedIsExplained(t *testing.T) {
	for _, period := range []time.Duration{2 * samplePeriod, 20 * samplePeriod} {
		e := NewEmulator(bustest.Bench(t), bus.Mounting{})
		e.KeepsRate, e.period = true, period
		if _, warnings := connect(t, new(clock.Virtual), e); !strings.Contains(warnings, "its maker's tool") {
			t.Errorf("at a period of %v, the warnings are %q", period, warnings)
		}
	}
}

func TestABacklogIsNotFresh(t *testing.T) {
	var clk clock.Virtual
	u, _ := connect(t, &clk, NewEmulator(bustest.Bench(t), bus.Mounting{}))
	for _, c := range []struct{ pause, age time.Duration }{
		{time.Second, time.Second + samplePeriod},
		{4 * samplePeriod, samplePeriod},
	} {
		clk.SleepUntil(clk.Now() + c.pause)
		var s bus.Sample
		if err := u.Latest(&s); err != nil || clk.Now()-s.At != c.age {
			t.Errorf("after %v: %v, and an age of %v", c.pause, err, clk.Now()-s.At)
		}
	}
}

func TestResynchronises(t *testing.T) {
	bustest.Resynchronises(t, splitFrame, appendFrame(nil, 1, [3]float32{1, -2, 3}))
}

func FuzzStream(f *testing.F) {
	writes := appendWrite(appendWrite(nil, registerUnlock, unlockKey), registerRate, 9)
	f.Add(appendFrame(writes, 2, [3]float32{1, 2, 3}))
	f.Fuzz(func(t *testing.T, in []byte) {
		e := NewEmulator(bustest.Bench(t), bus.Mounting{})
		for _, frame := range bustest.Frames(splitFrame, e.Tick(0, e.Receive(0, in, in)), 7) {
			if kind, v := decodeFrame(frame); kind >= 0 {
				bustest.Same(t, "encoded again", appendFrame(nil, kind, v)[:8], frame[:8])
			}
		}
	})
}
