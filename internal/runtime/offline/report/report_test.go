package report

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
	rt "github.com/trotrt/trot/internal/runtime/record/recordtest"
)

func read(file []byte) *record.Log {
	return must.Get(record.Read(bytes.NewReader(file), int64(len(file))))
}

func expect(t *testing.T, log *record.Log, name, level string, phrases ...string) string {
	t.Helper()
	var page strings.Builder
	if verdict := must.Get(Write(&page, log, name, nil)); verdict.Level != level {
		t.Errorf("the verdict is %v, want %s", verdict, level)
	}
	for _, p := range phrases {
		if !strings.Contains(page.String(), p) {
			t.Errorf("no %q in the page", p)
		}
	}
	return page.String()
}

func TestVerdicts(t *testing.T) {
	clean := rt.NewRun(rt.Recurrent()).Bytes(t, 300)
	page := expect(t, read(clean), "a", "good", "No fault in 2.94 s of policy mode", "bit for bit")
	if link := regexp.MustCompile(`https?:|\b(src|href)=|@import|url\(`).FindString(page); link != "" {
		t.Errorf("the page may need the network: %q", link)
	}
	expect(t, read(clean[:len(clean)*9/10]), "a", "warning", "the log is incomplete", "cut off")
	expect(t, read(rt.NewRun(rt.Recurrent()).Bytes(t, 3)), "a", "warning", "no policy ran")

	log := read(clean)
	log.Limits.MaxAcceleration = 1
	expect(t, log, "a", "warning", "the replay does not match", "commands[0] (vx)")
	log = read(clean)
	log.Policies[0].Spec.Observations[0].Terms[0].Kind = "from_the_future"
	expect(t, log, "a", "good", "Not replayed", "from_the_future")

	run := rt.NewRun(rt.Recurrent())
	run.Script = rt.Troubles
	expect(t, read(run.Bytes(t, rt.TroubledTicks)), "a", "bad", "3 faults, the first at", "2. tilt", "<td>1.04", "<td>NaN", "encoder error")
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</script><img onerror="x">`
	log := read(rt.NewRun(rt.Policy(onnxtest.Dense(47, 12), func(s *policy.Spec) { s.Name = markup })).Bytes(t, 200))
	log.Robot.Name, log.Robot.Bodies[1].Name, log.Version = markup, markup, markup
	if page := expect(t, log, markup, "good", "&lt;img"); strings.Contains(page, "<img") || strings.Count(page, "</script") != 1 {
		t.Error("markup got into the page")
	}
}

func TestMergingKeepsPeaksAndTotals(t *testing.T) {
	s := newSeries([]column{{fold: lowest}, {fold: highest}, {fold: total}, {fold: earliest}}, 10, 4)
	for slot := int64(10); slot < 26; slot++ {
		if v := only(slot == 13, -100, float32(slot)); slot < 14 || slot > 18 {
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
	log.Robot.Joints = slices.Repeat(log.Robot.Joints[:1], hal.MaxJoints)
	d := newDigest(&log.Header)
	tick := record.Tick{Tick: loop.Tick{In: new(control.Input), Out: new(control.Output)}}
	for i := range 3000 {
		tick.Elapsed = time.Duration(i) * log.Period
		long := control.Fault{Code: control.FaultMotor, Subject: fmt.Sprint(i, strings.Repeat("<", 1000))}
		if *tick.Out = (control.Output{Mode: control.ModePolicy, Warning: long}); i%100 == 99 {
			tick.Out.Mode, tick.Out.Fault = control.ModeDamping, long
		}
		d.observe(&tick)
	}
	tick.Elapsed = time.Duration(256*d.overview.maxRows-1) * log.Period
	d.observe(&tick)
	var page bytes.Buffer
	if err := render(&page, newView("a", log, d)); err != nil || page.Len() > 10e6 || d.overview.rows() != d.overview.maxRows {
		t.Errorf("%d bytes for %d rows, %v", page.Len(), d.overview.rows(), err)
	}
	if d.incidents[0].Number != 1 || d.incidents[maxIncidents-1].Number != 30 || len(d.events) != maxEvents {
		t.Error("the first and the last faults are not those kept")
	}
}
