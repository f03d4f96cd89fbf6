package backend_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

const tickPeriod = 20 * time.Millisecond

// udpRobots are the `base` and `hardware` of each robot that speaks plain UDP.
var udpRobots = map[string]string{
	"go1":        "go1\nhardware: {unitree_udp: {layout: go1}}",
	"go1_masked": "go1\nhardware: {unitree_udp: {layout: go1, crc: masked}}",
	"go1_old":    "go1\nhardware: {unitree_udp: {layout: go1_old}}",
	"a1":         "a1\nhardware: {unitree_udp: {layout: a1}}",
	"aliengo":    "aliengo\nhardware: {unitree_udp: {layout: a1}}",
	"lite3":      "lite3\nhardware: {lite3: {}}",
}

func udpRobot(t *testing.T, name string) *config.Robot {
	return configtest.Robot(t, "format: 1\nbase: "+udpRobots[name]+"\n")
}

func eachUDPRobot(t *testing.T, test func(t *testing.T, w *wire)) {
	for name := range udpRobots {
		t.Run(name, func(t *testing.T) { test(t, newWire(t, udpRobot(t, name))) })
	}
}

// wire is a bench whose network can be watched and disturbed.
type wire struct {
	port.Conn
	*bench
	t     *testing.T
	robot *config.Robot

	recording bool
	sent      []datagram
	cut       bool
	// hear, unless nil, gives what the host gets in place of a datagram from the robot. With nil it is lost.
	hear func([]byte) []byte
}

type datagram struct {
	at    time.Duration
	bytes []byte
}

func newWire(t *testing.T, robot *config.Robot) *wire {
	w := &wire{bench: newBench(robot), t: t, robot: robot, recording: true}
	dial := w.options.Dial(backend.NetworkLine)
	w.options.Dial = func(string) port.Dialer {
		return func() (_ port.Conn, err error) {
			w.Conn, err = dial()
			return tap{w}, err
		}
	}
	return w
}

type tap struct{ *wire }

func (w tap) Close() error { return w.Conn.Close() }

func (w tap) Write(p []byte, deadline time.Duration) error {
	if w.recording {
		w.sent = append(w.sent, datagram{w.clock.Now(), slices.Clone(p)})
	}
	if w.cut {
		return nil
	}
	return w.Conn.Write(p, deadline)
}

func (w tap) Read(p []byte, deadline time.Duration) (int, error) {
	for {
		n, err := w.Conn.Read(p, deadline)
		switch {
		case err != nil:
			return 0, err
		case w.cut:
		case w.hear == nil:
			return n, nil
		default:
			if heard := w.hear(p[:n]); heard != nil {
				return copy(p, heard), nil
			}
		}
	}
}

func (w *wire) sleep(d time.Duration) { w.clock.SleepUntil(w.clock.Now() + d) }

func (w *wire) open() *factory.Robot {
	w.t.Helper()
	device, err := hardware.Open(w.robot, w.options)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = device.Close() })
	return device.(*factory.Robot)
}

func takeOver(r *factory.Robot) error { return r.TakeOver(func() bool { return false }) }

// arm opens the robot, takes it over and drives it.
func (w *wire) arm() *factory.Robot {
	w.t.Helper()
	r := w.open()
	w.rearm(r)
	return r
}

func (w *wire) rearm(r *factory.Robot) {
	w.t.Helper()
	if err := takeOver(r); err != nil {
		w.t.Fatal(err)
	}
	_, _ = w.drive(r, hal.Limp, tickPeriod)
	_, _ = w.drive(r, hal.Active, 2*tickPeriod)
	w.expectMotors(hal.Active)
}

// drive ticks for a while, and gives the last good state and the last error.
func (w *wire) drive(r *factory.Robot, drive hal.Drive, span time.Duration) (s hal.State, last error) {
	c := hal.Command{Drive: drive}
	for i, j := range w.robot.Joints {
		c.Position[i], c.Kp[i], c.Kd[i] = j.Rest, 20, 1
	}
	for range span / tickPeriod {
		_ = r.Write(&c)
		w.sleep(tickPeriod)
		if err := r.Read(&s); err != nil {
			last = err
		}
	}
	return s, last
}

func (w *wire) expectMotors(want hal.Drive) {
	w.t.Helper()
	if got := w.rig.Drive(); got != want {
		w.t.Fatalf("at %v the motors' drive is %v, want %v", w.clock.Now(), got, want)
	}
}

// stand makes the plant read as a robot that bears its weight.
func (w *wire) stand() {
	for i, j := range w.robot.Joints {
		w.state.Position[i], w.state.Torque[i] = j.Stand, 0.15*j.MaxTorque
	}
}

// expectWords wants an error with the phrases in this order.
func expectWords(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", phrases)
	}
	rest := err.Error()
	for _, phrase := range phrases {
		_, after, found := strings.Cut(rest, phrase)
		if !found {
			t.Fatalf("no %q in its place in: %v", phrase, err)
		}
		rest = after
	}
}

func TestUDPRobotsKeepTheContract(t *testing.T) {
	eachUDPRobot(t, func(t *testing.T, w *wire) {
		checkContract(t, w.robot)
		checkDoctor(t, w.robot)
	})
}

func TestPresetsKnowTheirUDPProtocol(t *testing.T) {
	for _, name := range []string{"go1", "a1", "aliengo", "lite3"} {
		w := newWire(t, udpRobot(t, name))
		w.robot = must.Get(config.LoadFactoryRobot(name))
		w.arm()
	}
}

func TestUDPRobotsAreReadWhole(t *testing.T) {
	for name := range udpRobots {
		t.Run(name, func(t *testing.T) {
			robot := udpRobot(t, name)
			slices.Reverse(robot.Feet) // as robot.yaml may list them, while the wire has the order of the legs
			w := newWire(t, robot)
			want := &w.state
			want.Quaternion, want.Gyro = [4]float32{0.8, 0, 0, 0.6}, [3]float32{0.1, 0.2, 0.3}
			want.Voltage = 22.4
			copy(want.FootForce[:], []float32{10, 20, 30, 40})
			for i := range robot.Joints {
				want.Velocity[i], want.Torque[i], want.Temperature[i] = float32(i)/8, -float32(i)/16, float32(30+i)
			}
			got, err := w.drive(w.open(), hal.Limp, time.Second)
			if err != nil || got.Faults != 0 || got.LinkErrors != 0 {
				t.Fatalf("error %v, faults %v, %d link errors", err, got.Faults, got.LinkErrors)
			}
			if got.Position != want.Position || got.Velocity != want.Velocity || got.Torque != want.Torque ||
				got.Temperature != want.Temperature || got.FootForce != want.FootForce || got.Gyro != want.Gyro ||
				got.Acceleration != want.Acceleration || !near(got.Quaternion[3], 0.6, 1e-4) {
				t.Errorf("got %+v\nwant %+v", got, *want)
			}
			hasBattery := strings.HasPrefix(name, "go1")
			if got.Has&hal.HasVoltage != 0 != hasBattery || hasBattery && !near(got.Voltage, 22.4, 0.02) {
				t.Errorf("the signals are %v, with %g V", got.Has, got.Voltage)
			}
		})
	}
}

func near(got, want, tolerance float32) bool { return max(got-want, want-got) <= tolerance }

func TestUDPCommandsAreRepeatedAndEndInDamping(t *testing.T) {
	eachUDPRobot(t, func(t *testing.T, w *wire) {
		r := w.arm()
		w.sent = nil
		_, _ = w.drive(r, hal.Active, time.Second)
		if len(w.sent) < 500 {
			t.Errorf("%d commands in a second", len(w.sent))
		}
		w.sleep(hal.WatchdogTimeout - tickPeriod + 4*time.Millisecond)
		w.expectMotors(hal.Damp)

		w.rearm(r)
		w.sent = nil
		if err := r.Close(); err != nil || len(w.sent) < 50 {
			t.Errorf("closing sent %d commands: %v", len(w.sent), err)
		}
		w.expectMotors(hal.Damp)
	})
}

// Whatever the robot did meanwhile, it is not driven again until it has been taken over and armed anew.
func TestUDPRobotsComeBackFromALongUnplug(t *testing.T) {
	eachUDPRobot(t, func(t *testing.T, w *wire) {
		r := w.arm()
		w.cut = true
		_, _ = w.drive(r, hal.Active, 2*time.Second)
		if ours, err := r.Claimed(); ours || err == nil {
			t.Errorf("ours is %t: %v", ours, err)
		}
		w.cut = false
		if s, _ := w.drive(r, hal.Active, 400*time.Millisecond); s.Armed || s.Quaternion[0] == 0 {
			t.Errorf("the state is %+v", s)
		}
		w.expectMotors(hal.Damp)
		w.rearm(r)
	})
}

func TestAHungUDPRobotIsNotTakenForAlive(t *testing.T) {
	eachUDPRobot(t, func(t *testing.T, w *wire) {
		r := w.arm()
		var last []byte
		w.hear = func(p []byte) []byte {
			if last == nil && len(p) >= 380 {
				last = slices.Clone(p)
			}
			return last
		}
		if _, err := w.drive(r, hal.Active, 240*time.Millisecond); err == nil {
			t.Error("a state that repeats itself was read as new")
		}
		w.expectMotors(hal.Damp)
	})
}

func TestUDPRobotsRunWithoutAllocating(t *testing.T) {
	eachUDPRobot(t, func(t *testing.T, w *wire) {
		r := w.arm()
		w.recording = false
		c, s, count := w.command, hal.State{}, 0
		w.hear = func(p []byte) []byte {
			count++
			if count%10 == 0 {
				return p[:len(p)/2]
			}
			return p
		}
		allocations := testing.AllocsPerRun(5, func() {
			for range 20 {
				_ = r.Write(&c)
				w.sleep(tickPeriod)
				_ = r.Read(&s)
				r.Remote()
			}
		})
		if allocations != 0 || !s.Armed || s.LinkErrors == 0 {
			t.Errorf("%g allocations; armed is %t, with %d link errors", allocations, s.Armed, s.LinkErrors)
		}
	})
}

func TestWhenNoUDPRobotAnswers(t *testing.T) {
	for name, causes := range map[string][]string{
		"go1":   {"192.168.123.10:8007", "interface", "L1+L2+start", "`layout`", "`crc`"},
		"a1":    {"192.168.123.10:8007", "interface", "low-level mode", "`layout`"},
		"lite3": {"192.168.1.120", "network.toml", "43897", "ping", "firewall"},
	} {
		w := newWire(t, udpRobot(t, name))
		w.cut = true
		_, err := hardware.Open(w.robot, w.options)
		expectWords(t, err, causes...)
	}
}
