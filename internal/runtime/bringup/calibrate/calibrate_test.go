package calibrate_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/bringup/calibrate"
	"github.com/trotrt/trot/internal/runtime/bringup/calibrate/handtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

const period = 20 * time.Millisecond

// person is the hand at a keyboard, in virtual time.
type person struct {
	*handtest.Hand
	still bool
	heard string
	line  string
	// slips are pairs of a prompt's words and what is understood in their place, each once and in turn.
	slips []string
}

func (p *person) Say(text string) {
	p.heard, p.line, p.still = p.heard+text+"\n", "", false
	if len(p.slips) > 0 && strings.Contains(text, p.slips[0]) {
		text, p.slips = p.slips[1], p.slips[2:]
		p.line = text
	}
	p.Hear(text)
}

func (p *person) Answer() (string, bool, error) {
	if p.line == "leave" {
		return "", false, calibrate.ErrStopped
	}
	return p.line, p.still, nil
}

// folding is a disarmed bridge, which gives each angle in the rotor turn nearest to rest.
type folding struct {
	hal.Robot
	file *config.Robot
}

func (f folding) Read(s *hal.State) error {
	err := f.Robot.Read(s)
	for i, j := range f.file.Joints {
		turn := 2 * math.Pi / float64(f.file.Hardware.Motors[i].Gear)
		s.Position[i] = j.Rest + float32(math.Remainder(float64(s.Position[i]-j.Rest), turn))
		s.Motor[i] = hal.MotorEncoder
	}
	return err
}

func measure(t *testing.T, file, truth *config.Robot, slips ...string) (*calibrate.Findings, string, error) {
	t.Helper()
	whole := func(g *calibrate.Guide) (*calibrate.Findings, error) { return g.Measure(calibrate.Rest) }
	return follow(t, whole, file, truth, slips...)
}

func follow(
	t *testing.T, steps func(*calibrate.Guide) (*calibrate.Findings, error), file, truth *config.Robot, slips ...string,
) (*calibrate.Findings, string, error) {
	t.Helper()
	if err := calibrate.CheckFile(file); err != nil {
		t.Fatal(err)
	}
	clk, p := new(clock.Virtual), &person{Hand: handtest.New(&truth.Description), slips: slips}
	clk.Every(time.Millisecond, func(now time.Duration) { p.still = p.Advance(now) })
	host, newRig := *file, emulate.New
	behind, bridged := file.Hardware.BehindBridge()
	if bridged {
		host.Hardware, newRig = behind, emulate.NewBehindBridge
	}
	cables := must.Get(newRig(truth, p.Hand)).Connect(clk)
	options := hardware.Options{Period: period, Clock: clk, Dial: cables.Dial, Inspect: true, SetUpIMU: true}
	device := must.Get(hardware.Open(&host, options))
	defer device.Close()
	if bridged {
		device = folding{device, file}
	}
	f, err := steps(calibrate.NewGuide(file, device, clk, period, p))
	if p.Driven {
		t.Error("a motor was driven")
	}
	return f, p.heard, err
}

func calibrated(t *testing.T, file, truth *config.Robot, slips ...string) (saved *config.Robot, heard string) {
	t.Helper()
	f, heard, err := measure(t, file, truth, slips...)
	if err != nil {
		t.Fatal(err, "\n", heard)
	}
	must.Get(must.Get(f.Draft()).Save())
	saved = must.Get(config.LoadRobot(file.Source))
	handtest.Agree(t, saved, truth)
	return saved, heard
}

func TestEveryBus(t *testing.T) {
	for name, file := range map[string]*config.Robot{
		"dynamixel": configtest.Example(t, "dynamixel"),
		"feetech":   configtest.Example(t, "feetech", "witmotion, port: /dev/ttyUSB0", "bno055"),
		"can":       configtest.Example(t, "mit-can", "witmotion, port: /dev/ttyUSB0", "mpu6050"),
		"bridge":    configtest.Example(t, "bridge"),
	} {
		t.Run(name, func(t *testing.T) {
			truth := handtest.Miswire(file)
			saved, _ := calibrated(t, file, truth)
			if name == "can" {
				before, after := handtest.Walk(file, truth), handtest.Walk(saved, truth)
				if before == nil || after != nil {
					t.Errorf("before: %v; after: %v", before, after)
				}
			}
		})
	}
}

func TestSwappedMotorsOfDifferentKinds(t *testing.T) {
	file := configtest.Example(t, "m8010", "rl: {type: m8010", "rl: {type: feetech",
		"zero_rad: 0.39", "zero_rad: -0.8", "zero_rad: 0.15", "zero_rad: 1.6",
		"zero_rad: 0.47", "zero_rad: 0.5", "zero_rad: 0.81", "zero_rad: -1.6")
	truth := handtest.Miswire(file)
	for m, i := truth.Hardware.Motors, 0; i < 3; i++ {
		m[i].Gear, m[9+i].Gear = m[9+i].Gear, m[i].Gear
	}
	calibrated(t, file, truth)
}

func TestAnyMountingInAFileWithNoHardware(t *testing.T) {
	const degree = math.Pi / 180
	for want, angles := range map[string][3]float32{
		"[0, 90, -90]": {90, 90, 0},
		"[180, 0, 90]": {180, 0, 90},
		"[0, -10, 0]":  {0, -10, 0},
		"[0, 0, ":      {0, 0, 45},
	} {
		file := configtest.Robot(t, "format: 1\nbase: demo # mine\n")
		truth := handtest.Miswire(file)
		truth.Hardware.Mounting = bus.Quaternion([3]float32{angles[0] * degree, angles[1] * degree, angles[2] * degree})
		calibrated(t, file, truth)
		text := string(must.Get(os.ReadFile(file.Source)))
		if !strings.Contains(text, "mounting_deg: "+want) || !strings.Contains(text, "demo # mine\n") {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestSlipsAreNoticed(t *testing.T) {
	const knee, other = "front right thigh still, and straighten", "front left thigh still, and straighten"
	file := configtest.Example(t, "dynamixel")
	_, heard := calibrated(t, file, handtest.Miswire(file),
		"Raise the front", "nothing", "its left side", "its right side",
		knee, "nothing", knee, knee+" "+other, knee, "front right thigh still, and bend",
		"rear right thigh still", "rear left thigh still, and straighten", "rear right thigh so", "b",
		"rear left thigh still", "rear right thigh still, and straighten")
	for _, want := range []string{
		"the IMU tilted by 0°", "that was the right side", "no motor turned by 12° or more.",
		"several motors turned", "went the other way", "moved as RR_calf_joint",
	} {
		if !strings.Contains(heard, want) {
			t.Errorf("no %q in:\n%s", want, heard)
		}
	}
}

func TestLeavingAndGivingUp(t *testing.T) {
	file := configtest.Example(t, "dynamixel")
	if _, _, err := measure(t, file, file, "5/12", "leave"); !errors.Is(err, calibrate.ErrStopped) {
		t.Error(err)
	}
	_, _, err := measure(t, file, file, strings.Fields(strings.Repeat("Raise nothing ", 5))...)
	if err == nil || !strings.Contains(err.Error(), "gave up after 5 tries") {
		t.Error(err)
	}
}

func TestSavingLosesNothing(t *testing.T) {
	file := configtest.Example(t, "dynamixel", "\n", "\r\n", "# Twelve", "\uFEFF# Twelve",
		"{bus: legs, id: 1, direction: 1, zero_rad: 0}", "\r\n      id: 1 # the spare\r\n      zero_rad: &z 0",
		"id: 4, direction: 1, zero_rad: 0", "id: 4, zero_rad: *z")
	path := file.Source
	before := string(must.Get(os.ReadFile(path)))
	link := filepath.Join(t.TempDir(), "link.yaml")
	if err := errors.Join(os.Symlink(path, link), os.WriteFile(path+".1.bak", []byte("older"), 0o600)); err != nil {
		t.Skip(err)
	}
	truth := handtest.Miswire(file)
	saved, _ := calibrated(t, must.Get(config.LoadRobot(link)), truth)
	after := string(must.Get(os.ReadFile(path)))
	backup := func(suffix string) string { return string(must.Get(os.ReadFile(path + suffix))) }
	if backup(".1.bak") != "older" || backup(".2.bak") != before {
		t.Error("a backup is wrong")
	}
	wantStart := before[:strings.Index(before, "id: 1 #")] + "id: 10 # the spare\r\n"
	if !strings.HasPrefix(after, wantStart) || strings.Count(after, "\n") != strings.Count(after, "\r\n") {
		t.Errorf("the file became %q", after)
	}

	f, _, err := measure(t, saved, truth)
	draft := must.Get(must.Get(f, err).Draft())
	if len(draft.Changes) != 0 {
		t.Errorf("a second calibration changes %v", draft.Changes)
	}
	if err := os.WriteFile(path, []byte(after+"# later"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := draft.Save(); err == nil {
		t.Error("an edit was overwritten")
	}
}
