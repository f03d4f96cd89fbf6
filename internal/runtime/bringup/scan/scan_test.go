package scan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
)

// plant lies at rest, and keeps what its motors were last told.
type plant struct {
	hal.Robot
	joints  []hal.Joint
	command hal.Command
}

func (p *plant) Read(s *hal.State) error {
	*s = hal.State{Quaternion: [4]float32{1}, Acceleration: [3]float32{0, 0, 9.81}, Voltage: 12}
	for i, j := range p.joints {
		s.Position[i] = j.Rest
	}
	return nil
}

func (p *plant) Write(c *hal.Command) error {
	p.command = *c
	return nil
}

// tuned is a device that makes sense only at its own baud rate.
type tuned struct {
	backend.EmulatedLine
	hostBaud int
}

func (d *tuned) Receive(now time.Duration, in, reply []byte) []byte {
	if d.hostBaud != d.Baud {
		return reply
	}
	return d.Device.Receive(now, in, reply)
}

func (d *tuned) Tick(now time.Duration, out []byte) []byte {
	out = d.Device.Tick(now, out)
	if d.hostBaud != d.Baud {
		clear(out)
	}
	return out
}

// scanRobot fails the test if any motor does something else after the scan than before.
func scanRobot(t *testing.T, robot *config.Robot, named ...string) (findings []Finding) {
	t.Helper()
	p := &plant{joints: robot.Joints}
	rig := must.Get(emulate.New(robot, p))
	before := p.command
	for _, line := range rig.Lines {
		clk, device := new(clock.Virtual), &tuned{EmulatedLine: line}
		cable := port.NewCable(clk, device, line.Baud)
		s := Scanner{Clock: clk, Named: named, Dial: func(_ Port, baud int) (port.Conn, error) {
			device.hostBaud = baud
			return cable.Dial()
		}}
		where := Port{Path: "/dev/" + line.Name, Line: line.Name}
		if line.CAN() != nil && line.Baud > 10_000_000 { // only SocketCAN's line is so fast
			where = Port{Path: line.Name, CAN: true, FD: strings.Contains(robot.Name, "fd")}
		}
		findings = append(findings, s.Scan(where))
	}
	if named == nil && p.command != before {
		t.Errorf("the motors were changed from %+v to %+v", before, p.command)
	}
	return findings
}

// fillIn does what the section's comments ask for.
var fillIn = strings.NewReplacer(
	"model: #", "model: RS02 #", "{kp: , kd: }", "{kp: 400, kd: 20}", "# accept_no", "accept_no",
	"{position_rad: , velocity_rad_s: , torque_nm: }", "{position_rad: 12.5, velocity_rad_s: 30, torque_nm: 10}",
	"motor_timeout_s: #", "motor_timeout_s: 0.1 #",
)

func onAdapter(carrier string) []string {
	return []string{
		"carrier: socketcan, port: can0", "carrier: " + carrier,
		"carrier: socketcan, port: can1", "carrier: " + carrier,
	}
}

func TestTheSectionDescribesTheRobotThatWasScanned(t *testing.T) {
	bno085 := []string{"type: witmotion", "type: bno085"}
	for _, c := range []struct {
		example     string
		edits       []string
		named, want string
	}{
		{"robstride", bno085, "", "front: robstride through socketcan, ids 1 2 3 4 5 6"},
		{"robstride", onAdapter("robstride_usb"), "", "robstride through robstride_usb at 921600 baud"},
		{"robstride", onAdapter("slcan"), "", "robstride through slcan"},
		{"moteus", []string{"base: demo", "name: fd\nbase: demo"}, "", "moteus through"},
		{"mit-can", []string{"type: witmotion", "type: witmotion, baud: 460800"}, "", "mit_can damiao through slcan"},
		{"mit-can", []string{"dialect: damiao", "dialect: cubemars"}, "cubemars", "mit_can cubemars"},
		{"dynamixel", nil, "", "(XM430)"},
		{"feetech", nil, "", "(STS3215)"},
		{"m8010", nil, "m8010", "m8010 at 4000000 baud, ids 0 1 2"},
	} {
		t.Run(c.want, func(t *testing.T) {
			truth := configtest.Example(t, c.example, c.edits...)
			findings := scanRobot(t, truth, strings.Fields(c.named)...)
			if got := findings[0].String(); !strings.Contains(got, c.want) {
				t.Fatalf("found %q", got)
			}
			section := Section(findings, truth.JointNames())
			path := configtest.Robot(t, "format: 1\nbase: demo\n").Source
			_, err := config.LoadRobotText(path, []byte("format: 1\nbase: demo\n"+section))
			if (err != nil) != strings.Contains(section, toFill) {
				t.Errorf("as it is printed, it loads with %v:\n%s", err, section)
			}
			found := configtest.Robot(t, "format: 1\nbase: demo\n"+fillIn.Replace(section))
			if got, want := wiring(found), wiring(truth); !slices.Equal(got, want) {
				t.Errorf("the section has %v, want %v:\n%s", got, want, section)
			}
		})
	}
}

func wiring(robot *config.Robot) (all []string) {
	h := &robot.Hardware
	for _, m := range h.Motors {
		all = append(all, h.Address(m))
	}
	for _, l := range h.Lines("", 0) {
		all = append(all, l.Name+" "+time.Duration(l.Baud).String())
	}
	return slices.Sorted(slices.Values(all))
}

func TestWhatMustBeCommandedIsLeftOutUnlessNamed(t *testing.T) {
	robot := configtest.Example(t, "m8010")
	if f := scanRobot(t, robot)[0]; f.Device != nil || f.Error != "" {
		t.Errorf("found %v", &f)
	}
	if _, err := NewScanner([]string{"robstride"}); err == nil {
		t.Error("a name that is no risk was taken")
	}
}

func TestABridgeIsFound(t *testing.T) {
	findings := scanRobot(t, must.Get(config.LoadRobot(config.Demo)))
	section := Section(findings, nil)
	if !configtest.Robot(t, "format: 1\nbase: demo\n"+section).Hardware.Stated {
		t.Errorf("found %v:\n%s", &findings[0], section)
	}
}

func TestEveryProtocolHasAProbe(t *testing.T) {
	_, err := config.LoadRobotText(configtest.Robot(t, "format: 1\nbase: demo\n").Source,
		[]byte("format: 1\nbase: demo\nhardware: {buses: {a: {type: '?'}}, motors: {}, imu: {}}"))
	known := regexp.MustCompile(`\w+(, \w+)+`).FindAllString(err.Error(), -1)
	for name := range strings.SplitSeq(known[len(known)-1], ", ") {
		if !slices.ContainsFunc(probesFor(Port{}), func(p probe) bool { return p.Type == name }) {
			t.Errorf("no probe finds %s", name)
		}
	}
}

// echo is an adapter that hears itself, with nothing on it.
type echo struct{}

func (echo) Receive(_ time.Duration, in, reply []byte) []byte { return append(reply, in...) }
func (echo) Tick(_ time.Duration, out []byte) []byte          { return out }

func TestAnEchoIsNoDevice(t *testing.T) {
	clk := new(clock.Virtual)
	cable := port.NewCable(clk, echo{}, 1_000_000)
	s := Scanner{Clock: clk, Named: []string{"m8010", "mit", "moteus"}}
	s.Dial = func(_ Port, baud int) (port.Conn, error) {
		if baud > 3_000_000 {
			return nil, port.ErrBaud
		}
		return cable.Dial()
	}
	if f := s.Scan(Port{Path: "loop"}); f.Device != nil || f.Error != "" || clk.Now() > 20*time.Second {
		t.Errorf("after %v, found %v", clk.Now(), &f)
	}
}

func TestAPortThatCannotBeOpenedIsNamed(t *testing.T) {
	s := Scanner{Dial: func(Port, int) (port.Conn, error) { return nil, errors.New("it is\nin use") }}
	f := s.Scan(Port{Path: "busy"})
	text := f.String()
	if !strings.Contains(text, "in use") || strings.Contains(text, "\n") || Section([]Finding{f}, nil) != "" {
		t.Errorf("found %q", text)
	}
}

func TestMotorsAndJointsThatDoNotAddUp(t *testing.T) {
	servos := &Device{Kind: Bus, Type: "dynamixel", Motors: []Motor{{ID: 1}, {ID: 2}}}
	found := []Finding{{Path: "/dev/a", Device: servos}}
	for want, joints := range map[string][]string{
		"c: # FILL IN: no motor is left":          {"a", "b", "c"},
		"No joint is left for {bus: bus0, id: 2}": {"a"},
		"joint_2: {bus: bus0, id: 2}":             nil,
	} {
		if got := Section(found, joints); !strings.Contains(got, want) || !strings.Contains(got, "imu: # FILL IN") {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

var computer = fstest.MapFS{
	"dev/ttyUSB0": {}, "dev/ttyUSB1": {}, "dev/ttyACM0": {}, "dev/ttyAMA0": {}, "dev/ttyS0": {},
	"dev/serial/by-id/usb-FTDI": {Mode: fs.ModeSymlink, Data: []byte("../../ttyUSB1")},
	"sys/class/net/eth0/type":   {Data: []byte("1\n")},
	"sys/class/net/can0/type":   {Data: []byte("280\n")}, "sys/class/net/can0/mtu": {Data: []byte("16\n")},
	"sys/class/net/rear/type": {Data: []byte("280\n")}, "sys/class/net/rear/mtu": {Data: []byte("72\n")},
}

func TestFindPorts(t *testing.T) {
	want := []Port{
		{Path: "can0", CAN: true}, {Path: "rear", CAN: true, FD: true},
		{Path: "/dev/ttyUSB0"}, {Path: "/dev/serial/by-id/usb-FTDI"}, {Path: "/dev/ttyACM0"},
	}
	if got := FindPorts(computer); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestNamedPorts(t *testing.T) {
	folder, device := t.TempDir(), filepath.Join(t.TempDir(), "tty")
	err := errors.Join(os.WriteFile(device, nil, 0o600), os.WriteFile(filepath.Join(folder, "notes"), nil, 0o600),
		os.Symlink(device, filepath.Join(folder, "legs")), os.Symlink(device, filepath.Join(folder, "imu.sim")))
	if err != nil {
		t.Skip(err)
	}
	want := []Port{{Path: "can0", CAN: true}, {Path: filepath.Join(folder, "legs"), Line: "legs"}}
	got := must.Get(NamedPorts(computer, []string{"can0", folder, "can0", device, folder}))
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	for _, name := range []string{"eth0", "", t.TempDir()} {
		if _, err := NamedPorts(computer, []string{name}); err == nil {
			t.Errorf("%q was taken", name)
		}
	}
}
