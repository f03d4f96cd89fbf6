package devicetest

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
)

// These tests are of joints that follow a speed or a torque.

// MakeWheel makes a joint of the rig's robot unbounded. It is for before Open.
func (r *Rig) MakeWheel(joint int) {
	j := &r.Config.Description.Joints[joint]
	j.Min, j.Max, j.Unbounded = -hal.NoLimit, hal.NoLimit, true
}

// wantJoint allows for a count on the motor's bus.
func (r *Rig) wantJoint(when string, i int, speed, kd, torque float32) {
	r.Helper()
	c := &r.Plant.Command
	if c.Kp[i] != 0 || !Near(c.Velocity[i], speed, 0.01) || !Near(c.Kd[i], kd, 0.04) ||
		!Near(c.Torque[i], torque, 0.04) {
		r.Errorf("%s: joint %d has kp %g, speed %g, kd %g and torque %g; want 0, %g, %g and %g",
			when, i, c.Kp[i], c.Velocity[i], c.Kd[i], c.Torque[i], speed, kd, torque)
	}
}

func wheel(r *Rig) {
	r.Config.Motors = bridge.DefaultMotors(12)
	r.MakeWheel(2)
	r.Plant.State.Position[2] = 1000 // half a rotor's turn from any rest angle is as good as any other
	roll := Command(hal.Active)
	roll.Position[2], roll.Kp[2], roll.Velocity[2] = 0, 0, 12
	start := func() {
		_ = r.Run(1, Command(hal.Limp))
		if err := r.Run(3, roll); err != nil || !r.State.Armed {
			r.Fatalf("%v, with faults %v", err, r.State.Faults)
		}
		r.wantJoint("rolling", 2, 12, 0.5, 0)
	}
	r.Open()
	start()
	before := r.State.Position[2]
	r.Plant.State.Position[2] += 50.5
	_ = r.Run(2, roll)
	if moved := r.State.Position[2] - before; !Near(moved, 50.5, 0.01) || r.State.Faults != 0 {
		r.Errorf("the wheel moved by %g rad, with faults %v", moved, r.State.Faults)
	}

	r.Sleep(hal.WatchdogTimeout)
	r.wantJoint("with a silent host", 2, 0, 3, 0)

	start()
	_ = r.Run(2, Command(hal.Active)) // which has a kp for the wheel
	r.want(false, SelfDamps, hal.FaultCommand)
}

// The host stalls, and its last command stands while the joints reach their stops.
func endStops(r *Rig) {
	c := Command(hal.Active)
	clear(c.Kp[:5])
	c.Torque[0], c.Torque[1], c.Torque[2], c.Velocity[3], c.Velocity[4] = 5, -5, -5, 4, -4
	c.Torque[5] = 5
	_ = r.Arm().Run(2, c)
	r.wantJoint("clear of the stops", 0, 0, 0.5, 5)
	r.wantJoint("clear of the stops", 3, 4, 0.5, 0)

	s := &r.Plant.State
	copy(s.Position[:], []float32{1.49, -1.01, 1.51, 1.51, 1.51, 1.51})
	copy(s.Velocity[:], []float32{2, 0, -0.5, 1, 1, 0})
	r.Sleep(10 * time.Millisecond)
	r.wantJoint("about to hit", 0, 0, 3, 0)
	r.wantJoint("pressing", 1, 0, 0.5, 0)
	r.wantJoint("pulling away", 2, 0, 0.5, -5)
	r.wantJoint("driven on", 3, 0, 3, 0)
	r.wantJoint("driven back", 4, -4, 0.5, 0)
	if got := r.Plant.Command.Torque[5]; !Near(got, 5, 0.04) {
		r.Errorf("a joint that follows an angle has torque %g", got)
	}

	s.Position[0] = 1.2
	r.Sleep(10 * time.Millisecond)
	r.wantJoint("clear again", 0, 0, 0.5, 5)
	r.Expect(hal.Limp, Limp, 0)
}

func torqueAndScaledGains(r *Rig) {
	c := Command(hal.Active)
	c.Torque[0], c.Torque[1] = 12.5, -23.7
	c.Kp[2], c.Kd[2] = 20*0.3, 0.5*0.3
	c.Kp[3], c.Kd[3], c.Torque[3] = 0, 0, 0.7
	if err := r.Arm().Run(2, c); err != nil || !r.State.Armed {
		r.Fatalf("%v, with faults %v", err, r.State.Faults)
	}
	got := &r.Plant.Command
	for i := range 4 {
		// The tolerances are a count on the motor's bus.
		gains := Near(got.Kp[i], c.Kp[i], 0.032) && Near(got.Kd[i], c.Kd[i], 0.032)
		if !gains || !Near(got.Torque[i], c.Torque[i], 0.04) {
			r.Errorf("joint %d has torque %g, kp %g and kd %g", i, got.Torque[i], got.Kp[i], got.Kd[i])
		}
	}
}
