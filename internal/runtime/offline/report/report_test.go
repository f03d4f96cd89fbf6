package report

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/offline/diagnose"
	"github.com/trotrt/trot/internal/runtime/record"
	rt "github.com/trotrt/trot/internal/runtime/record/recordtest"
	"github.com/trotrt/trot/internal/runtime/session"
)

func read(file []byte) *record.Log {
	return must.Get(record.Read(bytes.NewReader(file), int64(len(file))))
}

// walk is the demo policy in the simulator, for 4 s at 0.5 m/s. Its policy mode begins at 3.56 s.
type walk struct {
	edit   func(*policy.Spec)
	robot  string // lines of robot.yaml, if it is not the demo robot
	script func(in *control.Input, tick int)
	ticks  int
}

func (w *walk) Poll(in *control.Input) {
	if w.script != nil {
		w.script(in, w.ticks)
	}
	w.ticks++
}

func (w walk) record(t *testing.T) []byte {
	t.Helper()
	demo, dir := must.Get(config.DemoPolicy()), t.TempDir()
	spec := demo.Spec()
	if w.edit != nil {
		w.edit(&spec)
	}
	files, _ := demo.Files()
	robot, log := filepath.Join(dir, "robot.yaml"), filepath.Join(dir, "run.mcap")
	must.Get(0, os.WriteFile(robot, []byte("format: 1\n"+cmp.Or(w.robot, "base: demo")), 0o666))
	s := must.Get(session.Open(session.Plan{
		Robot: must.Get(config.LoadRobot(robot)), Policies: []*policy.Policy{must.Get(policy.New(spec, files))},
		Connect: session.Simulated(sim.Options{}), Auto: true, Command: [3]float32{0.5}, Duration: 4 * time.Second,
	}))
	s.Loop.Operators = append(s.Loop.Operators, &w)
	must.Get(s.Record(record.Options{Path: log, Reserve: 1}))
	must.Get(s.Run())
	return must.Get(os.ReadFile(log))
}

var quick = Options{Name: "a", NoDiagnosis: true}

// expect takes regular expressions that the page must match.
func expect(t *testing.T, log *record.Log, o Options, level string, patterns ...string) string {
	t.Helper()
	var page strings.Builder
	verdict := must.Get(Write(&page, log, o))
	if verdict.Level != level {
		t.Errorf("the verdict is %v, want %s", verdict, level)
	}
	text, _, _ := strings.Cut(page.String(), `"series":[{"first"`)
	for _, p := range patterns {
		if !regexp.MustCompile(p).MatchString(text) {
			t.Errorf("no %q in the page, whose verdict is %v", p, verdict)
		}
	}
	return page.String()
}

func TestASoundWalk(t *testing.T) {
	clean := walk{}.record(t)
	page := expect(t, read(clean), Options{}, "good", "No fault in 4.00 s of policy mode, and the robot followed",
		"bit for bit", "Diagnosed: 0 causes", `Forward, true</span><b>0\.[45]`)
	if link := regexp.MustCompile(`https?:|\b(src|href)=|@import|url\(`).FindString(page); link != "" {
		t.Errorf("the page may need the network: %q", link)
	}
	if strings.Contains(page, `class="flagged`) {
		t.Error("a tile stands out")
	}
	expect(t, read(clean[:len(clean)*9/10]), quick, "warning", "The log is incomplete", "cut off")

	log := read(clean)
	log.Limits.MaxAcceleration = 1
	expect(t, log, quick, "warning", "The replay does not match", `commands\[0\] \(vx\)`)
	log = read(clean)
	log.Policies[0].Spec.Observations[0].Terms[0].Kind = "from_the_future"
	expect(t, log, quick, "good", "Not replayed", "from_the_future")
}

func TestWhatCannotBeJudgedIsNotGood(t *testing.T) {
	expect(t, read(rt.NewRun(rt.Recurrent()).Bytes(t, 300)), quick, "warning",
		"2.94 s of policy mode, which is too short")
	expect(t, read(rt.NewRun(rt.Recurrent()).Bytes(t, 3)), Options{}, "warning",
		"No fault, but no policy ran", "3 ticks agree bit for bit, but no policy ran on any of them")
}

func TestFaultCards(t *testing.T) {
	run := rt.NewRun(rt.Recurrent())
	run.Script = rt.Troubles
	expect(t, read(run.Bytes(t, rt.TroubledTicks)), quick, "bad", "3 faults, the first at", `2\. tilt`, "encoder error",
		`Roll, pitch">1\.04, `, `Action">NaN <small>FR_hip_joint`, "with <code>trot calibrate</code>",
		`data-signals="attitude tilt velocity0"`, `data-signals="position7 torque7 temperature"`)
}

func TestARefusalCountsUntilTheRobotWalks(t *testing.T) {
	bentUntil := func(last int) []byte {
		return walk{script: func(in *control.Input, tick int) {
			if tick <= last {
				in.State.Position[1] = 6
			}
		}}.record(t)
	}
	expect(t, read(bentUntil(1000)), quick, "bad",
		"The run could not begin: .*FR_thigh_joint", "What to do: Check that")
	expect(t, read(bentUntil(3)), quick, "good", "state_implausible")
}

func TestEveryFaultHasAdvice(t *testing.T) {
	for code := control.FaultNone + 1; code.String() != "unknown"; code++ {
		g := guides[code]
		if g.signals == "" || !strings.HasSuffix(g.advice, ".") || strings.Count(g.advice, "`")%2 != 0 {
			t.Errorf("give %v a row in guides, with signals and whole sentences", code)
		}
	}
}

func TestARangeOfTime(t *testing.T) {
	run := rt.NewRun(rt.Recurrent())
	run.Script = rt.Troubles
	file := run.Bytes(t, rt.TroubledTicks)
	within := func(from, to time.Duration) Options { return Options{From: from, To: to, NoDiagnosis: true} }
	page := expect(t, read(file), within(6*time.Second, 10*time.Second), "bad",
		"from 6.00 s to 10.00 s", "Fault at .* tilted", `"first":300,"end":501`, `Link errors</span><b>0<`)
	if !strings.Contains(page, `"series":[{"first":300,"stride":1,"rows":201`) {
		t.Error("the charts do not hold the range")
	}
	_, err := Write(new(bytes.Buffer), read(file), within(time.Minute, 0))
	if err == nil || !strings.Contains(err.Error(), "it is 18.0") {
		t.Errorf("a range past the end gave %v", err)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</script><img onerror="x">`
	log := read(rt.NewRun(rt.Policy(onnxtest.Dense(47, 12), func(s *policy.Spec) { s.Name = markup })).Bytes(t, 200))
	log.Robot.Name, log.Robot.Bodies[1].Name, log.Version = markup, markup, markup
	r := digestOf(log)
	r.options.Name, r.joints[0].Name = markup, markup
	r.diagnosis = &diagnose.Result{Causes: []diagnose.Cause{{
		Message: markup + ": " + markup, Fix: "`" + markup + "`", RobotYAML: []string{markup},
		Plots: []diagnose.Plot{{Title: markup}},
	}}}
	var b strings.Builder
	must.Get(0, render(&b, newView(r)))
	page := b.String()
	if !strings.Contains(page, "&lt;img") || strings.Contains(page, "<img") || strings.Count(page, "</script") != 1 {
		t.Error("markup got into the page")
	}
}

// digestOf reads a log with no replay and no diagnosis, after the edits to each tick.
func digestOf(log *record.Log, edits ...func(*record.Tick)) *run {
	r := &run{log: log, digest: newDigest(&log.Header), notReplayed: os.ErrInvalid}
	must.Get(0, log.Each(func(t *record.Tick) error {
		for _, edit := range edits {
			edit(t)
		}
		r.observe(t)
		return nil
	}))
	r.tracker.endWindow()
	return r
}

func TestWords(t *testing.T) {
	got := []string{
		clock(8420 * time.Millisecond), clock(20 * time.Minute), clock(time.Hour + 61500*time.Millisecond),
		fixed(-0.004), fixed(-0.006), counted(1, "tick"), counted(0, "tick"), percent(0.001), percent(0),
	}
	want := []string{"8.42 s", "20 min 0.00 s", "1 h 1 min 1.50 s", "0.00", "-0.01", "1 tick", "0 ticks", "<1%", "0%"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestMergingKeepsPeaksAndTotals(t *testing.T) {
	s := newSeries([]column{{fold: lowest}, {fold: highest}, {fold: total}, {fold: earliest}}, 10, 4)
	for slot := int64(10); slot < 26; slot++ {
		if slot < 14 || slot > 18 {
			v := only(slot == 13, -100, float32(slot))
			s.add(slot, []float32{v, v, 1, v})
		}
	}
	if got := fmt.Sprint(s.stride, s.values); got != "4 [-100 12 4 10 NaN NaN NaN NaN 19 21 3 19 22 25 4 22]" {
		t.Errorf("got %s", got)
	}
}

// The worst case: the most joints, a full overview, and more faults and events than are shown, all with long texts.
func TestPageStaysUnderTenMegabytes(t *testing.T) {
	log := read(rt.NewRun(rt.Recurrent()).Bytes(t, 1))
	log.Robot.Joints, log.HasTruth = slices.Repeat(log.Robot.Joints[:1], hal.MaxJoints), true
	d := newDigest(&log.Header)
	tick := record.Tick{Tick: loop.Tick{In: new(control.Input), Out: new(control.Output)}}
	for i := range 9000 {
		tick.Elapsed = time.Duration(i) * log.Period
		long := control.Fault{Code: control.FaultMotor, Subject: fmt.Sprint(i, strings.Repeat("<", 1000))}
		*tick.Out = control.Output{Mode: control.ModePolicy}
		if i%10 == 0 {
			tick.Out.Warning = long
		}
		if i%300 == 299 {
			tick.Out.Mode, tick.Out.Fault = control.ModeDamping, long
		}
		d.observe(&tick)
	}
	tick.Elapsed = time.Duration(256*d.overview.maxRows-1) * log.Period
	d.observe(&tick)
	var page bytes.Buffer
	err := render(&page, newView(&run{log: log, digest: d, notReplayed: os.ErrInvalid}))
	if err != nil || page.Len() > 10e6 || d.overview.rows() != d.overview.maxRows {
		t.Errorf("%d bytes for %d rows, %v", page.Len(), d.overview.rows(), err)
	}
	if d.incidents[0].Number != 1 || d.incidents[maxIncidents-1].Number != 30 || len(d.events) != maxEvents {
		t.Error("the first and the last faults are not those kept")
	}
}
