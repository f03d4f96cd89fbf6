package report

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

func TestAWalkThatGoesNowhere(t *testing.T) {
	file := walk{edit: func(s *policy.Spec) { s.Action.Scale = []float32{0.001} }}.record(t)
	expect(t, read(file), quick, "bad",
		`did not follow the command: at worst it made -?0\.0\d m/s forward \(true\) when asked for 0\.50`,
		`class="flagged bad"><span>Forward, true`)
}

func TestWhatIsRiddenOutStandsOut(t *testing.T) {
	file := walk{script: func(in *control.Input, tick int) { in.SpoilAction = tick == 200 || tick == 250 }}.record(t)
	expect(t, read(file), quick, "warning", "gave 2 non-finite or absurd actions.*Show 4.00 s",
		`class="flagged warning"><span>Bad actions`)

	file = walk{}.record(t)
	for name, c := range map[string]struct {
		edit       func(*record.Tick)
		tile, want string
	}{
		"link errors": {
			func(t *record.Tick) { t.In.State.LinkErrors = uint32(min(t.Index/4, 80)) },
			"Link errors", "The link had 80 errors",
		},
		"one link error": {func(t *record.Tick) { t.In.State.LinkErrors = 1 }, "", ""},
		"lost states": {
			func(t *record.Tick) { t.In.Link = control.Link(only(t.Index%20 == 0, 1, 0)) },
			"Link errors", "missing or implausible on",
		},
		"missed ticks": {func(t *record.Tick) { t.Missed = int(t.Index % 2) }, "Host's delay", "The loop missed"},
		"delay": {
			func(t *record.Tick) { t.Delay = 19 * time.Millisecond }, "Host's delay, 99%", "took 19 ms or more",
		},
		"torque clamps": {
			func(t *record.Tick) { t.Out.Rules, t.Out.TorqueClamped = control.RuleTorque, 1<<2 },
			"Torque clamps", "100% of the walk's ticks, most of all at FR_calf_joint",
		},
		"range clamps": {
			func(t *record.Tick) { t.Out.Rules, t.Out.RangeClamped = control.RuleRange, 1<<1 },
			"", "most of all at FR_thigh_joint",
		},
	} {
		v := newView(digestOf(read(file), c.edit))
		flagged := ""
		for _, tile := range v.Tiles {
			if tile.Level != "" {
				flagged += tile.Label
			}
		}
		if flagged != c.tile || (v.Verdict.Level == goodLevel) != (c.tile == "") ||
			!strings.Contains(fmt.Sprint(v.Verdict), c.want) {
			t.Errorf("%s: the tile %q stands out, and the verdict is %v", name, flagged, v.Verdict)
		}
	}
}

// asReleased makes a log seem to be from before each tick had the truth.
func asReleased(log *record.Log) *run {
	log.HasTruth = false
	return digestOf(log, func(t *record.Tick) { t.Truth = record.Truth{} })
}

func TestAFallHasATime(t *testing.T) {
	file := walk{
		edit:  func(s *policy.Spec) { s.Kp = slices.Repeat([]float32{1}, 12) },
		robot: "base: go2\nsafety: {min_clearance_m: -1}",
	}.record(t)
	r := digestOf(read(file))
	if r.fell == nil || *r.fell < 3560*time.Millisecond {
		t.Fatalf("it fell at %v; the events are %v", r.fell, r.events)
	}
	expect(t, read(file), quick, "bad",
		"The simulated robot fell at "+clock(*r.fell)+`.*data-signals="attitude tilt height"`,
		"its body touched the ground", fmt.Sprintf(`"marks":\[%d\b`, r.slotOf(*r.fell)))

	old := newView(asReleased(read(file)))
	at := old.Findings[0].At
	if at == nil || (at.Time-*r.fell).Abs() > 300*time.Millisecond || len(old.Data.Marks) != 1 {
		t.Errorf("it fell at %v, and without the truth: %v, marked at %v", *r.fell, old.Verdict, old.Data.Marks)
	}
}

func TestASitDownHasATimeAndACard(t *testing.T) {
	file := walk{script: func(in *control.Input, tick int) {
		if tick >= 200 {
			in.State.Temperature[4] = 75
		}
	}}.record(t)
	expect(t, read(file), quick, "warning", `sat down by itself at 4\.\d\d s: FL_thigh_joint`, "Let the motor cool",
		`data-signals="temperature torque4 position4"`)
}

func TestTheTruthOutranksTheEstimate(t *testing.T) {
	file := walk{}.record(t)
	forward := func(r *run) string { return fmt.Sprint(newView(r).Tiles[1]) }
	truth := forward(digestOf(read(file)))
	if got := forward(digestOf(read(file), func(t *record.Tick) { t.Out.Estimate[0] = 2 })); got != truth {
		t.Errorf("with a wrong estimate the tile is %s, not %s", got, truth)
	}

	old := asReleased(read(file))
	var summary session.Summary
	must.Get(0, json.Unmarshal(old.log.End.Summary, &summary))
	if got := forward(old); got != truth || !strings.Contains(got, fixed(summary.Sim.MeanVelocity[0])) {
		t.Errorf("from the summary the tile is %s, not %s", got, truth)
	}
	old.log.End.Summary = []byte("{}")
	if got := forward(old); !strings.Contains(got, "Forward, estimated") {
		t.Errorf("on a real robot the tile is %s", got)
	}

	log := read(file)
	log.HasTruth = false
	blind := digestOf(log, func(t *record.Tick) { t.Out.Estimate = [3]float32{} })
	log.End.Summary = []byte("{}")
	if v := newView(blind).Verdict; v.Level != warningLevel || !strings.Contains(v.Headline, "speed is not known") {
		t.Errorf("with no estimator the verdict is %v", v)
	}
}

func TestAnEstimateIsDrawnOnlyWhereItMeansSomething(t *testing.T) {
	s := newSampler(&record.Header{Period: 20e6, Policies: make([]record.Policy, 1)})
	column := slices.IndexFunc(s.columns, func(c column) bool { return c.name == "estimated0" })
	for _, c := range []struct {
		mode  control.Mode
		link  control.Link
		drawn bool
	}{
		{control.ModePolicy, control.LinkOK, true}, {control.ModeStand, control.LinkOK, true},
		{control.ModePolicy, control.LinkDown, false}, {control.ModeDamping, control.LinkOK, false},
		{control.ModePassive, control.LinkOK, false},
	} {
		out := &control.Output{Mode: c.mode, Estimate: [3]float32{0.5}}
		row := s.sample(&record.Tick{Tick: loop.Tick{In: &control.Input{Link: c.link}, Out: out}})
		if (row[column] == 0.5) != c.drawn {
			t.Errorf("%+v: the estimate is %g", c, row[column])
		}
	}
}

func TestWhenACommandIsLost(t *testing.T) {
	square := func(s float64) float64 { return math.Copysign(0.8, math.Sin(s*math.Pi/5)) }
	steady := func(float64) float64 { return 0.5 }
	stalls := func(from, to float64) func(float64) float64 {
		return func(s float64) float64 { return float64(only(from <= s && s < to, 0, 0.5)) }
	}
	for name, c := range map[string]struct {
		command, made func(seconds float64) float64
		lost          bool
	}{
		"a quarter short":            {steady, func(float64) float64 { return 0.375 }, false},
		"swaying with each stride":   {steady, func(s float64) float64 { return 0.5 + math.Sin(16*s) }, false},
		"lagging each reversal":      {square, func(s float64) float64 { return square(s - 0.4) }, false},
		"held for a moment":          {steady, stalls(30, 31.5), false},
		"stuck for 6 s":              {steady, stalls(30, 36), true},
		"wrong both ways, mean zero": {square, func(s float64) float64 { return -square(s) }, true},
	} {
		k := tracker{period: 20 * time.Millisecond}
		for i := range 3100 {
			at := time.Duration(i) * k.period
			out := &control.Output{Mode: control.ModePolicy, Velocity: [3]float32{float32(c.command(at.Seconds()))}}
			k.add(&record.Tick{Elapsed: at, Tick: loop.Tick{Out: out}}, [3]float32{float32(c.made(at.Seconds()))})
		}
		if k.axes[0].lost() != c.lost || k.axes[1].lost() {
			t.Errorf("%s: %+v", name, k.axes[0])
		}
	}
}

func TestACauseIsShownWithItsEvidence(t *testing.T) {
	file := walk{robot: "base: demo\nsimulated_flaws: {gain: {FL_calf_joint: 0.6}}"}.record(t)
	expect(t, read(file), Options{}, "warning", `<h2>Diagnosis: FL_calf_joint has 0\.\d+ times the kp`, "<b>Fix:</b>",
		`data-signals="position5 speed5 torque5"`, `"evidence":\[\[\{"title":"[^"]+","x_label":"time"`)
}
