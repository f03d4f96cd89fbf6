package backend_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/hal/haltest"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/bringup/doctor"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/yamlfile"
)

func TestEveryBackend(t *testing.T) {
	walk(t, backend.Backends, func(t *testing.T, key string) *config.Robot {
		return configtest.Robot(t, example(t, func(h *yamlfile.Node) bool { return h.Get(key).Present() }))
	})
}

func TestEveryProtocol(t *testing.T) {
	walk(t, backend.Protocols, func(t *testing.T, name string) *config.Robot {
		var index int
		robot := configtest.Robot(t, example(t, func(h *yamlfile.Node) bool {
			index = slices.IndexFunc(h.Get("buses").Entries(), func(b *yamlfile.Node) bool {
				return b.Get("type").Text() == name
			})
			return index >= 0
		}))
		if err := backend.CheckProtocol(&robot.Hardware, index); err != nil {
			t.Error(err)
		}
		return robot
	})
}

// An IMU's sample is an example with that IMU in place of its own, and every setting left to its default.
func TestEveryIMU(t *testing.T) {
	walk(t, backend.IMUs, func(t *testing.T, name string) *config.Robot {
		text := example(t, func(h *yamlfile.Node) bool { return h.Get("buses").Present() })
		own := regexp.MustCompile(`imu: \{.*\}`).FindString(text)
		return configtest.Robot(t, strings.Replace(text, own, "imu: {type: "+name+", mounting_deg: [180, 0, 90]}", 1))
	})
}

// example is the text of the first file in examples/robots whose `hardware` section fits.
func example(t *testing.T, fits func(hardware *yamlfile.Node) bool) string {
	t.Helper()
	for _, path := range must.Get(filepath.Glob(filepath.Join(testenv.Root(t), "examples", "robots", "*.yaml"))) {
		if fits(must.Get(yamlfile.Load(path)).Get("hardware")) {
			return string(must.Get(os.ReadFile(path)))
		}
	}
	t.Fatal("no file in examples/robots uses this row; add one")
	return ""
}

// walk holds each row of a table to all that a robot with it must do.
func walk(t *testing.T, words []string, sample func(t *testing.T, word string) *config.Robot) {
	for i, word := range words {
		t.Run(word, func(t *testing.T) {
			if word == "" || slices.Index(words, word) != i {
				t.Fatal("the row needs a word of its own")
			}
			robot := sample(t, word)
			checkComplete(t, robot)
			checkContract(t, robot)
			checkDoctor(t, robot)
		})
	}
}

func checkComplete(t *testing.T, robot *config.Robot) {
	h := &robot.Hardware
	if a := h.Advice(); h.Driver == "" || h.IdlePeriod() <= 0 || a.OpenStop == "" || a.SilentIMU == "" {
		t.Errorf("a part is missing: driver %q, idle period %v, advice %+v", h.Driver, h.IdlePeriod(), a)
	}
	if len(h.Motors) != len(robot.Joints) {
		t.Fatalf("%d motors for %d joints", len(h.Motors), len(robot.Joints))
	}
	for joint, m := range h.Motors {
		if m.Joint != joint || m.Gear <= 0 || h.Traits(m).Scale <= 0 {
			t.Errorf("the motor of joint %d is %+v, with traits %+v", joint, m, h.Traits(m))
		}
	}
	rig := newBench(robot).rig
	if !rig.CanListen() {
		t.Error("the emulator cannot be served in real time")
	}
	for _, l := range h.Lines("", 0) {
		same := func(e backend.EmulatedLine) bool { return e.Name == l.Name && e.Baud == l.Baud }
		if !slices.ContainsFunc(rig.Lines, same) {
			t.Errorf("the emulator has no line %+v", l)
		}
	}
}

func checkContract(t *testing.T, robot *config.Robot) {
	err := haltest.Check(func() (haltest.Rig, error) {
		b := newBench(robot)
		device, err := hardware.Open(robot, b.options)
		if _, ok := device.(interface{ Signals() hal.Signals }); err == nil && !ok {
			t.Error("the driver does not say which signals it measures")
		}
		if shipped, ok := device.(*factory.Robot); ok {
			err = shipped.TakeOver(func() bool { return false })
		}
		return haltest.Rig{
			Robot: device, Description: &robot.Description,
			Motors: func() hal.Command { return b.command },
			Sleep:  func(d time.Duration) { b.clock.SleepUntil(b.clock.Now() + d) },
		}, err
	})
	if err != nil {
		t.Error(err)
	}
}

// checkDoctor wants no failure on a sound robot, and one when a motor falls silent.
func checkDoctor(t *testing.T, robot *config.Robot) {
	for _, silent := range []bool{false, true} {
		if silent && robot.Hardware.Abilities(&robot.Description).HidesSilence {
			continue
		}
		b := newBench(robot)
		b.rig.Silence(0, silent)
		var passed, failed []string
		for _, c := range doctor.Examine(fstest.MapFS{}, robot, b.options, nil) {
			if c.Level == preflight.Failure {
				failed = append(failed, c.Check+": "+c.Message)
			} else {
				passed = append(passed, c.Check)
			}
		}
		if (failed != nil) != silent || !slices.Contains(passed, "port") || !slices.Contains(passed, "upright") {
			t.Errorf("with a silent motor %t, the doctor passed %q and failed %q", silent, passed, failed)
		}
	}
}

// bench is a robot that lies at rest behind its emulator, in virtual time.
type bench struct {
	clock   clock.Virtual
	rig     *emulate.Rig
	options hardware.Options
	state   hal.State
	command hal.Command
}

func newBench(robot *config.Robot) *bench {
	b := &bench{state: hal.State{
		Has: hal.HasAcceleration | hal.HasVoltage, Voltage: max(12, robot.Limits.BatteryWarn+1),
		Quaternion: [4]float32{1}, Acceleration: [3]float32{0, 0, 9.81},
	}}
	for i, j := range robot.Joints {
		b.state.Position[i] = j.Rest
	}
	b.rig = must.Get(emulate.New(robot, b))
	cables := b.rig.Connect(&b.clock)
	b.options = hardware.Options{Period: robot.Hardware.IdlePeriod(), Clock: &b.clock, Dial: cables.Dial}
	return b
}

func (b *bench) Read(s *hal.State) error {
	*s = b.state
	return nil
}

func (b *bench) Write(c *hal.Command) error {
	b.command, b.state.Armed = *c, c.Drive == hal.Active
	return nil
}

func (*bench) Close() error { return nil }
