package hardware_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/mitcan"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

func (r *rig) frontMotors() []*mitcan.Motor { return nodes[*mitcan.Motor](r) }

func TestADamiaosOwnSettings(t *testing.T) {
	type motor = mitcan.Motor
	for _, c := range []struct {
		name             string
		set              func(*motor)
		refusal, warning string
	}{
		{"position", func(m *motor) { m.Ranges.Position = 4 * math.Pi },
			`(bus "front", id 2): the motor's position range is 12.566`, ""},
		{"velocity", func(m *motor) { m.Ranges.Velocity = 50 }, "velocity range is 50, but robot.yaml says 30", ""},
		{"torque", func(m *motor) { m.Ranges.Torque = 28 }, "torque range is 28, but robot.yaml says 10", ""},
		{"not a number", func(m *motor) { m.Ranges.Torque = float32(math.NaN()) }, "torque range is NaN", ""},
		{"rounding", func(m *motor) { m.Ranges.Position = 12.503 }, "", ""},
		{"no timeout", func(m *motor) { m.Timeout = 0 }, "has no timeout", ""},
		{"long timeout", func(m *motor) { m.Timeout = time.Second }, "timeout is 1s", ""},
		{"short timeout", func(m *motor) { m.Timeout = 5 * time.Millisecond }, "timeout is 5ms", ""},
		{"mode", func(m *motor) { m.Mode = 3 }, "is in mode 3", ""},
		{"factory host identifier", func(m *motor) { m.HostID = 0 }, "", "replies on identifier 0x0"},
		{"shared host identifier", func(m *motor) { m.HostID = 0x11 }, "", "replies on identifier 0x11"},
		{"replies that are commands", func(m *motor) { m.HostID = 3 }, "motor 3 takes for commands", ""},
		{"old firmware", func(m *motor) { m.HasRegisters = false }, "", "does not tell its settings"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, configtest.Example(t, "mit-can"))
			c.set(r.frontMotors()[thigh])
			r.judged(c.refusal, c.warning)
			if c.refusal == "" {
				r.arm()
				return
			}
			mentions(t, r.open(hardware.Options{Inspect: true}).warnings, c.refusal)
			if r.Read(&r.state) != nil || r.state.Motor[thigh] == hal.MotorSilent || r.plant.driven {
				t.Errorf("inspected, the motor is %v; driven: %t", r.state.Motor[thigh], r.plant.driven)
			}
		})
	}
}

func TestADamiaosTimeoutThatTheFileLacks(t *testing.T) {
	r := newRig(t, configtest.Example(t, "mit-can", "motor_timeout_s: 0.1", "accept_no_watchdog: true"))
	r.frontMotors()[thigh].Timeout = 50 * time.Millisecond
	r.judged("", "timeout is 50ms")
}

func TestASettingIsAskedForAgain(t *testing.T) {
	r := newRig(t, configtest.Example(t, "mit-can"))
	r.frontMotors()[thigh].Ranges.Torque = 28
	pieces := 0
	r.noise["front"].change = func(p []byte) []byte {
		if len(p) == 0 {
			return p
		}
		pieces++
		if pieces%31 == 0 { // about one in two polls
			return nil
		}
		return p
	}
	r.judged("torque range is 28", "")
}

func TestASilentDamiaoBusNamesTheMakersAdapter(t *testing.T) {
	r := newRig(t, configtest.Example(t, "mit-can"))
	r.noise["front"].change = func([]byte) []byte { return nil }
	r.judged("Damiao's own USB adapters are not slcan", "")
}
