package control_test

import (
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

func TestFailedWrites(t *testing.T) {
	fail := func(in *control.Input) { in.WriteFailed, in.LinkError = true, "bus-off" }
	r := newRig(t).walk()
	if out := r.spoiled(3, fail); out.Rules != control.RuleFailedWrite || !out.Inferred || r.tick().Rules != 0 {
		t.Errorf("three failed writes are not just counted: %v", r.out.Mode)
	}
	r.spoil = fail
	r.expectAfter(4, control.ModeDamping, control.FaultCommandFailed)
	r.expectMessage(r.out.Fault, "bus-off")

	if out := newRig(t, firstEdition).walk().spoiled(50, fail); out.Mode != control.ModePolicy || out.Rules != 0 {
		t.Errorf("the first edition is in %v, by rules %v", out.Mode, out.Rules.Names())
	}
}

// scattered spoils one tick in so many.
func scattered(every int, spoil func(*control.Input)) func(*control.Input) {
	n := 0
	return func(in *control.Input) {
		n++
		if n%every == 0 {
			spoil(in)
		}
	}
}

func TestTroubleThatComesTooOften(t *testing.T) {
	for code, spoil := range map[control.FaultCode]func(*control.Input){
		control.FaultStateMissing:  silence,
		control.FaultCommandFailed: func(in *control.Input) { in.WriteFailed = true },
	} {
		r := newRig(t).stand()
		r.spoiled(100, scattered(4, spoil))
		r.ticks(50)
		r.spoil = scattered(2, spoil)
		r.expectAfter(32, control.ModeDamping, code)

		// The window is a second of time, however many of its ticks were missed.
		r.spoil = nil
		r.again().spoiled(30, scattered(2, spoil))
		r.skip(24)
		r.spoiled(2, spoil)
		r.expect(control.ModeStandingUp, control.FaultNone)

		r = newRig(t, firstEdition).stand()
		r.spoiled(100, scattered(2, spoil))
		r.expect(control.ModeStand, control.FaultNone)
	}
}

func TestALongHoldIsNotTooOften(t *testing.T) {
	r := newRig(t, func(c *control.Config) { c.Limits.HoldTime = time.Second }).stand()
	r.spoil = silence
	r.expectAfter(51, control.ModeDamping, control.FaultStateMissing)
}

func TestAResetDeviceIsDisarmedWithItsLastVoltage(t *testing.T) {
	reset := func(in *control.Input) { in.Link, in.DeviceReset, in.State.Voltage = control.LinkDown, true, 3 }
	r := newRig(t).stand()
	r.in.State.Voltage = 21.5
	r.tick()
	r.spoiled(1, reset)
	r.expect(control.ModeDamping, control.FaultDisarmed)
	r.expectMessage(r.out.Fault, "was reset, as by a dip in its supply; it last read 21.5 V")

	r = newRig(t)
	r.in.State.Has = 0
	r.stand().spoiled(1, reset)
	if got := r.out.Fault.Message(); got != "the device was reset, as by a dip in its supply" {
		t.Errorf("with no voltage: %q", got)
	}
}

func TestNothingInAMissingStateIsBelieved(t *testing.T) {
	r := newRig(t)
	junk := func(in *control.Input) { in.Link, in.State = control.LinkTimeout, hal.State{Faults: hal.FaultIMU} }
	r.in.Request = control.RequestStand
	if got := r.spoiled(1, junk).Warning.Code; got != control.FaultStateMissing {
		t.Errorf("arming is refused for %v", got)
	}
	r.in.Request = control.RequestStand
	r.spoiled(1, func(in *control.Input) { in.Link = control.LinkDown })
	if got := r.out.Warning.Code; got != control.FaultLinkLost {
		t.Errorf("with no port, arming is refused for %v", got)
	}
	r.stand().spoiled(3, junk)
	r.expect(control.ModeStand, control.FaultNone)
}

func TestAMotorFaultThatNamesNoMotor(t *testing.T) {
	r := newRig(t).stand()
	r.in.State.Faults = hal.FaultMotor
	r.expectAfter(1, control.ModeDamping, control.FaultMotor)
}

func TestTimesThatAreJustInTime(t *testing.T) {
	r, limits := newRig(t), control.DefaultLimits()
	r.in.Time = time.Hour // the clock starts anywhere
	r.in.Delay, r.in.State.Age, r.in.External[0].Age = limits.MaxDelay, limits.MaxStateAge, time.Second
	if r.ask(control.RequestStand).Rules != 0 || r.walk().out.Rules != 0 {
		t.Errorf("rules %v acted", r.out.Rules.Names())
	}
	for _, c := range []struct {
		shift time.Duration
		rules control.Rules
	}{{4 * period / 10, 0}, {6 * period / 10, control.RuleLate}, {-time.Minute, 0}, {0, 0}} {
		r.in.Time += c.shift
		if r.tick().Rules != c.rules {
			t.Errorf("a tick that is off by %v: rules %v", c.shift, r.out.Rules.Names())
		}
	}
	r.in.Delay++
	if r.tick().Rules != control.RuleLate {
		t.Error("a slow tick is not counted")
	}
}

func TestMissedTicksCountAsTime(t *testing.T) {
	r := newRig(t).stand()
	r.in.State.Temperature[0] = 85
	r.skip(7)
	r.expectAfter(2, control.ModeDamping, control.FaultHotMotor)
}

func TestAWarningLevelTakesAsLongAsALimit(t *testing.T) {
	r := newRig(t).stand()
	r.in.State.Temperature[0] = 70
	r.expectAfter(10, control.ModeSittingDown, control.FaultHotMotor)
	if out := r.tick(); out.Warning.Code != control.FaultNone || out.Rules != 0 {
		t.Errorf("it warns again, of %v", out.Warning.Code)
	}
}

func TestHealthIsJudgedOnlyByWhatIsReported(t *testing.T) {
	r := newRig(t, func(c *control.Config) { c.Limits.BatteryWarn = 20 })
	r.in.State.Has, r.in.State.Voltage, r.in.State.Temperature[0], r.in.State.Torque[0] = hal.HasFootForce, 0, 200, 100
	r.walk()
}

func TestBatteryLevels(t *testing.T) {
	r := newRig(t, func(c *control.Config) { c.Limits.BatteryWarn, c.Limits.BatteryLimit = 24, 23 }).stand()
	r.in.State.Voltage = 22.5
	r.expectAfter(10, control.ModeDamping, control.FaultLowBattery)

	// Without them, the first arming that reports a voltage sets them for good.
	r = newRig(t)
	r.in.Request = control.RequestStand
	r.spoiled(1, func(in *control.Input) { in.State.Has, in.State.Voltage = hal.HasTorque, 99 })
	r.again().in.State.Voltage = 21
	r.again().expect(control.ModeStandingUp, control.FaultNone)
	r.in.State.Voltage = 19.5
	r.expectAfter(10, control.ModeSittingDown, control.FaultLowBattery)
}

func TestALostSourceIsCounted(t *testing.T) {
	r := newRig(t)
	r.in.SourceLost = true
	if got := r.tick().Rules; got != control.RuleSourceLost {
		t.Errorf("the rules are %v", got.Names())
	}
}

func TestTicksMissedBeforeArmingAreNotTheDevicesDelay(t *testing.T) {
	for edition, want := range []control.Mode{control.ModeDamping, control.ModeStandingUp} {
		r := newRig(t, func(c *control.Config) { c.Limits.Edition = edition })
		r.spoil = func(in *control.Input) { in.State.Armed = false }
		r.tick()
		r.in.Request = control.RequestStand
		r.skip(12)
		if r.ticks(9).Mode != want {
			t.Errorf("edition %d is in %v", edition, r.out.Mode)
		}
		r.expectAfter(1, control.ModeDamping, control.FaultDisarmed)
	}
}
