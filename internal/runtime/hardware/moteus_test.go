package hardware_test

import (
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/moteus"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

func TestAMoteusFaultIsExplained(t *testing.T) {
	for want, set := range map[string]func(*moteus.Motor){
		"servopos.position_min":  func(m *moteus.Motor) { m.PositionLimit = 0.01 },
		"servo.bemf_feedforward": func(m *moteus.Motor) { m.BackEMF = true },
	} {
		r := newRig(t, configtest.Example(t, "moteus"))
		set(nodes[*moteus.Motor](r)[thigh])
		var notes []string
		r.open(hardware.Options{Note: func(text string) { notes = append(notes, text) }}).run(1, hal.Limp)
		r.run(5, hal.Active)
		r.expect(false, hal.FaultMotor)
		if err := r.Close(); err != nil {
			t.Fatal(err)
		}
		mentions(t, notes, "FR_thigh_joint", want)
		mentions(t, r.open(hardware.Options{Inspect: true}).warnings, "FR_thigh_joint", want)
	}
}

func TestAMoteusAtItsTorqueLimitHasNoFault(t *testing.T) {
	r := newRig(t, configtest.Example(t, "moteus")).open(hardware.Options{})
	r.plant.state.Torque[thigh] = r.robot.Joints[thigh].MaxTorque
	r.arm()
}

func TestAMoteusThatLeavesPositionModeIsNamed(t *testing.T) {
	r := newRig(t, configtest.Example(t, "moteus")).open(hardware.Options{})
	r.arm()
	nodes[*moteus.Motor](r)[thigh].PowerCycle(r.clock.Now())
	r.run(1, hal.Active)
	r.expect(false, hal.FaultMotor)
	if r.state.Motor[thigh] != hal.MotorOther {
		t.Errorf("the motors are %v", r.state.Motor[:12])
	}
}
