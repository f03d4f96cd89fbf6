package evaluate

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
)

// demo is the demo policy, on the demo robot with more lines of robot.yaml.
func demo(t *testing.T, more string) *subject {
	t.Helper()
	robot := configtest.Robot(t, "format: 1\nbase: demo\n"+more)
	s := &subject{
		Options:   &Options{Robot: robot, World: sim.Options{Seed: 1}, Seeds: 1, Clock: new(clock.Virtual)},
		Candidate: Candidate{Path: "demo", Policy: must.Get(config.DemoPolicy())},
	}
	must.Get(s.prepare())
	return s
}

func TestEveryAxisActsOnTheWalk(t *testing.T) {
	s := demo(t, "")
	short := func() trial {
		walk := s.trial(0)
		walk.duration = 5 * time.Second
		return walk
	}
	plain := must.Get(new(short()).walk())
	for _, a := range s.axes {
		walk := short()
		a.apply(&walk, a.levels[len(a.levels)-1])
		if o := must.Get(walk.walk()); plain.grade != followed || math.Abs(o.velocity[0]-plain.velocity[0]) < 0.005 {
			t.Errorf("with %s at its last level the robot makes %.3f, and %.3f without",
				a.key, o.velocity, plain.velocity)
		}
	}
	if s.Robot.Flaws.Any() {
		t.Error("the walks changed the caller's robot")
	}
}

func TestAStopIsToldFromAFall(t *testing.T) {
	strict := demo(t, "safety: {max_tilt_rad: 0.05}").trial(0)
	strict.push = 0.6
	if a := must.Get(strict.attempt()); a.grade != stopped || a.rule != "tilt" || a.walks != 2 {
		t.Errorf("a small push: %+v", a.outcome)
	}
	strict.push = 8
	if a := must.Get(strict.attempt()); a.grade != fell || a.rule != "tilt" || a.fall == "" {
		t.Errorf("a large push: %+v", a.outcome)
	}
}

func TestASoundPolicysReport(t *testing.T) {
	s := demo(t, "safety: {max_speed_m_s: 0.3}")
	s.commands = []command{s.commands[0], {0.5}, {}}
	s.axes = s.axes[:1]
	s.axes[0].levels = s.axes[0].levels[:2]
	must.Get(0, runAll(slices.Concat(s.marginJobs(), s.trackingJobs()), nil))
	r := s.report(nil)
	if !r.OK || r.Speed != 0.3 || r.Margins["command_delay_s"] != nil || s.walks() != 5 {
		t.Errorf("after %d walks: %+v", s.walks(), r)
	}
	usual, fast, still := r.Tracking.Points[0], r.Tracking.Points[1], r.Tracking.Points[2]
	if math.Abs(usual.Velocity[0]-0.3) > 0.1 || math.Abs(fast.Velocity[0]-0.5) > 0.1 || r.Tracking.RMSError[0] > 0.1 {
		t.Errorf("it makes %.2f and %.2f m/s", usual.Velocity[0], fast.Velocity[0])
	}
	if fast.Effort.Power <= still.Effort.Power || still.Effort.CostOfTransport != nil {
		t.Errorf("walking takes %+v, and standing %+v", fast.Effort, still.Effort)
	}
	for _, j := range r.Effort.Joints {
		if !(0 < j.RMSTorque && j.RMSTorque < j.PeakTorque && j.PeakTorque <= float64(j.Limit)+0.01) {
			t.Errorf("%+v", j)
		}
	}
	var page strings.Builder
	must.Get(0, (&Result{Policies: []*Report{r, r}, Seeds: 1}).WritePage(&page))
	text := page.String()
	if strings.Count(text, "<svg") != 7 || strings.Contains(text, "NaN") || strings.Contains(text, "ZgotmplZ") {
		t.Errorf("the page is broken:\n%s", text)
	}
}

func TestCommandsSpanTheRange(t *testing.T) {
	ranges := trainedRanges(must.Get(config.DemoPolicy()))
	ranges[1][0], ranges[1][1] = 0, 0
	commands, ahead, turn := listCommands(0.5, ranges), ranges[0], ranges[2]
	for _, want := range []command{{}, {ahead[0]}, {ahead[1]}, {0, 0, turn[0]}, {ahead[1], 0, turn[1]}} {
		if !slices.Contains(commands, want) {
			t.Errorf("%v lacks %v", commands, want)
		}
	}
	if slices.ContainsFunc(commands, func(c command) bool { return c[1] != 0 }) {
		t.Errorf("%v goes sideways", commands)
	}
}

func TestASlowerLinkHasMoreDelay(t *testing.T) {
	quick := demo(t, "")
	slow := demo(t, "hardware: {bridge: {baud: 460800, max_baud: 460800}}\nsimulated_flaws: {command_delay_s: 0.01}")
	// Nearly all of it is time on the wire.
	if ratio := *slow.delay.Link / *quick.delay.Link; ratio < 1.6 || ratio > 2.1 {
		t.Errorf("the links take %g and %g s", *quick.delay.Link, *slow.delay.Link)
	}
	if measured := demo(t, "simulated_flaws: {command_delay_s: 0.01}").delay; measured.Total != 0.01 {
		t.Errorf("a delay that was measured against ideal motors counts as %+v", measured)
	}
	// A sweep's levels are the whole delay, of which emulated hardware brings its part along.
	delays, walk := slow.axes[0], slow.trial(0)
	delays.apply(&walk, 0.04)
	added := 40*time.Millisecond - time.Duration(*slow.delay.Link*1e9)
	if delays.levels[0] != slow.delay.Total || (walk.robot.Flaws.CommandDelay-added).Abs() > time.Microsecond {
		t.Errorf("the sweep starts at %g s, and adds %v", delays.levels[0], walk.robot.Flaws.CommandDelay)
	}
}

func TestTheVerdictSetsTheMarginAgainstTheDelay(t *testing.T) {
	sweep := &Sweep{CommandLost: new(0.01), Stopped: new(0.02), Falls: new(0.03)}
	for _, c := range []struct {
		expected float64
		ok       bool
		phrase   string
	}{{0.004, true, "6 ms to spare"}, {0.015, true, "misses its command with"}, {0.02, false, "does not finish"}} {
		r := Report{Sweeps: []*Sweep{sweep}, Delay: Delay{Total: c.expected}}
		if ok, verdict := r.judge(); ok != c.ok || !strings.Contains(verdict, c.phrase) {
			t.Errorf("with %g s: %t, %s", c.expected, ok, verdict)
		}
	}
}
