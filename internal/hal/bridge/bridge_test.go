package bridge_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

func boot(r *devicetest.Rig) port.Device { return bridge.NewDevice(&r.Plant, devicetest.Describe(12)) }

func TestDevice(t *testing.T) { devicetest.Run(t, boot) }

func TestEveryFieldCrossesIn4msWithoutAllocating(t *testing.T) {
	r := devicetest.New(t, boot)
	r.Config.Period = 4 * time.Millisecond
	r.Open()
	s := &r.Plant.State
	s.Age, s.Voltage, s.LinkErrors = time.Millisecond, 24, 5
	s.Gyro, s.Acceleration, s.LinearVelocity = [3]float32{1, 2, 3}, [3]float32{4, 5, 6}, [3]float32{7, 8, 9}
	s.Position[11], s.Velocity[11], s.Torque[11], s.Temperature[11] = 0.123, 2, 3, 40
	s.FootForce[3] = 50
	c := devicetest.Command(hal.Active)
	if err := r.Run(100, c); err != nil || r.State != *s || r.Host.Signals() != 63 {
		t.Fatalf("%v: got %+v", err, r.State)
	}
	const pastTheWrap = 33000 // ticks, of two sequence numbers each
	if n := testing.AllocsPerRun(pastTheWrap, func() { _ = r.Run(1, c) }); n != 0 || r.State != *s {
		t.Errorf("%v allocations; %+v", n, r.State)
	}
}

func TestReadNeverTakesAnEarlierReply(t *testing.T) {
	r := devicetest.New(t, boot).Open()
	r.Delay = true
	start := r.Clock.Now()
	if err := r.Host.Read(&r.State); !errors.Is(err, hal.ErrTimeout) || r.Clock.Now()-start != devicetest.Period/2 {
		t.Fatalf("%v after %v", err, r.Clock.Now()-start)
	}
	r.Delay, r.Plant.State.Position[0] = false, 1
	if err := r.Host.Read(&r.State); err != nil || r.State.Position[0] != 1 || r.State.LinkErrors == 0 {
		t.Fatalf("%v: %+v", err, r.State)
	}
}

func TestLongSilenceRenewsTheSession(t *testing.T) {
	r := devicetest.New(t, boot).Open().Arm()
	r.Tamper = func(wire.Frame) []byte { return nil }
	_ = r.Run(20000, devicetest.Command(hal.Active))
	r.Tamper = nil
	_ = r.Run(10, devicetest.Command(hal.Active))
	r.Expect(hal.Active, devicetest.SelfDamps, hal.FaultWatchdog)
	stats := r.Device.(*bridge.Device).Stats()
	if stats.WatchdogTrips != 1 || stats.DampedAfter < 98*time.Millisecond || stats.DampedAfter > hal.WatchdogTimeout {
		t.Errorf("%+v", stats)
	}
}

func TestPlantFaultsLatch(t *testing.T) {
	r := devicetest.New(t, boot).Open()
	for _, fault := range []hal.Faults{hal.FaultEmergencyStop, hal.FaultIMU, hal.FaultCommand} {
		r.Arm().Plant.State.Faults = fault
		r.Expect(hal.Active, devicetest.SelfDamps, fault)
		r.Plant.State.Faults = 0
		r.Expect(hal.Limp, devicetest.SelfDamps, fault&hal.FaultCommand)
	}
	r.Plant.Err = hal.ErrTimeout
	err := r.Run(2, devicetest.Command(hal.Active))
	if !errors.Is(err, hal.ErrTimeout) || r.Device.(*bridge.Device).Armed() {
		t.Errorf("a plant that cannot be read gave %v", err)
	}
}

func TestWriteRefusesNaN(t *testing.T) {
	r := devicetest.New(t, boot).Open().Arm()
	r.Tamper = func(wire.Frame) []byte { t.Error("a frame was sent"); return nil }
	c := devicetest.Command(hal.Active)
	c.Kd[11] = float32(math.NaN())
	if err := r.Host.Write(c); !errors.Is(err, hal.ErrNotFinite) {
		t.Error(err)
	}
	r.Sleep(devicetest.Period)
}

// parrot answers whatever it gets with the same bytes, and repeats them at each tick.
type parrot []byte

func (p parrot) Receive(_ time.Duration, _, reply []byte) []byte { return append(reply, p...) }
func (p parrot) Tick(_ time.Duration, out []byte) []byte         { return append(out, p...) }

func TestOpenSaysWhatIsWrong(t *testing.T) {
	type rig = devicetest.Rig
	info := func(payload ...byte) parrot {
		return wire.Frame{Kind: wire.KindInfo, Seq: 1, Payload: payload}.Append(nil)
	}
	for want, spoil := range map[string]func(*rig){
		"921600 baud is too slow for 1000 Hz": func(r *rig) { r.Config.Period = time.Millisecond },
		"use at least 179500 baud":            func(r *rig) { r.Config.Baud = 160000 }, // with the device's signals
		"run at 30 Hz or more":                func(r *rig) { r.Config.Period = time.Second / 29 },
		"must be positive":                    func(r *rig) { r.Config.Period = 0 },
		"12 joints but 2 motors":              func(r *rig) { r.Config.Motors = bridge.DefaultMotors(2) },
		"0 to 255": func(r *rig) {
			r.Config.Motors = append(bridge.DefaultMotors(11), bridge.Motor{ID: 256})
		},
		"unit quaternion":                      func(r *rig) { r.Config.Mounting = [4]float32{1, 1} },
		"is 8, and the device needs 12":        func(r *rig) { r.Config.Description = devicetest.Describe(8) },
		`joint 3, "knee": the device has "j2"`: func(r *rig) { r.Config.Description.Joints[2].Name = "knee" },
		"kd is 3, and the device takes":        func(r *rig) { r.Config.MaxKd = 2 },
		"protocol version 2":                   func(r *rig) { r.Device = info(2) },
		"50ms watchdog":                        func(r *rig) { r.Device = info(1, 0, 50, 0) },
		"nothing answered":                     func(r *rig) { r.Device = parrot{} },
		"not Trot's protocol":                  func(r *rig) { r.Device = parrot("$GPGGA") },
		"gave no state":                        func(r *rig) { r.Plant.Err = hal.ErrTimeout },
		"unplugged":                            func(r *rig) { r.Cable.Unplug() },
	} {
		r := devicetest.New(t, boot)
		spoil(r)
		if err := r.Dial(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	r := devicetest.New(t, boot)
	r.Config.Period = time.Second / 30
	r.Open().Arm()
}

func FuzzDevice(f *testing.F) {
	f.Add(byte(wire.KindCommand), (&wire.Command{Command: *devicetest.Command(hal.Active)}).Append(nil, 12))
	config, _ := bridge.Config{Description: devicetest.Describe(12), Period: devicetest.Period}.Message()
	f.Add(byte(wire.KindConfigure), config.Append(nil))
	f.Fuzz(func(t *testing.T, kind byte, payload []byte) {
		r := devicetest.New(t, boot).Open().Arm()
		r.Device.Receive(r.Clock.Now(), wire.Frame{Kind: wire.Kind(kind), Seq: 1000, Payload: payload}.Append(nil), nil)
		if c := &r.Plant.Command; !c.Finite(12) || c.Position[0] > 1.5 || c.Position[0] < -1 {
			t.Errorf("the plant got %+v", c)
		}
	})
}

// crystalless says in its info that its clock is rough.
type crystalless struct{ port.Device }

func (c crystalless) Receive(now time.Duration, in, reply []byte) []byte {
	var parser wire.Parser
	for _, b := range c.Device.Receive(now, in, nil) {
		if f, ok := parser.Feed(b); ok {
			if f.Kind == wire.KindInfo {
				f.Payload[1] |= 128
			}
			reply = f.Append(reply)
		}
	}
	return reply
}

func TestABoardWithoutItsCrystalDrawsAWarning(t *testing.T) {
	r := devicetest.New(t, boot)
	var warnings string
	r.Config.Warn = func(w string) { warnings += w }
	r.Open().Host.Close()
	if warnings != "" {
		t.Errorf("a sound board: %s", warnings)
	}
	r.Device = crystalless{r.Device}
	r.Open().Arm()
	if !strings.Contains(warnings, "crystal did not start") || r.Host.Signals() != 63 {
		t.Errorf("warnings %q, signals %d", warnings, r.Host.Signals())
	}
}
