package preflight

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
)

const demoRobot = "format: 1\nbase: demo\n"

// objections are the findings that are not OK, a line for each.
func objections(f Findings) (text string) {
	for _, one := range f {
		if one.Level != OK {
			text += fmt.Sprintf("%s %s: %s\n", one.Level, one.Check, strings.ReplaceAll(one.Message, "\n", " =>"))
		}
	}
	return text
}

func TestGainsAndLimitsAgainstTheDevices(t *testing.T) {
	stated := func(example, safety string) *config.Robot {
		return configtest.Example(t, example, "\nhardware:", "\nsafety: {"+safety+"}\nhardware:")
	}
	bridged := func(rest string) *config.Robot { return configtest.Robot(t, demoRobot+rest) }
	for _, c := range []struct {
		robot       *config.Robot
		gains, want string // want is split at *
	}{
		{bridged("stand_gains: {kp: 18}\nhardware: {bridge: {max_kp: 25}}"), "kp: 25, kd: 0.5", ""},
		{bridged("stand_gains: {kp: 18}\nhardware: {bridge: {max_kp: 20}}"), "kp: 25, kd: 0.5",
			"fail ceilings*FR_thigh_joint has kp 25*policy sample*over 20*=>*max_kp"},
		{bridged("stand_gains: {kp: 30}\nhardware: {bridge: {max_kp: 28}}"), "kp: 25, kd: 0.5",
			"fail ceilings*stand_gains"},
		{bridged(""), "kp: 400, kd: [1, 21]", "fail ceilings*kd 21*500 and 20"},
		{configtest.Example(t, "mit-can"), "kp: 100, kd: 6", "warning ceilings*500 and 5*cut"},
		{configtest.Example(t, "m8010"), "kp: 100, kd: 6", ""},
		{configtest.Example(t, "feetech"), "kp: 25, kd: 0.5", "warning servos*kp and kd*2 joints"},
		{stated("m8010", "battery_warn_v: 22, temperature_warn_c: 60"), "kp: 25, kd: 0.5",
			"warning limits*battery_warn_v, but*low_battery*no voltage"},
		{bridged("sensors: [voltage]\nsafety: {temperature_warn_c: 60, temperature_limit_c: 65}"), "kp: 25, kd: 0.5",
			"warning limits*temperature_warn_c and temperature_limit_c*hot_motor"},
	} {
		a := FromFiles(c.robot, build(t, plain(), "kp: 25, kd: 0.5", c.gains))
		a.Clock = nil
		got := objections(a.Check())
		for part := range strings.SplitSeq(c.want, "*") {
			if !strings.Contains(got, part) || strings.Count(got, "\n") != min(len(c.want), 1) {
				t.Errorf("want %q, got:\n%s", c.want, got)
				break
			}
		}
	}
}

func TestRulesNotInForce(t *testing.T) {
	for want, change := range map[string]func(*Arming){
		"":                      func(*Arming) {},
		"low_battery hot_motor": func(a *Arming) { a.Signals = hal.HasTorque },
		"collapsed":             func(a *Arming) { a.Robot.Bodies[0].Hull = nil },
		"collapsed joint_stuck": func(a *Arming) { a.Robot.Bodies, a.Robot.Feet = nil, nil },
		"emergency_stop":        func(a *Arming) { a.Robot = configtest.Example(t, "dynamixel") },
	} {
		a := FromFiles(must.Get(config.LoadRobot("demo")))
		change(&a)
		var got []string
		for _, u := range a.NotInForce() {
			got = append(got, u.Rule)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// stepClock makes each of a policy's steps take the next of its times, and the last from then on.
type stepClock struct {
	steps []time.Duration
	now   time.Duration
	calls int
}

func (c *stepClock) SleepUntil(time.Duration) {}

// The first call begins the timing. Then each step has one before it and one after.
func (c *stepClock) Now() time.Duration {
	if c.calls > 0 && c.calls%2 == 0 {
		c.now += c.steps[min(c.calls/2, len(c.steps))-1]
	}
	c.calls++
	return c.now
}

func TestPace(t *testing.T) {
	const ms = time.Millisecond
	type times = []time.Duration
	p := build(t, plain())
	for name, c := range map[string]struct {
		steps             times
		reading, maxDelay time.Duration
		want              Level
		timed             int
	}{
		"a quick policy costs one step":   {times{ms}, 2 * ms, 20 * ms, OK, 1},
		"a stall is not held against it":  {times{3 * time.Second, ms}, 0, 20 * ms, OK, 2},
		"over half of the period":         {times{11 * ms}, 0, 20 * ms, Warning, timingSteps},
		"over half, with the bus":         {times{3 * ms}, 4 * ms, 20 * ms, Warning, timingSteps},
		"past the period, with the bus":   {times{17 * ms}, 4 * ms, 50 * ms, Failure, timingSteps},
		"past max_delay_s":                {times{6 * ms}, 0, 5 * ms, Failure, timingSteps},
		"a slow policy is timed a second": {times{250 * ms}, 0, 20 * ms, Failure, 4},
	} {
		clk := &stepClock{steps: c.steps}
		var f Findings
		f.pace(p, clk, c.reading, c.maxDelay)
		if f[0].Level != c.want || clk.calls/2 != c.timed {
			t.Errorf("%s: %d steps gave %v", name, clk.calls/2, f)
		}
	}
}

func TestAServoTakesNoTorque(t *testing.T) {
	p := build(t, plain(), "scale: 0.25", "scale: 0.25, beyond_range: torque")
	for example, warns := range map[string]bool{"dynamixel": true, "feetech": true, "m8010": false, "bridge": false} {
		a := FromFiles(configtest.Example(t, example), p)
		if got := objections(a.Check()); strings.Contains(got, "takes no torque") != warns {
			t.Errorf("%s: %s", example, got)
		}
	}
}
