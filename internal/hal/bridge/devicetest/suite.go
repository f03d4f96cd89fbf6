package devicetest

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/hal/haltest"
	"github.com/trotrt/trot/internal/hal/bridge/conformance"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// Run tests the device that boot makes.
func Run(t *testing.T, boot Boot) {
	for name, test := range map[string]func(*Rig){
		"arming": arming, "lost arming frame": lostArming, "late arming frame": lateArming,
		"trip while arming": tripWhileArming, "motor error": motorError, "brief motor error": briefMotorError,
		"link errors": linkErrors, "unplug": unplug, "close": closing, "reset": func(r *Rig) { reset(r, boot) },
		"torque and scaled gains": torqueAndScaledGains, "end stops": endStops,
	} {
		t.Run(name, func(t *testing.T) { test(New(t, boot).Open()) })
	}
	runFaster(t, boot)
	t.Run("wheel", func(t *testing.T) { wheel(New(t, boot)) })
	t.Run("contract of a robot", func(t *testing.T) { contract(t, boot) })
	t.Run("conformance", func(t *testing.T) { conform(New(t, boot), "no arming in a fault") })
	t.Run("conformance in a fault", func(t *testing.T) {
		r := New(t, boot)
		r.Plant.State.Motor[7] = hal.MotorTooHot
		if report := r.conformance(); report.Failed+report.Warned > 0 || report.Armed {
			t.Errorf("%+v", report)
		}
	})
}

// conformance makes the checks of package conformance, on a rig that is not open.
func (r *Rig) conformance() *conformance.Report {
	r.Helper()
	conn, err := r.Cable.Dial()
	if err != nil {
		r.Fatal(err)
	}
	defer conn.Close()
	report, err := conformance.Run(r.Context(), conformance.Options{
		Conn: conn, Clock: &r.Clock, Config: r.Config, Motors: func() hal.Command { return r.Plant.Command },
	})
	if err != nil {
		r.Fatal(err)
	}
	return report
}

// conform takes no warning, and no check that was not judged but the one named.
func conform(r *Rig, except string) {
	for _, result := range r.conformance().Results {
		if result.Status != conformance.Passed && result.Name != except {
			r.Errorf("%s: %s: %s", result.Name, result.Status, result.Reason)
		}
	}
	r.WantOutput(SelfDamps)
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
	if f.Kind == wire.KindCommand || f.Kind == wire.KindShort {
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

// The host still repeats its request to arm when the device trips.
func tripWhileArming(r *Rig) {
	bad := Command(hal.Active)
	bad.Position[0] = 9
	_ = r.Run(1, Command(hal.Active))
	_ = r.Run(1, bad)
	r.Expect(hal.Active, SelfDamps, hal.FaultCommand)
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
	r.Expect(hal.Active, SelfDamps, hal.FaultMotor)
	if r.State.Motor != [hal.MaxJoints]hal.MotorStatus{7: hal.MotorOvercurrent} {
		r.Errorf("statuses %v", r.State.Motor)
	}
	r.Expect(hal.Damp, SelfDamps, 0)
	if r.State.Motor[7] != hal.MotorOK {
		r.Errorf("the status is still %v once the host has reacted", r.State.Motor[7])
	}

	blip()
	r.Cable.Unplug() // a host that dies leaves nothing for the next to clear
	r.Cable.Plug()
	if err := r.Open().Host.Read(&r.State); err != nil || r.State.Faults != 0 {
		r.Errorf("a new session starts with %v and faults %v", err, r.State.Faults)
	}
}

// The host adds up what the device has counted.
func linkErrors(r *Rig) {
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
	r.Expect(hal.Limp, Limp, 0)
	if before != 8 || r.State.LinkErrors != 16 {
		r.Errorf("%d link errors, then %d", before, r.State.LinkErrors)
	}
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
