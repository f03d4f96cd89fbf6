package factory

import (
	"testing"

	"github.com/trotrt/trot/hal"
)

func TestTheSenderKeepsATorqueOffTheEndStopWithoutTheTick(t *testing.T) {
	b := newArmed(t, Config{})
	joint := &b.config.Description.Joints[0]
	joint.Min, joint.Max = -1, 1
	push := hal.Command{Drive: hal.Active}
	push.Torque[0] = 5
	if err := b.Write(&push); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ angle, torque, kd float32 }{{0.5, 5, 0}, {0.95, 0, testKd}, {0.5, 5, 0}} {
		b.report.State.Position[0], b.report.State.Velocity[0] = c.angle, 10
		b.wait(4 * ms)
		if last := b.sent[len(b.sent)-1]; last.Torque[0] != c.torque || last.Kd[0] != c.kd {
			t.Errorf("at %g rad the torque is %g and kd %g", c.angle, last.Torque[0], last.Kd[0])
		}
	}
}
