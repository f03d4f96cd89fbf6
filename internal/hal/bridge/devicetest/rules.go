package devicetest

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// These tests hold a device to what docs/protocol.md says of commands that Trot's host would never send.

// The drives, as on the wire.
const (
	limp = iota
	damp
	active
	arm
)

// sendRaw runs three ticks of c, with the drive and the request number given.
func (r *Rig) sendRaw(drive, request byte, c *hal.Command) {
	r.Tamper = func(f wire.Frame) []byte {
		if f.Kind == wire.KindCommand {
			f.Payload = (&wire.Command{Command: *c}).Append(nil, 12)
			f.Payload[0], f.Payload[1] = drive, request
		}
		return pass(f)
	}
	_ = r.Run(3, Command(hal.Damp))
}

// step sends a sound command, and checks what follows.
func (r *Rig) step(drive, request byte, armed bool, want Output) {
	r.Helper()
	r.sendRaw(drive, request, Command(hal.Active))
	r.want(armed, want, 0)
}

func (r *Rig) want(armed bool, want Output, faults hal.Faults) {
	r.Helper()
	r.WantOutput(want)
	if r.State.Armed != armed || r.State.Faults != faults {
		r.Fatalf("armed %v with faults %v; want %v with %v", r.State.Armed, r.State.Faults, armed, faults)
	}
}

func whenArmed(r *Rig) {
	r.step(arm, 0, false, SelfDamps) // the number that it starts with
	r.step(active, 7, false, SelfDamps)
	r.step(damp, 7, false, Damped)
	r.step(arm, 7, true, Follows) // no limp is needed first, and the other drives spent nothing
	r.step(active, 9, true, Follows)
	r.step(damp, 7, true, Damped)
	r.step(active, 7, true, Follows)
	r.step(limp, 7, false, Limp)
	r.step(arm, 7, false, SelfDamps)
	r.step(arm, 3, true, Follows) // any other number is new
}

func unknownDrive(r *Rig) {
	for _, drive := range []byte{4, 255} {
		r.step(arm, drive, true, Follows)
		before := r.State.LinkErrors
		r.sendRaw(drive, 1, Command(hal.Active))
		r.want(true, Follows, 0)
		if counted := r.State.LinkErrors - before; counted != 2 { // the third has not been reported yet
			r.Errorf("drive %d: %d link errors", drive, counted)
		}
		r.sendRaw(drive, 1, Command(hal.Active))
		r.want(false, SelfDamps, hal.FaultWatchdog)
	}
}

func unusedFields(r *Rig) {
	wild := Command(hal.Active)
	wild.Position[0], wild.Velocity[1], wild.Kp[2], wild.Torque[3] = 9, 99, -1, 99
	r.sendRaw(damp, 0, wild)
	r.want(false, Damped, 0)
	if c := &r.Plant.Command; c.Velocity[1] != 0 || c.Torque[3] != 0 {
		r.Errorf("damping with speed %g and torque %g", c.Velocity[1], c.Torque[3])
	}
	wild.Kd[4] = 21
	r.sendRaw(limp, 0, wild)
	r.want(false, Limp, 0)
	r.sendRaw(damp, 0, wild)
	r.want(false, SelfDamps, hal.FaultCommand)

	r.step(arm, 1, true, Follows)
	wild.Torque[0] = float32(math.NaN())
	r.sendRaw(limp, 1, wild)
	r.want(false, SelfDamps, hal.FaultCommand)
}

func spentRequest(r *Rig) {
	bad := Command(hal.Active)
	bad.Kp[0] = 501
	r.sendRaw(arm, 1, bad)
	r.sendRaw(arm, 1, Command(hal.Active))
	r.want(false, SelfDamps, hal.FaultCommand)
	r.step(arm, 2, true, Follows)

	r.Host.Close() // the number outlasts the session
	r.Open().step(arm, 2, false, SelfDamps)
}

func configure(r *Rig) {
	r.Expect(hal.Limp, Limp, 0)
	r.Host.Close()
	r.Open().Sleep(5 * time.Millisecond)
	r.WantOutput(SelfDamps)
	r.Expect(hal.Limp, Limp, 0) // it was not armed, so it has not latched

	r.Arm().Tamper = func(f wire.Frame) []byte { return pass(wire.Frame{Kind: wire.KindConfigure, Seq: f.Seq}) }
	_ = r.Run(1, Command(hal.Active))
	r.WantOutput(SelfDamps)
	r.Tamper = nil
	if r.Run(1, Command(hal.Active)) == nil {
		r.Error("the session outlived a configure that was refused")
	}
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
