package hardware_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/robstride"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

func robStrideRig(t *testing.T, edits ...string) (*rig, *robstride.Motor) {
	r := newRig(t, configtest.Example(t, "robstride", edits...))
	return r, nodes[*robstride.Motor](r)[thigh]
}

func TestARobStridesOwnSettings(t *testing.T) {
	type motor = robstride.Motor
	for _, c := range []struct {
		name, model      string
		set              func(*motor)
		refusal, warning string
	}{
		{"mode", "RS02", func(m *motor) { m.Mode = 2 }, "run mode 2", ""},
		{"no timeout", "RS02", func(m *motor) { m.RefusesTimeout = true }, "no timeout that Trot can set", ""},
		{"a timeout on trust", "RS02, motor_timeout_s: 0.1", func(m *motor) { m.RefusesTimeout = true }, "", ""},
		{"a larger model", "RS02", func(m *motor) { m.Model = robstride.Models[3] }, "10 times the kp", ""},
		{"another small model", "RS00", func(m *motor) { m.Model.Torque = 17 }, "", "check its `model`"},
		{"old gains", "rs02", func(m *motor) { m.Version = [4]byte{0, 2, 3, 5} }, "", "1.42 times"},
		{"old angles", "RS00", func(m *motor) { m.Version = [4]byte{0, 0, 1, 9} }, "", "end at 12.5"},
		{"mute when disabled", "RS02", func(m *motor) { m.MuteWhenDisabled = true }, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, m := robStrideRig(t, "RS02}", c.model+"}")
			c.set(m)
			r.judged(c.refusal, c.warning)
			if c.refusal == "" {
				r.arm()
			}
		})
	}
}

func TestARobStrideThatIgnoresItsTimeoutIsNeverEnabled(t *testing.T) {
	r, m := robStrideRig(t)
	m.IgnoresWrites = true
	var notes []string
	r.open(hardware.Options{Note: func(text string) { notes = append(notes, text) }}).run(1, hal.Limp)
	named := false
	for range 15 {
		r.run(1, hal.Active)
		named = named || r.state.Motor[thigh] == hal.MotorOther
		if c := &r.plant.command; c.Kp[thigh] != 0 || c.Kd[thigh] != 0 {
			t.Fatal("it was enabled")
		}
	}
	if r.Close() != nil || r.state.Armed || !named {
		t.Errorf("armed %t; the motor was named: %t", r.state.Armed, named)
	}
	mentions(t, notes, "FR_thigh_joint", "does not confirm its timeout")
}

func TestARobStrideThatRestartsIsNamedAndGetsItsTimeoutAgain(t *testing.T) {
	for _, mute := range []bool{false, true} {
		r, m := robStrideRig(t)
		m.MuteWhenDisabled = mute
		r.open(hardware.Options{}).arm()
		m.PowerCycle(r.clock.Now())
		for tick := 0; r.state.Armed; tick++ {
			if tick == 3 {
				t.Fatal("still armed")
			}
			r.run(1, hal.Active)
		}
		if r.state.Motor[thigh] == hal.MotorOK {
			t.Error("the motor is not named")
		}
		r.run(15, hal.Active)
		r.expect(false, 0)
		if m.Timeout != 100*time.Millisecond {
			t.Errorf("it damps with a timeout of %v", m.Timeout)
		}
		r.wantTrueAngles()
	}
}

func TestARobStrideJustBelowItsZeroWakesNearAFullTurn(t *testing.T) {
	r, m := robStrideRig(t)
	j := r.robot.Hardware.Motors[thigh]
	rest := r.plant.state.Position[thigh]
	r.plant.state.Position[thigh] = j.Zero + 0.05 // it is reversed
	m.PowerCycle(r.clock.Now() + 1)
	r.plant.state.Position[thigh] = rest
	r.open(hardware.Options{}).wantTrueAngles()

	// Without the rest pose's help, the reading would be a turn off.
	blind := configtest.Example(t, "robstride")
	blind.Hardware.Motors[thigh].Reduction = 0
	if r.Close() != nil || r.tryOpen(blind, hardware.Options{}) != nil || r.Read(&r.state) != nil {
		t.Fatal("cannot open it again")
	}
	near(t, "position", r.state.Position[thigh:], []float32{rest - 2*math.Pi}, 0.001)
}
