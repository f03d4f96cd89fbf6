package conformance_test

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/conformance"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

// run tests a device of three joints and a wheel, in virtual time.
func run(ctx context.Context, d *device, change func(*conformance.Options, *port.Cable)) *conformance.Report {
	clk := new(clock.Virtual)
	robot := devicetest.Describe(4)
	wheel := &robot.Joints[1]
	wheel.Min, wheel.Max, wheel.Unbounded = -hal.NoLimit, hal.NoLimit, true
	cable := port.NewCable(clk, d, bridge.DefaultBaud)
	o := conformance.Options{
		Conn: must.Get(cable.Dial()), Clock: clk, Config: bridge.Config{Description: robot, Period: devicetest.Period},
	}
	if change != nil {
		change(&o, cable)
	}
	return must.Get(conformance.Run(ctx, o))
}

func named(r *conformance.Report, status conformance.Status) (names []string) {
	for _, result := range r.Results {
		if result.Status == status {
			names = append(names, result.Name)
		}
	}
	return names
}

func TestADeviceOfTheFirstTextPasses(t *testing.T) {
	d := new(device)
	r := run(t.Context(), d, nil)
	warned := []string{
		"request numbers", "armed while damping", "unknown drive", "negative gains", "unused fields are finite",
		"limits while disarmed",
	}
	if !r.OK() || r.Skipped != 1 || !slices.Equal(named(r, conformance.Warned), warned) {
		t.Errorf("%+v", r)
	}
	if r.Left != conformance.Damping || d.armed || d.faults != 0 || d.joints[0].MaxTorque != 23.7 {
		t.Errorf("left %s, armed %t, with the faults %v and the limits %+v", r.Left, d.armed, d.faults, d.joints[0])
	}
	page := string(must.Get(os.ReadFile("../../../../docs/protocol.md")))
	for _, result := range r.Results {
		if !strings.Contains(page, "## "+result.Section+"\n") {
			t.Errorf("%s rests on %q, which is no heading", result.Name, result.Section)
		}
	}
}

func TestAFlawFailsTheCheckOfItsName(t *testing.T) {
	for flaw, want := range map[string][]string{
		"mute":                     {"hello"},
		"no CRC":                   {"CRC", "malformed command", "watchdog not fed by bad frames"},
		"takes old commands":       {"repeated command"},
		"rearms":                   {"no arming unasked", "spent request"},
		"slow watchdog":            {"watchdog"},
		"hasty watchdog":           {"watchdog"},
		"polls feed":               {"watchdog not fed by polls"},
		"last torque unchecked":    {"torque limit"},
		"passes NaN":               {"NaN"},
		"configure keeps it armed": {"configure disarms"},
	} {
		d := &device{flaw: flaw}
		r := run(t.Context(), d, nil)
		if got := named(r, conformance.Failed); r.OK() || !slices.Equal(got, want) || d.armed {
			t.Errorf("%s: %q failed, and armed is %t; want %q\n%+v", flaw, got, d.armed, want, r.Results)
		}
	}
}

func TestADeviceThatObeysAnythingIsHardlyMoved(t *testing.T) {
	var most float64
	d := &device{flaw: "no limits", obeyed: func(c *hal.Command) {
		for i := range 4 { // each is at rest, at 0
			most = max(most, math.Abs(float64(c.Kp[i]*c.Position[i]+c.Kd[i]*c.Velocity[i]+c.Torque[i])))
		}
	}}
	if r := run(t.Context(), d, nil); r.Failed != 5 || most == 0 || most > 0.25 {
		t.Errorf("%q failed, and the most torque was %g N·m", named(r, conformance.Failed), most)
	}
}

func TestWhatCannotBeJudgedIsSaid(t *testing.T) {
	r := run(t.Context(), &device{motor: hal.MotorSilent}, nil)
	last := r.Results[len(r.Results)-1]
	if !r.OK() || r.Armed || r.Passed != 9 || last.Reason != "the device cannot be armed, as motor 1 is silent" {
		t.Errorf("with no power: %+v", r)
	}
	r = run(t.Context(), &device{motor: hal.MotorSilent, flaw: "arms in a fault"}, nil)
	if !slices.Equal(named(r, conformance.Failed), []string{"no arming in a fault"}) {
		t.Errorf("arming with no power: %+v", r)
	}
	r = run(t.Context(), &device{flaw: "wants torque"}, nil)
	if !r.OK() || !slices.Contains(named(r, conformance.Skipped), "torque limit") {
		t.Errorf("with a floor under its torque limit: %+v", r)
	}
}

func TestARobotThatTheDeviceRefusesIsAnError(t *testing.T) {
	clk, robot := new(clock.Virtual), devicetest.Describe(4)
	robot.Joints[0].MaxTorque = 0.5
	conn := must.Get(port.NewCable(clk, &device{flaw: "wants torque"}, bridge.DefaultBaud).Dial())
	config := bridge.Config{Description: robot, Period: devicetest.Period}
	_, err := conformance.Run(t.Context(), conformance.Options{Conn: conn, Clock: clk, Config: config})
	if err == nil || err.Error() != `the device "mine" refuses the robot "rig": no` {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptLeavesItDisarmed(t *testing.T) {
	for at := time.Millisecond; at < 3*time.Second; at += 197 * time.Millisecond {
		ctx, interrupt := context.WithCancel(t.Context())
		d := new(device)
		r := run(ctx, d, func(o *conformance.Options, _ *port.Cable) {
			o.Clock.(*clock.Virtual).Every(at, func(time.Duration) { interrupt() })
		})
		interrupt()
		if r.OK() || r.Failed > 0 || d.armed || r.Left == conformance.Unknown {
			t.Errorf("at %v: armed %t after %+v", at, d.armed, r)
		}
	}
}

func TestADeviceThatMayStillBeArmedIsNamed(t *testing.T) {
	r := run(t.Context(), new(device), func(o *conformance.Options, cable *port.Cable) {
		o.Clock.(*clock.Virtual).Every(2*time.Second, func(time.Duration) { cable.Unplug() })
	})
	if r.Failed != 1 || r.Left != conformance.Unknown {
		t.Errorf("unplugged: %+v", r)
	}
	if r := run(t.Context(), &device{flaw: "never disarms"}, nil); r.OK() || r.Left != conformance.Unknown {
		t.Errorf("never disarms: %+v", r)
	}
}

// stalling is a computer that oversleeps now and then.
type stalling struct {
	clock.Clock
	every, sleeps int
}

func (s *stalling) SleepUntil(t time.Duration) {
	s.sleeps++
	if s.sleeps%s.every == 0 {
		t += 150 * time.Millisecond
	}
	s.Clock.SleepUntil(t)
}

func TestAStalledComputerBlamesNoDevice(t *testing.T) {
	for _, every := range []int{1, 3, 7, 29, 150} {
		stall := func(o *conformance.Options, _ *port.Cable) { o.Clock = &stalling{Clock: o.Clock, every: every} }
		if r := run(t.Context(), new(device), stall); r.Failed > 0 {
			t.Errorf("with a stall in every %d sleeps, %q failed: %+v", every, named(r, conformance.Failed), r)
		}
		r := run(t.Context(), &device{flaw: "polls feed"}, stall)
		if slices.Contains(named(r, conformance.Passed), "watchdog not fed by polls") {
			t.Errorf("a stall in every %d sleeps hid a flaw", every)
		}
	}
}
