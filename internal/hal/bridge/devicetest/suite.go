package devicetest

import (
	"bytes"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/hal/haltest"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// Run tests the device that boot makes.
func Run(t *testing.T, boot Boot) {
	for name, test := range map[string]func(*Rig){
		"arming": arming, "lost arming frame": lostArming, "late arming frame": lateArming, "watchdog": watchdog,
		"trip while arming": tripWhileArming, "bad commands": badCommands, "motor error": motorError, "replay": replay,
		"brief motor error": briefMotorError,
		"garbage":           garbage, "unplug": unplug, "close": closing, "reset": func(r *Rig) { reset(r, boot) },
		"when armed": whenArmed, "unknown drive": unknownDrive, "unused fields": unusedFields,
		"spent request": spentRequest, "configure": configure, "torque and scaled gains": torqueAndScaledGains,
		"end stops": endStops,
	} {
		t.Run(name, func(t *testing.T) { test(New(t, boot).Open()) })
	}
	t.Run("wheel", func(t *testing.T) { wheel(New(t, boot)) })
	t.Run("contract of a robot", func(t *testing.T) { contract(t, boot) })
}

// contract checks the host's driver and the device together.
func contract(t *testing.T, boot Boot) {
	err := haltest.Check(func() (haltest.Rig, error) {
		r := New(t, boot).Open()
		motors := func() hal.Command { return r.Plant.Command }
		return haltest.Rig{Robot: r.Host, Description: r.Config.Description, Motors: motors, Sleep: r.Sleep}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func pass(f wire.Frame) []byte { return f.Append(nil) }

func dropCommands(f wire.Frame) []byte {
	if f.Kind == wire.KindCommand {
		return nil
	}
	return pass(f)
}

func arming(r *Rig) {
	r.Sleep(time.Second) // no watchdog while disarmed
	r.Expect(hal.Damp, Damped, 0)
	r.Expect(hal.Active, SelfDamps, 0)
	r.Expect(hal.Limp, Limp, 0)
	r.Expect(hal.Active, Follows, 0)
	r.Expect(hal.Damp, Damped, 0)
	r.Expect(hal.Limp, Limp, 0)
	if r.State.LinkErrors != 0 {
		r.Errorf("%d link errors", r.State.LinkErrors)
	}
}

func lostArming(r *Rig) {
	r.Tamper = dropCommands
	_ = r.Run(1, Command(hal.Limp))
	_ = r.Run(2, Command(hal.Active))
	r.Tamper = nil
	r.Expect(hal.Active, Follows, 0)
	if r.State.LinkErrors != 3 {
		r.Errorf("%d link errors for 3 lost frames", r.State.LinkErrors)
	}
}

func lateArming(r *Rig) {
	r.Tamper = dropCommands
	_ = r.Run(6, Command(hal.Active))
	r.Tamper = nil
	r.Expect(hal.Active, SelfDamps, 0)
}

func watchdog(r *Rig) {
	r.Arm().Tamper = dropCommands // polls do not feed it
	_ = r.Run(3, Command(hal.Active))
	r.Sleep(15 * time.Millisecond)
	r.WantOutput(Follows)
	r.Sleep(10 * time.Millisecond) // the last command arrived 4 ms into its tick
	r.WantOutput(SelfDamps)
	r.Tamper = nil
	for _, drive := range []hal.Drive{hal.Active, hal.Damp, hal.Limp} {
		r.Expect(drive, SelfDamps, hal.FaultWatchdog)
	}
	r.Arm()
}

// The host still repeats its request to arm when the device trips.
func tripWhileArming(r *Rig) {
	bad := Command(hal.Active)
	bad.Position[0] = 9
	_ = r.Run(1, Command(hal.Active))
	_ = r.Run(1, bad)
	r.Expect(hal.Active, SelfDamps, hal.FaultCommand)
}

func badCommands(r *Rig) {
	var c wire.Command
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, field := range []struct {
		value *float32
		bad   []float32
	}{
		{&c.Position[11], []float32{nan, -inf, -1.001, 1.501}}, {&c.Velocity[0], []float32{nan, 31, -31}},
		{&c.Kp[3], []float32{nan, -1, 501}}, {&c.Kd[4], []float32{nan, -1, 21}}, {&c.Torque[5], []float32{nan, inf, 24, -24}},
	} {
		for _, bad := range field.bad {
			r.Arm().Tamper = func(f wire.Frame) []byte {
				if f.Kind == wire.KindCommand && c.Decode(f.Payload, 12) == nil {
					*field.value = bad
					f.Payload = c.Append(nil, 12)
				}
				return pass(f)
			}
			_ = r.Run(1, Command(hal.Active))
			r.WantOutput(SelfDamps)
			r.Tamper = nil
			r.Expect(hal.Active, SelfDamps, hal.FaultCommand)
		}
	}
	edge := Command(hal.Active)
	edge.Position[0], edge.Position[1], edge.Torque[2], edge.Velocity[3], edge.Kp[4], edge.Kd[5] = -1, 1.5, 23.7, -30, 500, 20
	if err := r.Arm().Run(2, edge); err != nil || !r.State.Armed {
		r.Errorf("a command at the limits: %v, faults %v", err, r.State.Faults)
	}
}

func motorError(r *Rig) {
	r.Arm().Plant.State.Motor[7] = hal.MotorTooHot
	r.Sleep(10 * time.Millisecond)
	r.WantOutput(SelfDamps)
	r.Expect(hal.Limp, SelfDamps, hal.FaultMotor)
	_ = r.Run(1, Command(hal.Active))
	if r.State.Motor[7] != hal.MotorTooHot || r.State.Motor[6] != hal.MotorOK {
		r.Errorf("statuses %v", r.State.Motor)
	}
	r.Plant.State.Motor[7] = hal.MotorOK // the request that it refused is spent
	r.Sleep(5 * time.Millisecond)
	r.Expect(hal.Active, SelfDamps, 0)
	r.Arm()
}

// The error is over before the next poll.
func briefMotorError(r *Rig) {
	blip := func() {
		r.Arm().Plant.State.Motor[7] = hal.MotorOvercurrent
		r.Sleep(5 * time.Millisecond)
		r.Plant.State.Motor[7] = hal.MotorOK
		r.Sleep(5 * time.Millisecond)
	}
	blip()
	if r.Expect(hal.Active, SelfDamps, hal.FaultMotor); r.State.Motor != [hal.MaxJoints]hal.MotorStatus{7: hal.MotorOvercurrent} {
		r.Errorf("statuses %v", r.State.Motor)
	}
	if r.Expect(hal.Damp, SelfDamps, 0); r.State.Motor[7] != hal.MotorOK {
		r.Errorf("the status is still %v once the host has reacted", r.State.Motor[7])
	}

	blip()
	r.Cable.Unplug() // a host that dies leaves nothing for the next to clear
	r.Cable.Plug()
	if err := r.Open().Host.Read(&r.State); err != nil || r.State.Faults != 0 {
		r.Errorf("a new session starts with %v and faults %v", err, r.State.Faults)
	}
}

func replay(r *Rig) {
	var recording []byte
	r.Tamper = func(f wire.Frame) []byte {
		recording = f.Append(recording)
		return bytes.Repeat(pass(f), 2)
	}
	r.Arm().Tamper = nil
	r.Expect(hal.Limp, Limp, 0)
	before := r.State.LinkErrors
	r.Device.Receive(r.Clock.Now(), recording, nil)
	r.Sleep(Period)
	r.WantOutput(Limp)
	if r.Expect(hal.Limp, Limp, 0); before != 8 || r.State.LinkErrors != 16 {
		r.Errorf("%d link errors, then %d", before, r.State.LinkErrors)
	}
}

func garbage(r *Rig) {
	r.Arm().Tamper = func(f wire.Frame) []byte {
		return f.Append(wire.Frame{Kind: 0x55}.Append([]byte("\xff\x00noise")))
	}
	r.Expect(hal.Active, Follows, 0)
	r.Tamper = func(f wire.Frame) []byte {
		if f.Kind == wire.KindCommand {
			f.Payload = f.Payload[1:]
		}
		return pass(f)
	}
	_ = r.Run(5, Command(hal.Active))
	r.Expect(hal.Active, SelfDamps, hal.FaultWatchdog)
}

// reconnected runs Active through a lost session, which must not arm.
func reconnected(r *Rig, faults hal.Faults) {
	if err := r.Run(1, Command(hal.Active)); !errors.Is(err, hal.ErrDisconnected) || errors.Is(err, hal.ErrReset) {
		r.Fatalf("got %v, want a lost session", err)
	}
	_ = r.Run(15, Command(hal.Active))
	r.Expect(hal.Active, SelfDamps, faults)
	r.Arm()
}

func unplug(r *Rig) {
	r.Arm().Cable.Unplug()
	_ = r.Run(10, Command(hal.Limp))
	r.Cable.Plug()
	reconnected(r, hal.FaultWatchdog)
}

func reset(r *Rig, boot Boot) {
	_ = r.Run(1, Command(hal.Active)) // so the request to arm is still being repeated
	r.Device = boot(r)
	if err := r.Run(1, Command(hal.Active)); !errors.Is(err, hal.ErrReset) {
		r.Fatalf("got %v, want a reset", err)
	}
	_ = r.Run(18, Command(hal.Active))
	r.WantOutput(SelfDamps)
	if err := r.Host.Read(&r.State); err != nil || r.State.Armed || r.State.Faults&^hal.FaultMotor != 0 {
		r.Fatalf("%v; armed %v, with faults %v", err, r.State.Armed, r.State.Faults)
	}
	r.Host.Close() // motors that have lost their turns need a new start
	r.Open().Arm()
}

func closing(r *Rig) {
	r.Arm().Host.Close()
	r.Sleep(10 * time.Millisecond)
	r.WantOutput(SelfDamps)
	r.Open().Expect(hal.Limp, SelfDamps, 0)

	r.Arm().Expect(hal.Damp, Damped, 0)
	r.Host.Close()
	r.Sleep(time.Second)
	r.Open().Expect(hal.Limp, SelfDamps, 0) // a host that leaves after a fault has not tripped the watchdog
	r.Arm()
}
