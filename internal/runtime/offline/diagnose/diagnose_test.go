package diagnose

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
)

// demoTrial is a short walk of the demo robot.
func demoTrial(t *testing.T, kind Kind, seed uint64) *trial {
	tr := drawTrial(t, loadWalker(t, config.Demo), kind, seed, false)
	tr.duration = 2 * time.Second
	return tr
}

// diagnoseEdited lets a test change the header and each tick first. Either function may be nil.
func diagnoseEdited(path string, header func(*record.Header), tick func(*record.Tick)) *Result {
	log := must.Get(record.Open(path))
	defer log.Close()
	h := log.Header
	if header != nil {
		header(&h)
	}
	d := New(&h)
	must.Get(0, log.Each(func(t *record.Tick) error {
		if tick != nil {
			tick(t)
		}
		d.Observe(t)
		return nil
	}))
	return d.Finish(nil)
}

func unjudgedFor(r *Result, reason string) []Kind {
	for _, u := range r.NotJudged {
		if strings.Contains(u.Reason, reason) {
			return append([]Kind{}, u.Kinds...)
		}
	}
	return nil
}

// This is the quick share of `make diagnoses`.
func TestEachKindIsNamed(t *testing.T) {
	for i, kind := range append(Kinds(), healthy) {
		t.Run(string(kind), func(t *testing.T) {
			tr := demoTrial(t, kind, uint64(i))
			r := diagnoseFile(t, tr.log(t))
			if !tr.answeredBy(r) || len(r.Causes) > 1 {
				t.Fatalf("%v:%s", tr, summary(r))
			}
			for _, c := range r.Causes {
				checkDrawable(t, c)
			}
			if len(r.Causes) > 0 && len(r.Simulated) == 0 {
				t.Error("the simulator is given no flaw")
			}
		})
	}
}

func checkDrawable(t *testing.T, c Cause) {
	t.Helper()
	if c.Fix == "" || len(c.Plots) == 0 {
		t.Errorf("%s has no fix or no plot", c.Kind)
	}
	for _, p := range c.Plots {
		if len(p.X) < 2 || len(p.X) > maxPoints || !slices.IsSorted(p.X) || len(p.Series) == 0 {
			t.Errorf("%q has %d series over %v", p.Title, len(p.Series), p.X)
		}
		for _, s := range p.Series {
			if len(s.Y) != len(p.X) || s.Label == "" {
				t.Errorf("%q of %q has %d values for %d places", s.Label, p.Title, len(s.Y), len(p.X))
			}
		}
	}
}

// The simulator's contact forces come from another algorithm, and are not among diagnose's inputs.
func TestTheFeetsForcesAreTheSimulators(t *testing.T) {
	log := must.Get(record.Open(demoTrial(t, healthy, 1).log(t)))
	defer log.Close()
	s, truth := newSampler(&log.Header), map[float64][hal.MaxFeet]float32{}
	must.Get(0, log.Each(func(t *record.Tick) error {
		s.add(t)
		truth[t.Elapsed.Seconds()] = t.In.State.FootForce
		return nil
	}))
	m, x := newModel(&log.Robot), s.finish()[0]
	r := newReplica(m, x, stepsOf(x, s.period, func(f *frame) bool { return f.judged }), 0)
	r.assume(new(sound(m.joints, 0.002)))
	var errs []float64
	for f := range m.feet {
		for k, s := range r.steps {
			want := float64(truth[s.from.time][f]+truth[s.to.time][f]) / 2
			errs = append(errs, math.Abs(r.loads[f][k].force.Z-want)/m.weight)
		}
	}
	if got := median(errs); len(errs) < 400 || got > m.tolerances()[forceLaw]/m.weight {
		t.Errorf("%d forces are typically off by %.3f of the weight", len(errs), got)
	}
}

// The safety rules stop such a robot before it has stood up.
func TestAGyroInDegrees(t *testing.T) {
	tr := drawTrial(t, loadWalker(t, "go2-isaaclab"), GyroScale, 1, false)
	tr.size = degreesPerRadian
	r := diagnoseFile(t, tr.log(t))
	if !tr.answeredBy(r) || !strings.Contains(r.Causes[0].Fix, "in degrees") {
		t.Error(summary(r))
	}
}

func TestTwoFlawsAtOnce(t *testing.T) {
	tr := demoTrial(t, CommandDelay, 1)
	tr.size, tr.torque = 0.025, true
	tr.build = func(d *hal.Description) {
		d.Bodies = slices.Clone(d.Bodies)
		d.Bodies[0].Mass += 2
	}
	r := diagnoseFile(t, tr.log(t))
	delay, payload := r.Measured.CommandDelay.Seconds(), r.Measured.Payload
	if len(r.Causes) != 2 || math.Abs(delay-tr.size) > 0.005 || math.Abs(payload-2) > 0.5 {
		t.Error(summary(r))
	}
}

func TestUnevenGroundIsNoFlaw(t *testing.T) {
	for _, ground := range []string{"slope:0.15", "rough:0.04"} {
		tr := demoTrial(t, healthy, 1)
		tr.terrain, tr.command, tr.duration = ground, [3]float32{0.8, 0, 0}, 7*time.Second
		r := diagnoseFile(t, tr.log(t))
		if len(r.Causes) > 0 || strings.HasPrefix(ground, "slope") && unjudgedFor(r, "not level") == nil {
			t.Error(ground, summary(r))
		}
	}
}

// At speed, MuJoCo's soft feet creep as fast as those of a slow walk slide.
func TestCreepingFeetAreNoSlipperyFloor(t *testing.T) {
	tr := drawTrial(t, loadWalker(t, "go2-robotlab"), Slippery, 1, true)
	tr.size, tr.command = 0.4, [3]float32{1, 0, 0}
	if r := diagnoseFile(t, tr.log(t)); len(r.Causes) > 0 {
		t.Error(summary(r))
	}
}

func TestARobotOnAStandShowsItsDelay(t *testing.T) {
	tr := demoTrial(t, CommandDelay, 1)
	tr.size = 0.03
	tr.build = func(d *hal.Description) {
		d.Bodies = slices.Clone(d.Bodies)
		base := &d.Bodies[0]
		base.Mass, base.Inertia = 100, [3][3]float64{{20, 0, 0}, {0, 20, 0}, {0, 0, 20}}
		base.Hull = nil
		for _, corner := range [][3]float64{{1, 1, -1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, -1}} {
			base.Hull = append(base.Hull, hal.Sphere{Center: corner})
		}
	}
	r := diagnoseFile(t, tr.log(t))
	if !tr.answeredBy(r) || len(r.Causes) > 1 || !slices.Contains(unjudgedFor(r, "on a stand"), JointOffset) {
		t.Error(summary(r))
	}
}

func TestWheelsAndTorqueActions(t *testing.T) {
	for name, kind := range map[string]Kind{"go2w-robotlab": JointOffset, "go1-torque": Payload} {
		tr := drawTrial(t, loadWalker(t, name), kind, 1, false)
		tr.duration, tr.torque = 2*time.Second, true
		r := diagnoseFile(t, tr.log(t))
		if !tr.answeredBy(r) || len(r.Causes) > 1 || (unjudgedFor(r, "wheels") != nil) != (name == "go2w-robotlab") {
			t.Errorf("%v:%s", tr, summary(r))
		}
	}
}

func TestWhatALogLacksIsSaid(t *testing.T) {
	tr := demoTrial(t, Gain, 1)
	tr.joint, tr.size, tr.torque = everyJoint, 0.6, true
	path := tr.log(t)
	for name, c := range map[string]struct {
		header func(*record.Header)
		tick   func(*record.Tick)
		reason string
	}{
		"bodies": {header: func(h *record.Header) { h.Robot.Bodies, h.Robot.Feet = nil, nil }, reason: "`urdf`"},
		"acceleration and torque": {
			tick:   func(t *record.Tick) { t.In.State.Has &^= hal.HasAcceleration | hal.HasTorque },
			reason: "no acceleration",
		},
		"true torque": {tick: func(t *record.Tick) { clear(t.In.State.Torque[:]) }, reason: "too loosely"},
	} {
		r := diagnoseEdited(path, c.header, c.tick)
		if !tr.answeredBy(r) || len(r.Causes) > 1 || unjudgedFor(r, c.reason) == nil {
			t.Errorf("with no %s:%s", name, summary(r))
		}
	}
	r := diagnoseEdited(path, nil, func(t *record.Tick) { t.Out.Mode = control.ModePassive })
	if len(r.Causes) > 0 || len(unjudgedFor(r, "never began")) != len(Kinds()) {
		t.Error(summary(r))
	}
}

func TestNonsenseInALogGivesValidJSON(t *testing.T) {
	run := recordtest.NewRun(must.Get(config.DemoPolicy()))
	run.Script = recordtest.Troubles
	path := run.Record(t, 200)
	nan := float32(math.NaN())
	for name, edit := range map[string]func(*record.Tick){
		"as it is": nil,
		"NaN":      func(t *record.Tick) { t.Out.Command.Kp[t.Index%12], t.In.State.Acceleration[0] = nan, nan },
		"no time":  func(t *record.Tick) { t.Elapsed, t.Delay = time.Duration(t.Index%3), -1 },
		"no state": func(t *record.Tick) { t.In.State.Quaternion = [4]float32{} },
	} {
		if _, err := json.Marshal(diagnoseEdited(path, nil, edit)); err != nil {
			t.Error(name, err)
		}
	}
	for _, edit := range []func(*record.Header){
		func(h *record.Header) { h.Period = 1 },
		func(h *record.Header) { h.Period = math.MaxInt64 },
		func(h *record.Header) { h.Robot.Bodies[3].Inertia[1][1] = 1e308 },
	} {
		if r := diagnoseEdited(path, edit, nil); r.Judged > 0 || len(r.NotJudged) == 0 {
			t.Error("it judged a robot that cannot be", summary(r))
		}
	}
}

// swaying feeds a diagnosis a robot with no bodies that only rolls to and fro, and whose gyro has the given scale.
func swaying(length time.Duration, hz float64, scale func(at time.Duration) float64) (*Diagnosis, *Result) {
	const period = 20 * time.Millisecond
	d := New(&record.Header{Period: period, Robot: hal.Description{Joints: []hal.Joint{{Name: "a", MaxTorque: 1}}}})
	var t record.Tick
	t.In, t.Out = new(control.Input), &control.Output{Mode: control.ModePolicy}
	t.In.State.Velocity[0] = 1
	for ; t.Elapsed < length; t.Elapsed += period {
		sin, cos := math.Sincos(2 * math.Pi * hz * t.Elapsed.Seconds())
		t.In.State.Quaternion = geom.Quat{W: math.Cos(0.05 * sin), X: math.Sin(0.05 * sin)}.Narrow()
		t.In.State.Gyro[0] = float32(0.1 * 2 * math.Pi * hz * cos * scale(t.Elapsed))
		d.Observe(&t)
	}
	return d, d.Finish(nil)
}

func TestTheGyrosScaleHoldsWhileTheBodyShakes(t *testing.T) {
	_, r := swaying(3*time.Second, 12, func(time.Duration) float64 { return 4 })
	if len(r.Causes) != 1 || math.Abs(*r.Causes[0].Estimate-4) > 0.4 {
		t.Error(summary(r))
	}
}

func TestALongLogIsSampledFromEndToEnd(t *testing.T) {
	during := func(from, to time.Duration) func(time.Duration) float64 {
		return func(at time.Duration) float64 {
			if from <= at && at < to {
				return 3
			}
			return 1
		}
	}
	d, r := swaying(time.Hour, 1, during(40*time.Minute, time.Hour))
	if len(r.Causes) != 1 || math.Abs(*r.Causes[0].Estimate-3) > 0.1 || r.Causes[0].From < 2400 {
		t.Error("a flaw that comes late:", summary(r))
	}
	if n := len(d.sampler.busiest); n > maxSpans || cap(d.sampler.pending) > 4*d.sampler.length {
		t.Errorf("it keeps %d excerpts, and room for %d ticks", n, cap(d.sampler.pending))
	}
	if _, r := swaying(time.Minute, 1, during(0, excerptTime)); len(r.Causes) > 0 {
		t.Error("one excerpt among many:", summary(r))
	}
}
