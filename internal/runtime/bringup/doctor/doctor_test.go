package doctor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/bringup/doctor"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/testenv"
)

// patient is a sound robot on a sound computer, until a test changes it.
type patient struct {
	hal.Robot
	root     fstest.MapFS
	robot    *config.Robot
	rig      *emulate.Rig
	state    hal.State
	o        hardware.Options
	cables   emulate.Cables
	user     doctor.User
	driven   bool
	sent     map[string][]byte
	policies []*policy.Policy
}

func (p *patient) Read(s *hal.State) error { *s = p.state; return nil }

func (p *patient) Write(c *hal.Command) error {
	p.driven = p.driven || c.Drive == hal.Active
	return nil
}

func (p *patient) file(path, text string) { p.root[path] = &fstest.MapFile{Data: []byte(text)} }

type tap struct {
	port.Device
	p    *patient
	line string
}

func (t tap) Receive(now time.Duration, in, reply []byte) []byte {
	t.p.sent[t.line] = append(t.p.sent[t.line], in...)
	return t.Device.Receive(now, in, reply)
}

func (t tap) Baud() int { return port.Baud(t.Device) }

const governor = "sys/devices/system/cpu/cpufreq/policy4/scaling_governor"

func newPatient(t *testing.T, example string, edit func(*backend.Direct)) *patient {
	robot, err := config.LoadRobot(filepath.Join(testenv.Root(t), "examples", "robots", example+".yaml"))
	if err != nil {
		t.Fatal(err)
	}
	robot.Limits.BatteryWarn = 11
	direct, ok := robot.Hardware.Backend.(*backend.Direct)
	if ok {
		direct.EmergencyStop = "GPIO17"
	}
	if edit != nil {
		edit(direct)
	}
	p := &patient{root: fstest.MapFS{}, robot: robot, sent: map[string][]byte{}, state: hal.State{
		Has: hal.HasAcceleration | hal.HasVoltage, Voltage: 12,
		Quaternion: [4]float32{1}, Acceleration: [3]float32{0, 0, 9.81},
	}}
	for i, j := range robot.Joints {
		p.state.Position[i] = j.Rest
	}
	p.file("proc/self/status", "CapEff:\t0000000000000000\nCpus_allowed_list:\t0-3\n")
	p.file("proc/self/limits", "Max locked memory         unlimited  unlimited  bytes\n"+
		"Max realtime priority     90   90\n")
	p.file(governor, "performance\n")
	if p.rig, err = emulate.New(robot, p); err != nil {
		t.Fatal(err)
	}
	for i, l := range p.rig.Lines {
		p.rig.Lines[i].Device = tap{l.Device, p, l.Name}
	}
	clk := new(clock.Virtual)
	p.cables = p.rig.Connect(clk)
	p.o = hardware.Options{Period: 20 * time.Millisecond, Clock: clk, Dial: p.cables.Dial}
	p.user = &hand{press: func(open bool) {
		p.state.Faults &^= hal.FaultEmergencyStop
		if open {
			p.state.Faults |= hal.FaultEmergencyStop
		}
	}}
	return p
}

// hand presses and releases the stop when asked.
type hand struct {
	press    func(open bool)
	declines bool
}

func (h *hand) Say(text string) { h.press(strings.HasPrefix(text, "Press")) }
func (h *hand) Declines() bool  { return h.declines }

// examine lists what is not OK, a line for each.
func (p *patient) examine(t *testing.T) (findings string) {
	for _, c := range doctor.Examine(p.root, p.robot, p.o, p.user, p.policies...) {
		if c.Level != preflight.OK {
			fix := strings.ReplaceAll(c.Fix, "\n", " ")
			findings += string(c.Level) + " " + c.Check + ": " + c.Message + " => " + fix + "\n"
		}
		if (c.Level == preflight.OK) != (c.Fix == "") {
			t.Errorf("%+v", c)
		}
	}
	if p.driven {
		t.Error("a motor was driven")
	}
	return findings
}

func TestASoundRobotPassesAndIsOnlyRead(t *testing.T) {
	for _, name := range []string{"bridge", "dynamixel", "feetech", "m8010", "mit-can"} {
		p := newPatient(t, name, nil)
		if findings := p.examine(t); findings != "" || len(p.sent[backend.IMULine]) > 0 {
			t.Errorf("%s: the IMU was sent %q, and:\n%s", name, p.sent[backend.IMULine], findings)
		}
		if servos := map[string]struct {
			header string
			at     int
		}{"dynamixel": {"\xFF\xFF\xFD\x00\xFE", 2}, "feetech": {"\xFF\xFF\xFE", 1}}[name]; servos.header != "" {
			packets := strings.Split(string(p.sent["legs"]), servos.header)
			for _, packet := range packets[1:] {
				if packet[servos.at] != servo.SyncRead || packets[0] != "" {
					t.Fatalf("%s was sent % X", name, packet)
				}
			}
		}
		var parser wire.Parser
		for _, b := range p.sent[backend.BridgeLine] {
			if f, ok := parser.Feed(b); ok && (f.Kind == wire.KindCommand || f.Kind == wire.KindShort) {
				t.Fatal("the bridge was sent a command")
			}
		}
		if strings.Contains(string(p.sent["front"]), "FFFFFFFFFFFFFF") {
			t.Error("a CAN motor was switched")
		}
	}
}

func TestEachFaultIsNamedOnceWithItsFix(t *testing.T) {
	chip := func(h *backend.Direct) {
		h.IMU = configtest.Direct(configtest.Example(t, "m8010", "witmotion, port: /dev/ttyUSB4", "mpu6050")).IMU
	}
	for _, c := range []struct {
		example string
		edit    func(*backend.Direct)
		spoil   func(*patient)
		want    string // its parts, split at *
	}{
		{"bridge", nil, func(p *patient) { p.file(governor, "ondemand\n") },
			"warning governor*ondemand*echo performance"},
		{"bridge", nil, func(p *patient) { p.file("proc/self/limits", "Max realtime priority 0 0\n") },
			"warning realtime*priority 80*lock memory*limits.conf"},
		{"bridge", nil, func(p *patient) { p.o.Dial, p.robot.Hardware.Backend.(*backend.Bridge).Port = nil, "" },
			"fail port*no port*--port"},
		{"bridge", nil, func(p *patient) { p.o.Period = time.Millisecond / 2 }, "fail link*too slow*baud"},
		{"bridge", nil, func(p *patient) { p.rig.Silence(4, true) },
			"fail motor*FL_thigh_joint (bus 1, id 1) is silent*cable"},
		{"bridge", nil, func(p *patient) { p.state.Faults = hal.FaultEmergencyStop }, "fail emergency_stop*release"},
		{"bridge", nil, func(p *patient) { p.state.Voltage = 0 }, "fail battery*0 V*cannot be true"},
		{"m8010", nil, func(p *patient) { p.robot.StatedLimits = []string{"battery_warn_v"} },
			"fail limits*no voltage*remove"},
		{"bridge", nil, func(p *patient) {
			p.policies = []*policy.Policy{must.Get(config.DemoPolicy())}
			p.robot.Hardware.Backend.(*backend.Bridge).MaxKp = 20
			for i := range p.robot.Joints {
				p.robot.Joints[i].StandKp = 18
			}
		}, "fail ceilings*policy demo*max_kp"},
		{"bridge", nil, func(p *patient) { p.state.Acceleration = [3]float32{9.81} }, "fail gravity*differ by 90°"},
		{"m8010", nil, func(p *patient) { p.cables["rr"].Unplug() }, "fail port*line rr"},
		{"m8010", nil, func(p *patient) { p.state.Position[0] = 0.4 }, "fail motor*which turn*rest pose"},
		{"m8010", nil, func(p *patient) { p.state.Temperature[2] = 75 }, "fail motor*75 °C*cool"},
		{"m8010", nil, func(p *patient) { p.state.Faults = hal.FaultEmergencyStop },
			"fail emergency_stop*GPIO17 to 3.3 V"},
		{"m8010", nil, func(p *patient) { p.cables[backend.StopFeedLine].Unplug() }, "fail emergency_stop*unplugged"},
		{"m8010", chip, func(p *patient) { p.cables[backend.ChipFeedLine].Unplug() }, "fail imu*unplugged"},
		{"m8010", chip, func(p *patient) { p.state.Acceleration[2] = 4.9 }, "fail gravity*expected 9.81*range"},
		{"dynamixel", nil, func(p *patient) { p.rig.Silence(7, true) },
			"fail motor*RR_thigh_joint (bus legs, id 8) is silent*this id"},
		{"dynamixel", nil, func(p *patient) { p.state.Position[0] = 1.5 },
			"fail motor*1.50 rad, outside*trot calibrate"},
		{"dynamixel", nil, func(p *patient) { p.robot.Hardware.Motors[0].Zero, p.state.Position[0] = 2.6, 2.6 },
			"fail setup*reaches only*zero_rad"},
		{"dynamixel", nil, func(p *patient) { p.state.Voltage = 10 }, "fail battery*10.0 V*charge"},
		{"dynamixel", nil, func(p *patient) { p.state.Faults = hal.FaultIMU }, "fail imu*silent*factory settings"},
		{"dynamixel", nil, func(p *patient) { p.robot.Hardware.Mounting = bus.Mounting{0, 1} },
			"fail upright*180°*trot calibrate"},
		{"dynamixel", func(h *backend.Direct) { h.Buses[0].Baud = 700_000 }, func(*patient) {},
			"warning cycle*leaves little*baud"},
	} {
		p := newPatient(t, c.example, c.edit)
		c.spoil(p)
		findings := p.examine(t)
		for part := range strings.SplitSeq(c.want, "*") {
			if !strings.Contains(findings, part) || strings.Count(findings, "\n") != 1 {
				t.Errorf("%s: want %q, got:\n%s", c.example, c.want, findings)
				break
			}
		}
	}
}

func TestASlowBusAndASlowAdapterFail(t *testing.T) {
	device := filepath.Join(t.TempDir(), "ttyUSB7")
	if err := os.WriteFile(device, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	p := newPatient(t, "dynamixel", func(h *backend.Direct) { h.Buses[0].Baud, h.Buses[0].Port = 115200, device })
	p.file("sys/bus/usb-serial/devices/ttyUSB7/latency_timer", "16\n")
	findings := p.examine(t)
	for _, want := range []string{
		"fail cycle", "up to 16 ms", "tee /sys/bus/usb-serial/devices/ttyUSB7/latency_timer",
	} {
		if !strings.Contains(findings, want) {
			t.Errorf("no %q in:\n%s", want, findings)
		}
	}
}
