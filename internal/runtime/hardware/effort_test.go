package hardware_test

import (
	"slices"
	"testing"

	"github.com/trotrt/trot/hal"
)

// One tick's gains and torque reach, on that tick, every joint but those that the robot lists as position only.
func TestGainsAndTorqueReachAllButServos(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		r.arm()
		for _, scale := range []float32{0.25, 1, 0} {
			for i, j := range r.robot.Joints {
				r.command.Kp[i], r.command.Kd[i] = 20*scale, 0.5*scale
				r.command.Torque[i] = j.MaxTorque * float32(1-i%2*2) * (1 - scale/2)
			}
			r.run(1, hal.Active)
			var deaf []int
			for i := range r.robot.Joints {
				got, want := &r.plant.command, &r.command
				if got.Torque[i] == 0 {
					deaf = append(deaf, i)
					continue
				}
				near(t, "kp", got.Kp[i:], want.Kp[i:i+1], 0.13)
				near(t, "kd", got.Kd[i:], want.Kd[i:i+1], 0.032)
				near(t, "torque", got.Torque[i:], want.Torque[i:i+1], 0.03)
			}
			if listed := r.robot.Hardware.PositionOnly(); !slices.Equal(deaf, listed) {
				t.Fatalf("joints %v got no torque, but %v are listed", deaf, listed)
			}
		}
	})
}
